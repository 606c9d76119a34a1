import json
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from express_eqa.authoring.build_folder import BuildFolder, Candidate, Rejection, SceneProgress
from express_eqa.authoring.origin import Origin, origin_of
from express_eqa.authoring.review import Review, unreviewed_notice
from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.reading import read_questions
from express_eqa.world.settings import SceneSettings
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


def statuses(review):
    return "".join(item.status[0] for item in review.items())


def test_a_mended_typo_costs_only_that_question_its_decision(dataset):
    review, before = Review(dataset), dataset.read_bytes()
    for number in "012":
        review.accept(number)
    dataset.write_bytes(before.replace(b"lamp 1", b"the lamp 1"))
    for each in (review, Review(dataset)):
        assert statuses(each) == "apappppp"
        assert [decision.status for decision in each.item("1").lapsed] == ["accepted"]
    review.refresh_exports()
    assert [question.id for question in read_questions(review.export_path)] == ["0", "2"]
    assert not review.reject("1").lapsed
    dataset.write_bytes(before)
    assert statuses(review) == "aaappppp"


def test_a_decision_follows_a_renumbered_question_and_passes_to_no_other(dataset):
    Review(dataset).accept("0")
    Review(dataset).reject("2")
    write_json(dataset, [official_record(n, episode_id=n - 1) for n in range(1, 4)])
    assert statuses(Review(dataset)) == "prp"


def test_a_decision_on_what_has_changed_since_it_was_seen_is_refused(dataset):
    review = Review(dataset)
    first, second, third = (item.version for item in review.items()[:3])
    Review(dataset).edit("0", answer="No.")
    write_json(dataset, [official_record(0), official_record(1, question="Where is the cat?")])
    for decide in (
        lambda: review.edit("0", question="Why?", seen=first),
        lambda: review.accept("1", seen=second),
        lambda: review.add_region("1", "kitchen", seen=second),
        lambda: review.reject("2", seen=third),
    ):
        with pytest.raises(EqaError, match="nothing was done"):
            decide()
    assert statuses(review) == "pp"


def test_a_client_takes_back_its_own_decisions_and_then_those_of_earlier_sittings(dataset):
    review = Review(dataset)
    review.accept("0", client="yesterday")
    since = time.time()
    review.accept("1", client="left")
    review.accept("2", client="right")
    assert [review.undo("left", since).original.id for _ in range(2)] == ["1", "0"]
    assert review.undo("left", since) is None
    assert statuses(review) == "ppappppp"


@pytest.mark.parametrize("seed", range(2))
def test_two_clients_lose_no_acknowledged_decision(dataset, seed):
    """Each decides on what it last saw, undoes and restarts. A plain list says what must be left."""
    rng, acknowledged, refusals = random.Random(seed), [], 0
    reviews = {client: Review(dataset) for client in "AB"}
    seen = {client: {item.original.id: item for item in Review(dataset).items()} for client in "AB"}
    originals = read_questions(dataset)[:3]

    def expected(question):
        state = {"status": "pending", "question": question.question, "answer": question.answer}
        for _, identifier, change in acknowledged:
            state |= change if identifier == question.id else {}
        return state

    def state(item):
        return {"status": item.status, "question": item.question.question, "answer": item.question.answer}

    for turn in range(80):
        client, question = rng.choice("AB"), rng.choice(originals)
        review, shown = reviews[client], seen[client][question.id]
        action = rng.choice(["accept", "reject", "question", "answer", "undo", "undo", "restart"])
        own = {"seen": shown.version, "client": client}
        try:
            if action == "restart":
                reviews[client] = Review(dataset)
            elif action == "undo":
                item = review.undo(client)
                mine = [index for index, entry in enumerate(acknowledged) if entry[0] == client]
                assert (item and item.original.id) == (acknowledged.pop(mine[-1])[1] if mine else None)
            else:
                if action in ("accept", "reject"):
                    change, item = {"status": f"{action}ed"}, getattr(review, action)(question.id, **own)
                else:
                    change = {action: f"Text {turn}"}
                    item = review.edit(question.id, **change, **own)
                assert state(shown) == expected(question)
                acknowledged.append((client, question.id, change))
                seen[client][question.id] = item
        except EqaError as error:
            assert "another tab" in str(error)
            refusals += 1
            seen[client] = {item.original.id: item for item in review.items()}
        assert [state(item) for item in review.items()[:3]] == list(map(expected, originals))
        exported = read_questions(review.export_path) if review.export_path.exists() else []
        assert exported == [item.question for item in review.items() if item.status == "accepted"]
    assert refusals and acknowledged


def test_every_export_follows_the_decisions_and_goes_with_the_last_accepted(dataset, tmp_path):
    review, copy = Review(dataset), tmp_path / "elsewhere" / "copy.json"
    review.accept("0")
    review.export(copy)
    Review(dataset).accept("1")
    assert len(read_questions(copy)) == len(read_questions(review.export_path)) == 2
    for number in "01":
        Review(dataset).reject(number)
    assert not review.export_path.exists() and not any(copy.parent.iterdir())


def test_a_file_that_the_review_did_not_write_is_overwritten_only_on_request(dataset, tmp_path, caplog):
    mine = write_json(tmp_path / "mine.json", ["notes"])
    review = Review(dataset, export=mine)
    with pytest.raises(EqaError, match="nothing to export"):
        review.export()
    review.accept("0")
    assert json.loads(mine.read_text()) == ["notes"] and "left alone" in caplog.text
    assert len(read_questions(review.export()[0])) == 1


def test_an_export_remembers_its_scenes_and_the_unreviewed_set_points_to_it(dataset, tmp_path):
    (scenes := tmp_path / "scenes").mkdir()
    origin = Origin(scenes=scenes, scene_settings=SceneSettings(doors="shut"), episodes=tmp_path / "episode")
    assert unreviewed_notice(dataset) is None
    review = Review(dataset, origin=origin)
    review.accept("0")
    assert origin_of(review.export(tmp_path / "far" / "away.json")[0]) == origin
    assert str(review.export_path) in unreviewed_notice(dataset)
    assert unreviewed_notice(review.export_path) is None


def test_a_review_stored_by_0_2_0_opens_whole_and_goes_on(tmp_path):
    review = Review(shutil.copytree(Path(__file__).with_name("set_of_0_2_0"), tmp_path / "set"))
    assert statuses(review) == "aar"
    assert (review.item("1").question.answer, review.item("2").reason) == ("It is crimson.", "unclear")
    review.reject("0", client="new")
    assert [question.answer for question in read_questions(review.export_path)] == ["It is crimson."]
    while review.undo("new", time.time()):
        pass
    assert statuses(review) == "ppp" and not review.export_path.exists()


def test_a_newer_format_is_refused(dataset):
    dataset.with_suffix(".review.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(EqaError, match="format version 2"):
        Review(dataset)
