import json
import re
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from express_eqa.authoring.build_folder import BuildFolder
from express_eqa.authoring.media import Media
from express_eqa.authoring.origin import Origin, origin_of
from express_eqa.authoring.review import Review
from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.reading import read_questions
from express_eqa.models.settings import ModelSettings
from express_eqa.workflows import build as workflow
from express_eqa.workflows.build import BuildSettings, build
from express_eqa.workflows.dataset_check import check_dataset
from express_eqa.world.locate import locate_scene
from express_eqa.world.settings import SceneSettings
from express_eqa.world.simulator import Simulator
from tests.support.fake_server import FakeServer
from tests.support.gltf import Gltf, png
from tests.support.scenes import COLOURS, FLAT_ID, OBJECTS, flat_pieces, write_flat, z_up

SETTINGS = BuildSettings(trajectories=2)


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    root = tmp_path_factory.mktemp("my scenes")
    write_flat(root)
    write_flat(root, "hm3d/val/00002-Other")
    return root


@pytest.fixture(scope="module")
def built(scenes, tmp_path_factory):
    return build(scenes, tmp_path_factory.mktemp("built"), SETTINGS).dataset


def test_annotations_give_true_answers_that_pass_the_check(scenes, built):
    questions = read_questions(built)
    assert [question.trajectory_id for question in questions] == ["0", "1", "2", "3"]
    colours = [question for question in questions if question.provenance == "annotations: colours"]
    assert colours
    assert all(COLOURS[question.evidence[0].name][0] in question.answer for question in colours)
    assert check_dataset(built, scenes).ok


def test_every_step_has_its_frame_in_a_picture_and_in_the_video(scenes, built):
    question = read_questions(built)[0]
    folder = built.parent / "episode" / question.episode_path
    steps = json.loads((folder / "trajectory.json").read_text())["steps"]
    assert [step["action"] for step in steps] == [None, *(step.action for step in question.actions)]
    with av.open(folder / "video.mp4") as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    assert len(frames) == len(steps)
    goal_view = Simulator.open(locate_scene(scenes, FLAT_ID)).render(question.goal).rgb.astype(int)
    for last in (frames[-1], Image.open(folder / steps[-1]["frame"])):
        assert np.abs(goal_view - last).mean() < 4


def test_a_record_without_actions_gets_a_video_and_a_route(scenes, built, tmp_path):
    question = read_questions(built)[0]
    media, bare = Media(Origin(scenes=scenes, episodes=tmp_path)), question.model_copy(update={"actions": ()})
    (tmp_path / "walk.mp4").write_bytes(media.video(bare))
    with av.open(tmp_path / "walk.mp4") as video:
        assert video.streams.video[0].frames > question.geodesic_distance / 0.25
    route_pixels = (media.route_map(bare) == (0x1F, 0x6F, 0xEB)).all(axis=2).sum()
    assert route_pixels > 2 * question.geodesic_distance / 0.02


def test_an_interrupted_build_resumes_to_the_same_set(scenes, built, tmp_path, monkeypatch):
    recorded, record = [], workflow.record_episode

    def interrupt_the_last(simulator, trajectory, folder):
        recorded.append(folder.name[:4])
        if len(recorded) == 4:
            raise KeyboardInterrupt
        record(simulator, trajectory, folder)

    monkeypatch.setattr(workflow, "record_episode", interrupt_the_last)
    with pytest.raises(KeyboardInterrupt):
        build(scenes, tmp_path, SETTINGS)
    assert build(scenes, tmp_path, SETTINGS).dataset.read_bytes() == built.read_bytes()
    assert recorded == ["0000", "0001", "0002", "0003", "0003"]


def test_nothing_of_another_set_is_overwritten(scenes, built, tmp_path):
    with pytest.raises(EqaError, match="seed = 0, not 1"):
        build(scenes, built, SETTINGS.model_copy(update={"seed": 1}))
    with pytest.raises(EqaError, match="'doors': 'shut'"):
        build(scenes, built, SETTINGS.model_copy(update={"scene": SceneSettings(doors="shut")}))
    with pytest.raises(EqaError, match="00001-Flat, which is not under"):
        build(scenes / "hm3d", built, SETTINGS)
    (tmp_path / "mine.json").write_text("[]")
    with pytest.raises(EqaError, match="belongs to another set"):
        build(scenes, tmp_path / "mine.json", SETTINGS)


