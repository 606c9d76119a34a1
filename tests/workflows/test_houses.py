import math

import pytest

from express_eqa.base.geometry import Camera
from express_eqa.benchmarks.question import QUESTION_TYPES
from express_eqa.benchmarks.reading import read_questions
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
