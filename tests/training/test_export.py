import io
import json

import numpy as np
import pytest
from PIL import Image
from pyarrow import parquet
from typer.testing import CliRunner

from express_eqa.base.contract import Action, Answer, Move
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Pose
from express_eqa.benchmarks.question import RecordedAction
from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.writing import write_questions
from express_eqa.cli.app import build_app
from express_eqa.env.rules import EpisodeRules
from express_eqa.runs.episode import RecordedEpisode
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.identity import new_manifest
from express_eqa.runs.settings import RunSettings
from express_eqa.training import samples
from express_eqa.training.actions import DISCRETE_ACTIONS
from express_eqa.training.environment import EqaEnv
from express_eqa.training.export import export_trajectories
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator
from tests.support.run_agents import START, fridge_question


def export(dataset, out, source=None, **options):
    return export_trajectories(source or dataset, scenes=dataset.parent, out=out, **{"size": 32} | options)


def rows_of(out):
    return [row for path in sorted(out.glob("data/*")) for row in parquet.read_table(path).to_pylist()]


def load(out):
    datasets = pytest.importorskip("datasets")
    return datasets.load_dataset(str(out), split="train", cache_dir=str(out.parent / "cache"))


def test_datasets_loads_it_and_its_actions_replay_to_its_poses_and_frames(dataset, tmp_path):
    done = export(dataset, tmp_path / "out", instances=True, limit=2)
    rows, environment = load(tmp_path / "out"), EqaEnv(dataset, dataset.parent, size=32, instances=True)
    assert (len(rows), done.episodes) == (done.rows, 2)
    for row in rows:
        if row["step"] == 0:
            seen, about = environment.reset(options={"id": row["id"]})
        assert (row["question"], row["answer"]) == (about["question"], about["answer"])
        assert seen["pose"] == pytest.approx(
            [*row["position"], Pose(row["position"], row["rotation"]).yaw], abs=1e-6
        )
        assert np.array_equal(row["rgb"], seen["rgb"])
        assert np.array_equal(row["instances"], seen["instances"])
        assert np.abs(np.asarray(row["depth"]) / 1000 - seen["depth"]).max() < 0.00051
        seen, _, stopped, _, info = environment.step(DISCRETE_ACTIONS.index(row["action"]))
    assert (stopped, info["success"]) == (True, True)
    assert row["categories"][np.max(row["instances"])] == "fridge"


def test_chat_samples_pair_each_view_with_the_next_action_or_the_answer(dataset, tmp_path):
    export(dataset, tmp_path / "out", format="chat", limit=1)
    rows = load(tmp_path / "out")
    replies = [row["messages"][1]["content"][0]["text"] for row in rows]
    assert replies == [*rows["action"][:-1], "answer: Yes."]
    picture, prompt = rows[1]["messages"][0]["content"]
    assert (picture["type"], rows[1]["images"][0].size) == ("image", (32, 32))
    assert f"Question: Is there a fridge, number 0?\nYour latest actions: {replies[0]}\n" in prompt["text"]


def test_shards_and_an_interrupted_export_give_the_same_files(dataset, tmp_path, monkeypatch):
    def files(name):
        return {path.name: path.read_bytes() for path in (tmp_path / name / "data").iterdir()}

    export(dataset, tmp_path / "whole")
    assert [export(dataset, tmp_path / "shards", shard=(n, 3)).episodes for n in range(3)] == [0, 2, 2]
    step_rows = samples.step_rows

    def interrupted(scene, camera, walk, instances):
        if walk.question.id == "3":
            raise KeyboardInterrupt
        return step_rows(scene, camera, walk, instances)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(samples, "step_rows", interrupted)
        export(dataset, tmp_path / "resumed")
    assert len(files("resumed")) == 1
    resumed = export(dataset, tmp_path / "resumed")
    assert (resumed.parts_kept, resumed.parts_written) == (1, 1)
    assert files("whole") == files("shards") == files("resumed")


def test_a_folder_never_mixes_two_exports(dataset, tmp_path):
    export(dataset, tmp_path / "out", limit=1)
    for change, cause in [({"limit": 2}, "another source"), ({"limit": 1, "size": 16}, "another camera")]:
        with pytest.raises(EqaError, match=cause):
            export(dataset, tmp_path / "out", **change)
    with pytest.raises(EqaError, match="holds no export"):
        export(dataset, tmp_path)


def test_recorded_actions_are_kept_if_they_replay_and_questions_without_a_way_are_named(dataset, tmp_path):
    turn, jump = (RecordedAction(action="turn_left", pose=Pose((x, 0.2, 2))) for x in (2, 7))
    questions = [
        fridge_question(0, actions=(turn,)),
        fridge_question(1, actions=(jump,)),
        fridge_question(2, goal=Pose((50, 0, 50))),
    ]
    write_questions(tmp_path / "set.json", questions)
    arguments = ["trajectories", tmp_path / "set.json", "--scenes", dataset.parent, "--out", tmp_path / "out"]
    result = CliRunner().invoke(
        build_app(), [*map(str, arguments), "--size", "16", "--json"], catch_exceptions=False
    )
    assert "the goal is off the navmesh" in json.loads(result.stdout)["skipped"]["2"]
    first, second = ([row for row in rows_of(tmp_path / "out") if row["id"] == name] for name in "01")
    assert [row["action"] for row in first] == ["turn_left", "stop"]
    assert second[-1]["position"][::2] == pytest.approx([7.0, 2.8], abs=0.15)


def test_a_runs_episodes_are_exported_once_they_are_finished(dataset, tmp_path):
    rules, questions = EpisodeRules(camera=Camera(width=48, height=32)), read_questions(dataset)[:2]
    run = RunFolder.create(tmp_path / "run", new_manifest("test", RunSettings(protocol=rules), ""), questions)
    episode = RecordedEpisode(
        Simulator.open(locate_scene(dataset.parent, questions[0].scene_id)), questions[0], rules
    )
    episode.move(Move((1.0, 0.2, 2.5), START.yaw - 1))
    episode.move(Action("turn_right"))
    run.write(episode.finish(Answer("No.")))
    assert export(dataset, tmp_path / "steps", run.path, size=48).parts_waiting == 1
    move, turn, stop = rows_of(tmp_path / "steps")
    assert (move["action"], turn["action"], stop["action"]) == ("move", "turn_right", "stop")
    assert (move["target"], move["target_yaw"]) == (turn["position"], pytest.approx(START.yaw - 1))
    assert (stop["response"], stop["answer"], stop["evidence_seen"]) == ("No.", "Yes.", False)
    assert np.array_equal(Image.open(io.BytesIO(stop["rgb"]["bytes"])), run.last_rgb("0"))
    export(dataset, tmp_path / "chat", run.path, format="chat")
    replies = [row["messages"][1]["content"][0]["text"] for row in rows_of(tmp_path / "chat")]
    assert replies == ["move 1.00 0.50 -57", "turn_right", "answer: No."]
