from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from express_eqa.base.regions import REGIONS
from express_eqa.perception import Landmark, Plan, Target, plan_question
from express_eqa.perception.colours import BASIC, pixel_colours
from express_eqa.perception.grammar.examples import examples, read_example
from express_eqa.perception.grammar.wording import Wording
from express_eqa.perception.household import KINDS, kind_of, usual_rooms
from express_eqa.perception.plan import Action, Combination, State
from express_eqa.perception.planner import normalised
from tests.support.colour_models import ColourModels


def plan(question):
    return plan_question(question, ColourModels())


@pytest.mark.parametrize(
    ("question", "action", "name", "room"),
    [
        ("I can't remember, did I shut the fridge properly?", "state", "fridge", None),
        ("Bills are up. Is the big light in the study still switched on?", "state", "light", "study"),
        ("Any violins in the gym?", "check", "violin", "workout room"),
        ("Is there a towel to dry my hands on when I cook?", "check", "towel", None),
        ("I want cushions that go with the settee. What colour is it?", "colour", "settee", None),
        ("what colur is the wardrobe in the bedrom", "colour", "wardrobe", "bedroom"),
        ("I've lost the vaccum cleaner, any idea where it ended up?", "locate", "vacuum cleaner", None),
        ("Where is the trash can in the office?", "locate", "trash can", "office"),
        ("Above which piece of furniture is the whiteboard?", "locate", "whiteboard", None),
        ("My phone is dead. What tells the time in the bedroom?", "suggest", "clock", "bedroom"),
        ("Where did the kids leave the football?", "locate", "football", None),
        ("Apart from the sofa, how many stools are in the lounge?", "count", "stool", "lounge"),
        ("How many drawers does the dresser have?", "count", "dresser", None),
        ("Is the coffee table glass or wood?", "describe", "coffee table", None),
        ("Is the front door unlocked in the hall?", "describe", "front door", "hallway"),
        ("What colour are the walls of the laundry room?", "colour", None, "laundry room"),
        ("What can I use to practise drumming?", "suggest", "drum set", None),
        ("I smelt gas from the hall. Was the cooker door left open?", "state", "cooker", None),
        ("I'm after a lampshade to go with the ottoman, so what colour is that?", "colour", "ottoman", None),
        ("Which room has the green stool in it now?", "locate", "stool", None),
        ("What are the legs of the bench made of?", "describe", "bench", None),
        ("How many bottles of detergent are in the utility?", "count", "detergent", "laundry room"),
        ("Is there any clutter in the study?", "check", "clutter", "study"),
    ],
)
def test_the_action_the_thing_and_the_room(question, action, name, room):
    made = plan(question)
    assert (made.action, [(t.name, t.room) for t in made.targets]) == (action, [(name, room)])


@pytest.mark.parametrize(
    ("question", "combine", "state", "name"),
    [
        ("Did I leave any lamps on anywhere in the house?", "any", "on", "lamp"),
        ("Is any lamp on?", "any", "on", "lamp"),
        ("Are any of the windows open?", "any", "open", "window"),
        ("Is there a tap running anywhere?", "any", "on", "tap"),
        ("Are all the beds made?", "all", "made", "bed"),
        ("Has the bed been made in every bedroom?", "all", "made", "bed"),
        ("Are all the doors shut?", "all", "closed", "door"),
        ("Is each of the TVs off?", "all", "off", "tv"),
    ],
)
def test_a_state_of_all_or_any_is_asked_of_the_whole_home(question, combine, state, name):
    made = plan(question)
    assert (made.action, made.whole_home, made.combine, made.state) == ("state", True, combine, state)
    assert [target.name for target in made.targets] == [name]


@pytest.mark.parametrize(
    "question",
    [
        "Are all the lights in the hallway off?",
        "Are any of the kitchen cabinets open?",
        "Are all the dresser drawers closed?",
        "Is any burner on?",
        "Is the fridge shut all the way?",
        "Are both beds made?",
        "Are there any books on the nightstand?",
        "The cat sleeps anywhere warm. Is the dryer shut?",
    ],
)
def test_all_or_any_in_one_place_needs_no_survey(question):
    assert not plan(question).whole_home


def test_where_of_two_rooms_a_thing_is_shut_asks_for_its_state():
    made = plan("Where are the curtains drawn, in the lounge or the nursery?")
    assert (made.action, made.combine, len(made.targets)) == ("state", "which", 2)


def test_a_thing_known_only_by_its_looks_and_its_neighbours():
    [target] = plan("What's that tall black thing between the grey sofa and the window?").targets
    sofa, window = (
        Landmark(relation="near", name="sofa", colour="gray"),
        Landmark(relation="near", name="window"),
    )
    assert target == Target(colour="black", landmarks=(sofa, window))


@pytest.mark.parametrize(
    ("question", "place"),
    [
        ("Where is the clock in the green bedroom?", {"room": "bedroom", "room_colour": "green"}),
        ("Where is the clock in the bedroom with two cribs?", {"room": "bedroom", "room_thing": "crib"}),
        (
            "Where is the clock in the bathroom with the red towels?",
            {"room": "bathroom", "room_thing": "towel", "room_thing_colour": "red"},
        ),
        ("Where is the clock in the upstairs bathroom?", {"room": "bathroom", "storey": "upstairs"}),
    ],
)
def test_what_tells_a_room_from_others(question, place):
    assert plan(question).targets == (Target(name="clock", **place),)


