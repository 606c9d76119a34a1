import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from express_eqa.authoring.build_folder import BuildFolder, Candidate, Rejection, SceneProgress
from express_eqa.authoring.review import Review
from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.reading import read_questions
from tests.support.question_files import official_record, write_hm_eqa, write_json


@pytest.fixture
def dataset(tmp_path):
    return write_json(tmp_path / "questions.json", [official_record(n) for n in range(8)])


def test_decisions_outlive_the_process_and_only_accepted_questions_export(dataset):
    before = dataset.read_bytes()
    Review(dataset).accept("1")
    Review(dataset).edit("1", answer=" Yes, it is on. ", type="state")
    Review(dataset).add_region("1", "kitchen")
    Review(dataset).reject("2", "two lamps")
    review = Review(dataset)
    assert [item.status for item in review.items()[:3]] == ["pending", "accepted", "rejected"]
    assert review.item("2").reason == "two lamps"
    (exported,) = read_questions(review.export()[0])
    assert (exported.question, exported.answer) == ("Is lamp 1 on in the kitchen?", "Yes, it is on.")
    assert (exported.goal, exported.provenance) == (review.item("1").original.goal, "edited in review")
    assert dataset.read_bytes() == before


def test_undo_walks_back_through_every_state(dataset):
    review, states = Review(dataset), []
    for decide in (
        lambda: review.accept("0"),
        lambda: review.edit("0", question="Why?"),
        lambda: review.reject("0"),
    ):
        states.append(review.items())
        decide()
    for state in reversed(states):
        assert Review(dataset).undo() == state[0]
        assert review.items() == state
    assert review.undo() is None


def test_decisions_made_at_once_are_all_kept(dataset):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: Review(dataset).accept(str(number)), range(8)))
    assert {item.status for item in Review(dataset).items()} == {"accepted"}


def test_a_filter_can_be_overruled(dataset):
    question = read_questions(dataset)[0].model_copy(update={"id": "99"})
    rejected = Candidate(question=question, rejection=Rejection(filter="ambiguous", reason="two sofas"))
    BuildFolder(dataset).save(0, SceneProgress(candidates=(rejected,)))
    review = Review(dataset)
    assert (review.items()[-1].status, review.items()[-1].filtered.reason) == ("filtered", "two sofas")
    review.accept("99")
    assert read_questions(review.export()[0]) == [question]


def test_multiple_choice_survives_review(dataset, tmp_path):
    review = Review(write_hm_eqa(tmp_path / "hm", read_questions(dataset)))
    with pytest.raises(EqaError, match="Unknown choice"):
        review.edit("0", answer="Maybe")
    accepted = review.accept("0").question
    assert read_questions(review.export()[0]) == [accepted]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda review: review.accept("404"), "no question with the id"),
        (lambda review: review.edit("0", question="  "), "missing or empty"),
        (lambda review: review.edit("0", type="riddle"), "Unknown question type"),
        (lambda review: review.export(), "nothing to export"),
        (lambda review: review.export(review.dataset), "would overwrite"),
    ],
)
def test_a_mistake_changes_nothing(dataset, mistake, cause):
    review = Review(dataset)
    with pytest.raises(EqaError, match=cause):
        mistake(review)
    assert review.undo() is None


def test_a_decision_never_passes_to_another_question(dataset):
    Review(dataset).accept("0")
    write_json(dataset, [official_record(0, question="Where is the cat?")])
    with pytest.raises(EqaError, match="has since changed"):
        Review(dataset)


def test_a_newer_format_is_refused(dataset):
    dataset.with_suffix(".review.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(EqaError, match="format version 2"):
        Review(dataset)
