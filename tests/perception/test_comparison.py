import pytest

from express_eqa.agents.answering import answer_guided
from express_eqa.base.contract import Task
from express_eqa.base.geometry import Pose
from express_eqa.perception import Plan, Recogniser, Target
from express_eqa.perception.colours import basic_name
from express_eqa.perception.sighting import Sighting
from tests.support.box_world import RED, observe, room
from tests.support.colour_models import LOOKALIKE, ColourModels

IN_TWO_ROOMS = Target(name="refrigerator", room="kitchen"), Target(name="refrigerator", room="garage")


def answer(colours, targets=IN_TWO_ROOMS, **plan):
    models = ColourModels()
    recogniser = Recogniser(models)
    worlds = [[*room((-3, 3), (-3, 3)), ((-0.5, 0, -3), (0.5, 1.8, -2.3), colour)] for colour in colours]
    views = [recogniser.look(observe(world, Pose((0, 0.1, 0))).rgb) for world in worlds]
    sightings = [Sighting(target, view, recogniser) for target, view in zip(targets, views, strict=True)]
    return answer_guided(Task("?"), Plan(targets=targets, question="?", **plan), sightings, models)


@pytest.mark.parametrize(
    ("combine", "second", "verdict"),
    [
        ("same", RED, "Yes"),
        ("same", LOOKALIKE, "No"),
        ("different", RED, "No"),
        ("different", LOOKALIKE, "Yes"),
    ],
)
def test_the_same_and_different_have_opposite_answers(combine, second, verdict):
    assert answer([RED, second], action="colour", combine=combine).startswith(f"{verdict}, ")


@pytest.mark.parametrize(("trait", "place"), [("red", "kitchen"), ("purple", "garage")])
def test_which_one_has_a_colour(trait, place):
    said = answer([RED, LOOKALIKE], action="colour", combine="which", traits=(trait,))
    assert said == f"The one in the {place}."


def test_two_kinds_of_thing_are_told_apart_by_name():
    targets = Target(name="washer"), Target(name="refrigerator")
    assert (
        answer([LOOKALIKE, RED], targets, action="state", state="on", combine="which") == "The refrigerator."
    )


def test_only_the_things_in_the_state_asked_about_are_counted():
    assert answer([RED, LOOKALIKE], action="count", state="on", combine="sum") == "1."


@pytest.mark.parametrize(("total", "expected"), [(4, "Yes, there are 4."), (1, "No, there is 1.")])
def test_enough(total, expected):
    plan = Plan(action="count", targets=(Target(name="chair"),), question="?", enough=4)
    assert answer_guided(Task("?"), plan, [], ColourModels(), total) == expected


def test_near_shades_are_one_colour():
    assert [basic_name(text) for text in ("Silver.", "It is grey", "navy")] == ["gray", "gray", "blue"]
