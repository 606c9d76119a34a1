import pytest

from express_eqa.agents.answering import answer_from_frames, answer_plainly
from express_eqa.base.contract import Task
from express_eqa.base.geometry import Pose
from tests.support.box_world import GREEN, RED, observe, room
from tests.support.colour_models import ColourModels

EMPTY = room((-3, 3), (-3, 3))
WITH_FRIDGE = [*EMPTY, ((-0.5, 0, -3), (0.5, 1.8, -2.3), RED)]


def view(world):
    return [observe(world, Pose((0, 0.1, 0))).rgb]


def guided(question, world, choices=()):
    return answer_from_frames(Task(question, choices), ColourModels(), view(world))


@pytest.mark.parametrize(("world", "expected"), [(WITH_FRIDGE, "Yes."), (EMPTY, "No.")])
def test_whether_a_thing_is_there(world, expected):
    assert guided("Do I have a refrigerator?", world) == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Did I leave the refrigerator on?", "Yes, it is on."),
        ("Did I switch the refrigerator off?", "No, it is on."),
        ("Is the refrigerator on or off?", "It is on."),
    ],
)
def test_one_seen_state_answers_each_way_of_asking(question, expected):
    assert guided(question, WITH_FRIDGE) == expected


def test_a_known_use_is_answered_by_the_thing_in_view_that_has_it():
    question = "What can I use to keep food, milk and drinks cold and fresh?"
    assert guided(question, WITH_FRIDGE) == "You can use the refrigerator."
    assert guided(question, EMPTY) == "I did not see one, but a refrigerator would do."


def test_which_room_is_answered_by_its_label():
    assert guided(
        "What room is the refrigerator in?", [*WITH_FRIDGE, ((-3, 0, -3), (3, 0.01, 3), GREEN)]
    ).endswith("n the kitchen.")


def test_plain_answering_passes_the_question_on_as_it_was_asked():
    models, question = ColourModels(), "What colour is my refrigerator in the kitchen?"
    assert answer_plainly(Task(question), models, view(WITH_FRIDGE)) == "Red."
    assert question in models.prompts[0][0]


@pytest.mark.parametrize(
    ("question", "choices", "expected"),
    [
        ("What colour is the refrigerator?", ("Blue one", "None", "Red one"), "Red one"),
        ("Is there a refrigerator?", ("(Do not choose this option)", "No, there is none", "Yes"), "Yes"),
        ("Is the refrigerator off?", ("Yes, it is off", "No, it is still on"), "No, it is still on"),
    ],
)
def test_its_own_answer_picks_the_choice(question, choices, expected):
    assert guided(question, WITH_FRIDGE, choices) == expected


def test_plain_answering_shows_the_choices_as_they_are_given():
    models, choices = ColourModels(), ("Red", "(Do not choose this option)")
    answer_plainly(Task("Which?", choices), models, view(EMPTY))
    assert "A. Red\nB. (Do not choose this option)" in models.prompts[0][0]


def test_of_several_frames_one_that_shows_the_target_beats_the_last():
    task = Task("What colour is the refrigerator?")
    assert answer_from_frames(task, ColourModels(), [*view(WITH_FRIDGE), *view(EMPTY)]) == "Red."
