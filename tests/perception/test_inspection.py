import numpy as np
import pytest

from express_eqa.base.geometry import Pose
from express_eqa.perception import Landmark, Plan, Recogniser, Target
from express_eqa.perception.inspection import Inspection
from express_eqa.perception.sighting import Sighting
from express_eqa.perception.whereabouts import whereabouts
from tests.support.box_world import RED, observe, room
from tests.support.colour_models import ColourModels

FRAME = observe([*room((-3, 3), (-3, 3)), ((-0.5, 0, -3), (0.5, 1.8, -2.3), RED)], Pose((0, 0.1, 0))).rgb
FRIDGE = Target(name="refrigerator")


class Scripted(ColourModels):
    """Gives its replies in turn, and the odds of its options by their text."""

    def __init__(self, *replies, odds=None):
        super().__init__()
        self.replies, self.odds = iter(replies), odds

    def generate(self, prompt, images=(), **_):
        return next(self.replies)

    def choose(self, prompt, options, images=()):
        return [self.odds.get(option, 0.001) for option in options]


def sighting(target, models):
    recogniser = Recogniser(models)
    return Sighting(target, recogniser.look(FRAME), recogniser)


def inspect(action, target, models):
    return Inspection(Plan(action=action, targets=(target,), question="?"), sighting(target, models), models)


@pytest.mark.parametrize(("steel", "expected"), [(0.8, "Steel."), (0.2, "Wood.")])
def test_where_the_crop_and_the_frame_disagree_the_likelier_reply_stands(steel, expected):
    models = Scripted("Wood.", "Steel.", odds={"steel": steel, "wood": 1 - steel})
    assert inspect("describe", FRIDGE, models).describe() == expected


@pytest.mark.parametrize("second", ["", "It is made of some kind of steel."])
def test_a_reply_that_cannot_be_weighed_leaves_the_crops(second):
    assert inspect("describe", FRIDGE, Scripted("Wood.", second)).describe() == "Wood."


def test_one_is_as_good_a_count_as_two():
    assert inspect("count", FRIDGE, Scripted(odds={"1": 0.55, "2": 0.45})).count() == 1


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("A wall.", "A refrigerator."),
        ("A white wall.", "A refrigerator."),
        ("A banjo on the wall.", "A banjo on the wall."),
    ],
)
def test_a_bare_wall_is_not_the_thing_beside_another(reply, expected):
    target = Target(landmarks=(Landmark(relation="near", name="door"),))
    assert inspect("identify", target, Scripted(reply)).identity() == expected


@pytest.mark.parametrize(
    ("name", "replies", "start"),
    [
        ("tv", ["The tv is on the wall."], "On the wall"),
        ("banjo", ["On the left.", "The wall."], "On the wall"),
        ("banjo", ["It is on the sofa."], "On the sofa"),
    ],
)
def test_where_a_thing_is_begins_with_what_holds_it(name, replies, start):
    models = Scripted(*replies)
    assert whereabouts(sighting(Target(name=name), models), models).startswith(start)


def test_a_mug_does_not_hang_on_a_wall_whatever_the_model_says():
    models = Scripted("The mug is on the wall.")
    assert "wall" not in whereabouts(sighting(Target(name="mug"), models), models)


def test_a_closer_look_brings_out_a_small_thing_where_it_is():
    class ShortSighted(ColourModels):
        def embed_image(self, image, windows=(), *, rounded=False):
            is_lost = (image == RED).all(axis=2).mean() < 0.01
            return super().embed_image(image * (not is_lost), windows)

    frame = np.full((448, 448, 3), 128, np.uint8)
    frame[::8] = 60
    frame[96:128, 320:352] = RED
    recogniser = Recogniser(ShortSighted())
    afar = Sighting(FRIDGE, recogniser.look(frame), recogniser)
    closely = afar.closer().odds
    assert np.ptp(afar.odds) < 1 < closely.max() - afar.odds.max()
    assert np.unravel_index(closely.argmax(), closely.shape) == (3, 10)