@pytest.mark.parametrize(
    ("question", "action", "combine", "targets"),
    [
        ("Is the sofa the same colour as the bed?", "colour", "same", [("sofa", None), ("bed", None)]),
        ("Do the two bathrooms have matching towels?", "colour", "same", [("towel", "bathroom")] * 2),
        (
            "Is the kettle a different colour from the car in the garage?",
            "colour",
            "different",
            [("kettle", None), ("car", "garage")],
        ),
        (
            "Which fan is running, the bedroom one or the one in the gym?",
            "state",
            "which",
            [("fan", "bedroom"), ("fan", "workout room")],
        ),
        ("Which is open, the oven or the dryer?", "state", "which", [("oven", None), ("dryer", None)]),
        (
            "Are there more chairs in the gym or the office?",
            "count",
            "more",
            [("chair", "workout room"), ("chair", "office")],
        ),
        (
            "Does the bed in the nursery match the sofa in the lounge?",
            "colour",
            "same",
            [("bed", "bedroom"), ("sofa", "lounge")],
        ),
        (
            "Is there a fan in both the garage and the office?",
            "check",
            "all",
            [("fan", "garage"), ("fan", "office")],
        ),
    ],
)
def test_comparisons_have_a_target_for_each_side(question, action, combine, targets):
    made = plan(question)
    assert (made.action, made.combine, [(t.name, t.room) for t in made.targets]) == (action, combine, targets)


@pytest.mark.parametrize(
    ("question", "whole_home"),
    [
        ("How many beds are there in the house?", True),
        ("How many beds are in the nursery altogether?", False),
    ],
)
def test_only_a_total_needs_the_whole_home(question, whole_home):
    assert plan(question).whole_home == whole_home


@pytest.mark.parametrize(
    ("question", "state", "yes_or_no"),
    [
        ("Did I forget to close the hatch?", "open", True),
        ("Did the candle get blown out?", "off", True),
        ("Has anyone closed the microwave?", "closed", True),
        ("Is the loo seat up or down?", "open", False),
    ],
)
def test_the_state_that_a_yes_means(question, state, yes_or_no):
    assert (plan(question).state, plan(question).yes_or_no) == (state, yes_or_no)


def test_what_is_ruled_out_is_no_landmark():
    [target] = plan("Apart from the candle, what is on the piano?").targets
    assert (target.besides, target.landmarks) == (("candle",), (Landmark(relation="on", name="piano"),))


def test_a_colour_that_is_asked_after_does_not_steer_the_search():
    made = plan("Of the bedroom rug and the office rug, which is the red one?")
    assert (made.traits, [(t.colour, t.room) for t in made.targets]) == (
        ("red",),
        [(None, "bedroom"), (None, "office")],
    )


def test_enough_is_a_count_against_a_number():
    made = plan("Are there enough stools in the kitchen for five people?")
    assert (made.action, made.enough) == ("count", 5)


def test_every_example_has_labels_and_things_that_exist():
    known = {*get_args(Action), *get_args(State), *get_args(Combination), "yn", "home"}
    for example in examples():
        assert example.labels[0] in get_args(Action) and set(example.labels) <= known, example
        assert all(map(kind_of, example.means)), example
        assert bool(example.means) == (example.labels[0] == "suggest"), example


def test_marks_give_each_mention_its_role():
    example = read_example(
        "colour\tI was in the hall. What colour is the <kitchen> [clock] by the {coffee maker}?"
    )
    wording = Wording(example.question)
    assert dict(zip([m.name for m in wording.mentions], example.roles(wording), strict=True)) == {
        "hall": "none",
        "kitchen": "room",
        "clock": "subject",
        "coffee maker": "landmark",
    }


WORDS = "the a my is are which what how many both or and same one with in on of sofa bedroom red room ? , ."


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text(max_size=60) | st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join))
def test_any_text_has_a_plan_that_is_valid(question):
    made = plan(question)
    assert Plan.model_validate(made.model_dump()) == made


def test_a_very_long_question_is_read_from_its_end():
    assert plan("Well. " * 10_000 + "Where is the sofa?").targets[0].name == "sofa"


def test_a_models_own_words_become_labels():
    target = Target(name="mug", colour="Dark Grey", room="The master bedroom", room_colour="stripy")
    [known] = normalised(Plan(action="locate", targets=(target,), question="Where?")).targets
    assert (known.colour, known.room, known.room_colour) == ("gray", "bedroom", None)


def test_a_landmark_narrows_the_rooms_to_search():
    under_the_table = Target(name="rug", landmarks=(Landmark(relation="under", name="dining table"),))
    assert next(iter(usual_rooms(Target(name="rug")))) == "living room"
    assert next(iter(usual_rooms(under_the_table))) == "dining room"


def test_the_table_of_things_is_consistent():
    names = [name for kind in KINDS for name in kind.names]
    assert len(names) == len(set(names))
    assert {room for kind in KINDS for room in kind.rooms} <= set(REGIONS)
    assert {kind.place for kind in KINDS} == {"floor", "top", "wall", "ceiling"}


def test_pixels_get_the_names_that_css_gives_them():
    css = {"red": (255, 0, 0), "green": (0, 128, 0), "blue": (0, 0, 255), "yellow": (255, 255, 0)}
    css |= {"orange": (255, 165, 0), "pink": (255, 192, 203), "gray": (128, 128, 128), "black": (0, 0, 0)}
    css |= {"white": (255, 255, 255), "purple": (128, 0, 128), "brown": (139, 69, 19)}
    named = pixel_colours(np.array([list(css.values())], np.uint8))[0]
    assert [BASIC[index] for index in named] == list(css)
