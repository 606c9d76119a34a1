import hashlib
import math
import shutil

import pytest

from express_eqa.authoring.build_folder import BuildFolder
from express_eqa.authoring.review import Review
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera
from express_eqa.benchmarks.question import QUESTION_TYPES
from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.writing import write_questions
from express_eqa.workflows.dataset_check import check_dataset
from express_eqa.workflows.houses import make_houses
from express_eqa.workflows.run import run
from express_eqa.workflows.score import score
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator
from express_eqa.world.visibility import box_pixels, evidence_seen
from tests.support.question_files import write_a_eqa, write_hm_eqa


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_houses(tmp_path_factory.mktemp("my houses"), count=1, seed=3, questions_per_house=14).parent


@pytest.fixture(scope="module")
def questions(root):
    return read_questions(root)


def test_the_types_take_turns_and_nothing_is_asked_twice(questions):
    assert [question.type for question in questions] == [*QUESTION_TYPES] * 2
    assert len({question.question for question in questions}) == 14


def test_a_seed_gives_the_house_and_questions_of_release_0_2_0(root, questions):
    def digest(text):
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    asked = [(each.question, each.answer, round(each.geodesic_distance, 2)) for each in questions]
    annotations = (root / questions[0].scene_id / "house3.annotations.json").read_text()
    assert (digest(repr(asked)), digest(annotations)) == ("f6caf8aa9b58db04", "ce01661bb2610f38")


def test_every_record_passes_every_check(root):
    result = check_dataset(root, root)
    assert result.ok
    assert {totals.checked for totals in result.checks.values()} == {14}


def test_the_evidence_is_plain_at_the_goal_and_unseen_at_the_start(root, questions):
    simulator = Simulator.open(locate_scene(root, questions[0].scene_id))
    for question in questions:
        at_goal = box_pixels(
            simulator.render(question.goal).depth, question.goal, Camera(), question.evidence
        )
        assert min(at_goal) > 500
        assert not evidence_seen(
            simulator.render(question.start).depth, question.start, Camera(), question.evidence, at_goal
        )
        assert 2.8 < question.geodesic_distance < 15.2
        assert math.isclose(question.start.position[1], question.goal.position[1], abs_tol=0.5)


def test_the_command_repeats_a_seed_and_leaves_other_questions_alone(eqa, root, questions, tmp_path):
    assert eqa("houses", "--seed", 3, "--questions", 7, "--out", tmp_path).returncode == 0
    assert read_questions(tmp_path) == questions[:7]
    (tmp_path / "questions.json").write_text("[]")
    refused = eqa("houses", "--out", tmp_path)
    assert (refused.returncode, (tmp_path / "questions.json").read_text()) == (2, "[]")


def test_a_set_grows_and_keeps_its_ids_edits_and_decisions(root, questions, tmp_path):
    shutil.copytree(root / "hm3d", tmp_path / "hm3d")
    path = tmp_path / "questions.json"
    held = [questions[1].model_copy(update={"question": "Is this mended?"}), questions[2]]
    write_questions(path, held)
    path.write_text(path.read_text().replace('{"episode_id": 2,', '{"my note": "hard", "episode_id": 2,'))
    Review(path).accept("2")

    make_houses(tmp_path, seed=3, questions_per_house=1)
    assert read_questions(path) == held
    make_houses(tmp_path, seed=3, questions_per_house=5)
    assert read_questions(path) == held + questions[3:5]
    assert '"my note": "hard"' in path.read_text()
    assert [item.question.id for item in Review(path).items() if item.status == "accepted"] == ["2"]


@pytest.mark.parametrize("kind", ["built", "being built", "other scenes", "other author"])
def test_a_folder_with_another_set_is_refused_untouched(questions, tmp_path, kind):
    path = tmp_path / "questions.json"
    change = {"other scenes": {"scene_id": "flat"}, "other author": {"provenance": "model-labelled"}}
    if kind != "being built":
        write_questions(path, [questions[0].model_copy(update=change.get(kind))])
    if "built" in kind:
        BuildFolder(path).work.mkdir()

    def contents():
        return {each: each.is_file() and each.read_bytes() for each in tmp_path.iterdir()}

    before = contents()
    with pytest.raises(EqaError, match="another folder"):
        make_houses(tmp_path)
    assert contents() == before


def test_other_storeys_are_refused(tmp_path):
    with pytest.raises(EqaError, match="1 or 2 storeys, not 3"):
        make_houses(tmp_path / "tower", storeys=3)
    assert not (tmp_path / "tower").exists()


def test_a_scan_has_holes_and_its_clean_house_s_questions(tmp_path):
    for scan in (False, True):
        make_houses(tmp_path, seed=34, questions_per_house=3, scan=scan)
    both = read_questions(tmp_path)
    assert [each.id for each in both] == list("012345")
    assert [each.scene_id for each in both[2:4]] == [
        "hm3d/generated/00034-house34",
        "hm3d/scanned/00034-house34",
    ]
    clean, scanned = (
        [(q.question, q.answer, q.start, q.goal) for q in half] for half in (both[:3], both[3:])
    )
    assert scanned == clean
    simulator = Simulator.open(locate_scene(tmp_path, both[3].scene_id))
    poses = [step.pose for question in both[3:] for step in question.actions[::4]]
    holes = [(simulator.render(pose, Camera(width=64, height=64)).depth == 0).mean() for pose in poses]
    assert 0.002 < sum(holes) / len(holes) < 0.05


def test_every_second_question_starts_on_the_other_storey(tmp_path):
    asked = read_questions(make_houses(tmp_path, seed=11, questions_per_house=8, storeys=2))
    assert check_dataset(tmp_path, tmp_path).ok
    assert [round(abs(each.start.position[1] - each.goal.position[1]), 1) for each in asked] == [0, 2.8] * 4
    upstairs = [each.goal.position[1] > 2.8 for each in asked]
    assert upstairs == [each.evidence[0].max[1] > 2.7 for each in asked]
    assert set(upstairs) == {False, True}


def run_and_score(dataset, root):
    out = dataset.parent / "run"
    run(dataset, scenes=root, out=out, agent="tests.support.question_files:Guesser", score=False)
    return score(out)


def test_an_hm_eqa_file_is_scored_by_accuracy(root, questions, tmp_path):
    scores = run_and_score(write_hm_eqa(tmp_path, questions[:3]), root)
    assert (scores.episodes, scores.failed, scores.d_T) == (3, 0, None)
    assert scores.accuracy == pytest.approx(100 * 2 / 3, abs=0.01)


def test_an_a_eqa_file_is_scored_by_llm_match_and_efficiency(root, questions, tmp_path):
    asked = [
        question.model_copy(update={"question": "Is the lamp on?", "answer": answer})
        for question, answer in zip(questions, ["Yes.", "No."], strict=False)
    ]
    scores = run_and_score(write_a_eqa(tmp_path, asked), root)
    assert (scores.episodes, scores.failed, scores.d_T, scores.accuracy) == (2, 0, None, None)
    assert (scores.llm_match, scores.efficiency) == (50, 50)
