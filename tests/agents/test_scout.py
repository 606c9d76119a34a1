import math

import numpy as np
import pytest

from express_eqa.agents.registry import resolve_agent
from express_eqa.agents.scout.seats import count_chairs
from express_eqa.agents.scout.storey import Storey
from express_eqa.agents.scout.views import View
from express_eqa.base.contract import Task
from express_eqa.base.geometry import Camera, Pose, wrap_angle, yaw_towards
from express_eqa.mapping.sight_map import SightMap
from express_eqa.perception import Recogniser
from tests.support.box_world import CAMERA, GREEN, GREY, RED, TWO_ROOMS, observe, play, room
from tests.support.colour_models import ColourModels

FRIDGE = Task("What colour is the refrigerator in the kitchen?")
LINTEL = ((2.9, 2.05, -0.7), (3.1, 2.6, 0.7), GREY)
HOUSE = [*TWO_ROOMS, LINTEL]


def scout(**settings):
    return resolve_agent("scout", {"scout": settings}).create(ColourModels())


def episode(world, steps, start=(0, 0.1, 0), task=FRIDGE):
    return play(scout(), task, world, steps, start=start)


@pytest.mark.parametrize("start", [(0, 0.1, 0), (-2, 0.1, -2), (2, 0.1, 2.5)])
def test_it_ends_facing_the_subject_from_close_by(start):
    history = episode(HOUSE, 25, start)
    observation, answer = history[-1]
    x, _, z = observation.pose.position
    assert answer.text == "Red."
    assert answer.confidence > 0.5
    assert observation.steps_left > 5
    assert 1 < math.hypot(3.5 - x, 2.5 - z) < 4
    assert abs(wrap_angle(yaw_towards(3.5 - x, 2.5 - z) - observation.pose.yaw)) < math.radians(20)


def test_it_owns_up_when_the_subject_is_nowhere():
    _, answer = episode([*TWO_ROOMS[:-1], LINTEL], 25)[-1]
    assert answer.confidence < 0.5


def test_it_keeps_the_last_step_to_face_its_best_lead():
    history = episode([*room((-4, 4), (-4, 4)), ((2.5, 0, -4), (3.3, 1.8, -3.3), RED)], 2)
    assert history[-1][1].text == "Red."
    assert history[-1][0].pose.yaw < -0.3


def sight_after(world, *poses):
    sight = SightMap()
    for pose in poses:
        sight.add(observe(world, pose).depth, pose, CAMERA)
    return sight


def test_a_doorway_divides_rooms_but_blocks_neither_sight_nor_the_way():
    sight = sight_after(HOUSE, Pose.facing((0, 0.1, 0), -math.pi / 2))
    doorway, wall, beyond, hidden = (2.95, 0), (2.95, 2), (6, 0), (6, 2.6)
    at = [doorway, wall, beyond, hidden]
    assert sight.grid.sample(sight.partitions, at).tolist() == [True, True, False, False]
    assert sight.grid.sample(sight.opaque, at).tolist() == [False, True, False, False]
    assert sight.grid.sample(sight.walkable, at).tolist() == [True, False, True, False]


def test_a_wall_is_presumed_to_run_on():
    sight = sight_after(room((-6, 6), (-2, 2)), Pose((0, 0.1, 0)))
    x, z = sight.grid.points(np.argwhere(sight.presumed_walls)).T
    assert abs(x).max() > 4
    assert z == pytest.approx(-2, abs=0.25)


def test_a_beam_divides_no_rooms_and_a_hanging_lamp_hides_nothing():
    beam, lamp = ((-4, 2.4, -3.1), (4, 2.6, -2.9), GREY), ((-0.3, 1.5, -2.2), (0.3, 1.75, -1.6), GREY)
    sight = sight_after([*room((-4, 4), (-6, 2)), beam, lamp], Pose((0, 0.1, 0)))
    assert not sight.grid.sample(sight.partitions, [(x, -2.9) for x in (-2, 0, 2)]).any()
    assert sight.grid.sample(sight.opaque, [(0, -1.6), (3, -6)]).tolist() == [False, True]


def test_without_approaching_it_answers_from_a_view_that_it_has_had():
    history = play(scout(approach=False), FRIDGE, HOUSE, 25)
    assert history[-1][1].text == "Red."
    assert "approach" not in [action.trace.mode for _, action in history]


def test_it_counts_from_where_all_are_in_view():
    question = "How many refrigerators are there in the kitchen?"
    boxes = [((at - 0.3, 0, -4), (at + 0.3, 1.6, -3.5), RED) for at in (-1.3, 1.3)]
    last = episode([*room((-4, 4), (-4, 2), GREEN), *boxes], 25, task=Task(question))[-1][0]
    red = (last.rgb == RED).all(axis=2).any(axis=0)
    assert np.count_nonzero(np.diff(red, prepend=False, append=False)) == 4


def test_a_question_about_no_thing_and_no_room_is_answered_from_the_first_open_view():
    ceiling = ((-5, 3, -5), (5, 3.2, 5), GREY)
    assert len(episode([*room((-5, 5), (-5, 5)), ceiling], 25, task=Task("What colour is the floor?"))) == 1


def test_a_window_that_a_scan_lacks_is_mapped_as_wall():
    storey, observation = (
        Storey(0.1, Recogniser(ColourModels())),
        observe(room((-3, 3), (-3, 3)), Pose((0, 0.1, 0))),
    )
    observation.depth[48:76, 54:74] = 0
    storey.add(View(observation, Recogniser(ColourModels()).look(observation.rgb)))
    assert storey.sight.grid.sample(storey.sight.opaque, [(x, -3) for x in (-0.3, 0, 0.3)]).all()


@pytest.mark.parametrize("backs", [[(0, -2.1), (-0.7, -2.1), (0.7, -2.1), (-0.7, -3.4)], [(0.6, -3.4)]])
def test_chairs_at_a_table_are_counted_by_their_backs_and_a_vase_is_not(backs):
    table, vase = ((-1.1, 0.7, -3.2), (1.1, 0.75, -2.3), RED), ((-0.15, 0.75, -2.8), (0.15, 1.0, -2.7), GREEN)
    chairs = [((x - 0.22, 0.45, z - 0.02), (x + 0.22, 0.95, z + 0.02), GREY) for x, z in backs]
    world = [*room((-4, 4), (-5, 3)), table, vase, *chairs]
    poses = Pose((0.2, 0.1, 0)), Pose.facing((3, 0.1, -2.7), math.pi / 2)
    views = [View(observe(world, pose, camera=Camera(width=384, height=384)), None) for pose in poses]
    assert count_chairs(np.array([(0, 0.75, -2.75)]), views) == len(backs)