def test_a_reviewed_set_of_0_2_0_grows_and_keeps_its_ids_edits_and_decisions(tmp_path):
    old = shutil.copytree(Path(__file__).parents[1] / "authoring" / "set_of_0_2_0", tmp_path / "set")
    dataset, scenes = old / "questions.json", tmp_path / "scenes"
    first, second, _ = json.loads(dataset.read_text())
    kept = [first | {"checked_by": "me"}, second, first | {"episode_id": 7, "question": "Is it mine?"}]
    dataset.write_text(json.dumps(kept, indent=1), "utf-8-sig")
    write_flat(scenes)
    edited = dataset.read_bytes()
    build(scenes, old, BuildSettings(trajectories=3, record=False))
    assert dataset.read_bytes() == edited
    # The new scene sorts first.
    write_flat(scenes, "hm3d/val/00000-Early")
    assert build(scenes, old, BuildSettings(trajectories=4, record=False)).trajectories == 8
    records = json.loads(dataset.read_text())
    assert records[:3] == kept
    added = [(each["episode_id"], each["trajectory_id"], each["scene_id"][-4:]) for each in records[3:]]
    assert added == [(8, 3, "Flat"), *((9 + n, 4 + n, "arly") for n in range(4))]
    assert [item.status for item in Review(dataset).items()] == ["accepted"] * 2 + ["pending"] * 6
    assert origin_of(dataset).scenes == scenes


def test_two_sets_in_one_folder_each_show_their_own_videos(scenes, built, tmp_path):
    folder = shutil.copytree(built.parent, tmp_path / "both")
    write_flat(tmp_path / "scenes")
    second = build(tmp_path / "scenes", folder / "second.json", BuildSettings(trajectories=1, seed=1)).dataset
    ours, theirs = read_questions(second)[0], read_questions(built)[0]
    assert ours.episode_path == theirs.episode_path and ours.start != theirs.start
    videos = [
        (folder / name / ours.episode_path / "video.mp4").read_bytes()
        for name in ("second.episode", "episode")
    ]
    first_media = Media(origin_of(folder / "questions.json"))
    assert [Media(origin_of(second)).video(ours), first_media.video(theirs)] == videos
    # As 0.2.0 left a set that was built without recordings before the other.
    assert first_media.video(ours.model_copy(update={"actions": ours.actions[:1]})) != videos[1]


def test_hm3d_semantics_are_a_source_of_questions(tmp_path):
    folder = tmp_path / "scenes" / write_flat(tmp_path / "scenes")
    (folder / "Flat.annotations.json").unlink()
    gltf, table = Gltf(), ["HM3D Semantic Annotations"]
    for number, (name, vertices, triangles, _) in enumerate(flat_pieces(), start=1):
        paint = gltf.material(image=png([[(number, 0, 0)]]))
        gltf.mesh(z_up(vertices), triangles, paint, np.zeros((len(vertices), 2)))
        table.append(f'{number},{number:02X}0000,"{name}",{int(vertices[:, 0].min() > 4)}')
    gltf.save(folder / "Flat.semantic.glb")
    (folder / "Flat.semantic.txt").write_text("\n".join(table))
    (question,) = read_questions(
        build(tmp_path / "scenes", tmp_path / "set", BuildSettings(record=False)).dataset
    )
    assert question.question.endswith("sit on in the living room?")
    assert (question.answer, question.evidence) == ("You can sit on the sofa.", (OBJECTS["sofa"],))


def chatty_writer(request):
    """Writes one good question, whatever the type, in the dress that hosted models give it."""
    if "correctness" in request.prompt:
        return f"correctness: {5 if re.search('response.*red', request.prompt, re.IGNORECASE) else 2}"
    if "Yes or No" in request.prompt:
        return {"Yes": 0.8, "No": 0.2}
    if "largest objects" in request.prompt:
        return "1. A couch\n2. The wall"
    if "Write one question" in request.prompt:
        return 'Sure!\n\n**Question:** "What color is the sofa?"'
    return "It is red. Anything else?" if request.images else "Grey."


def test_a_hosted_model_writes_and_each_rejection_has_its_reason(tmp_path):
    write_flat(tmp_path / "scenes")
    with FakeServer(reply=chatty_writer) as server:
        models = ModelSettings(chat="openai:writer", judge="openai:writer", base_url=server.url, cache=False)
        result = build(
            tmp_path / "scenes",
            tmp_path / "set",
            BuildSettings(trajectories=1, source="model", record=False),
            models,
        )
    (question,) = read_questions(result.dataset)
    assert (question.question, question.answer) == ("What color is the sofa?", "It is red.")
    assert question.provenance == "model-labelled: openai:writer"
    assert result.rejected == {"malformed": 1, "duplicate": 1}
    assert all(each.rejection.reason for each in BuildFolder(result.dataset).candidates()[1:])
