import math

import numpy as np
import pytest

from express_eqa.agents.scout.framing import Composition, rate_views
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.peaks import find_peaks
from express_eqa.agents.scout.views import levelled
from express_eqa.base.geometry import Camera, Pose, yaw_towards
from express_eqa.mapping.rays import value_in_sight
from express_eqa.mapping.sight_map import SightMap
from express_eqa.perception.recogniser import Recogniser
from express_eqa.perception.spotting import Sought
from express_eqa.perception.windows import PATCHES, TILES, by_patch
from tests.support.box_world import CAMERA, GREY, RED, observe, room
from tests.support.colour_models import BLUE, ColourModels

LINE = np.column_stack([np.arange(30) * 0.2, np.zeros(30), np.zeros(30)])
HALL = room((-4, 4), (-4, 4))


def test_even_tiles_give_even_patches_and_one_tile_marks_its_own_patch():
    assert by_patch(np.full(len(TILES), 3.0)) == pytest.approx(np.full((PATCHES, PATCHES), 3.0))
    third_row_sixth_column = (5 / PATCHES, 2 / PATCHES, 6 / PATCHES, 3 / PATCHES)
    marked = by_patch(np.array([tile == third_row_sixth_column for tile in TILES], float))
    assert np.argwhere(marked).tolist() == [[2, 5]]


def test_two_hills_are_two_peaks_but_a_shoulder_is_none():
    odds = np.full(30, -6.0)
    odds[2:10] = [-1.5, -0.5, -0.9, -1.0, -1.0, -0.9, -0.8, -1.4]
    odds[20:23] = [-2.4, -2.0, -2.4]
    peaks = find_peaks(LINE, odds, -3)
    assert [(peak.top, sorted(peak.members)) for peak in peaks] == [(3, [*range(2, 10)]), (21, [20, 21, 22])]
    assert find_peaks(LINE, odds, 0) == []


def test_a_second_view_takes_back_the_odds_lent_to_the_wall_behind_a_thing():
    world, models = [*HALL, ((-0.3, 0, -2.3), (0.3, 1.6, -2.0), RED)], ColourModels()
    memory, sought = Memory(Recogniser(models)), Sought(("refrigerator",))
    on_the_wall = []
    for x, z in [(0, 0), (2.5, -1), (-2.5, -1)]:
        memory.add(observe(world, Pose.facing((x, 0.1, z), yaw_towards(-x, -2.2 - z))))
        behind = (memory.surfaces.points[:, 2] < -3.9) & (abs(memory.surfaces.points[:, 0]) < 1)
        on_the_wall.append(memory.surfaces.odds(sought)[behind].max())
    assert on_the_wall[-1] < on_the_wall[0]
    assert math.dist(memory.surfaces.points[memory.surfaces.odds(sought).argmax(), ::2], (0, -2.15)) < 0.4


def test_a_view_over_a_low_table_beats_one_into_a_screen():
    table, screen = ((-1.9, 0, -0.5), (-1.2, 0.6, 0.5), GREY), ((1.0, 0, -0.7), (1.2, 2.0, 0.7), GREY)
    places, sight = np.array([(-2.5, 0.0), (2.5, 0.0)]), SightMap()
    for x, z in places:
        pose = Pose.facing((x, 0.1, z), yaw_towards(-x, 0))
        sight.add(observe([*HALL, table, screen], pose).depth, pose, CAMERA)
    thing = np.array([(0, height, 0) for height in (0.9, 1.1, 1.3)], float)
    faults, yaws = rate_views(Composition([(thing, 1.0)], (0, 0), 0.2), places, 0.1, sight, CAMERA, 2)
    assert faults[0] < faults[1] - 5
    assert yaws[0] == pytest.approx(-math.pi / 2)


def test_a_full_circle_of_wedges_sums_to_the_disc_that_they_cover():
    ones, middle = np.ones((61, 61)), np.array([(30, 30)])
    assert value_in_sight(ones, ones, ones, middle, 72, 25).sum() == pytest.approx(
        math.pi * 24.5**2, rel=0.01
    )
    at_the_edge = value_in_sight(ones, ones, ones, np.array([(0, 30)]), 4, 25)[0]
    assert at_the_edge == pytest.approx([0, *[math.pi * 24.5**2 / 4] * 3], rel=0.01)


def test_odds_painted_afterwards_are_those_painted_view_by_view():
    world, sought = [*HALL, ((-0.3, 0, -2.3), (0.3, 1.6, -2.0), RED)], Sought(("refrigerator",))
    eager, late = (Memory(Recogniser(ColourModels())) for _ in range(2))
    for x in (0, 1, -2):
        for memory in (eager, late):
            memory.add(observe(world, Pose((x, 0.1, 1))))
        eager.surfaces.odds(sought)
    assert late.surfaces.odds(sought) == pytest.approx(eager.surfaces.odds(sought))


def test_a_tilted_cameras_depth_is_levelled_to_what_a_level_camera_sees():
    tilted, pose = (
        Camera(width=320, height=240, hfov_degrees=120, tilt_degrees=-30),
        Pose.facing((0, 0.1, 0), 1),
    )
    depth, level = levelled(observe(HALL, pose, camera=tilted).depth, tilted)
    truth = observe(HALL, pose, camera=level).depth
    assert (depth[len(depth) // 2] > 0).mean() > 0.8
    assert np.quantile(np.abs(depth / np.maximum(truth, 0.1) - 1)[(depth > 0) & (truth > 0)], 0.95) < 0.03


def test_a_thing_does_not_take_its_colour_from_the_wall_behind_it():
    wall, case = ((-4, 0, -3.1), (4, 2.6, -3), BLUE), ((-0.3, 0, -2.9), (0.3, 0.9, -2.6), RED)
    memory = Memory(Recogniser(ColourModels()))
    memory.add(observe([*HALL, wall, case], Pose((0, 0.1, 0))))
    surfaces = memory.surfaces
    assert surfaces.share_of_colour(Sought(("suitcase",), "blue")).max() == 0
    assert surfaces.share_of_colour(Sought(("suitcase",), "red")).max() == pytest.approx(1)
    assert surfaces.share_of_colour(Sought(("curtains",), "blue")).max() == pytest.approx(1)


def test_a_wall_seen_edge_on_is_less_studied_than_one_seen_square():
    shelf = ((-4, 0, -0.6), (-3.9, 1.2, 0.6), RED)

    def scrutiny_from(x, z):
        sight, pose = SightMap(), Pose.facing((x, 0.1, z), yaw_towards(-3.9 - x, -z))
        sight.add(observe([*HALL, shelf], pose).depth, pose, CAMERA)
        return sight.scrutiny[sight.grid.cell((-3.85, 0))]

    assert 0 < scrutiny_from(-3.4, 2.5) < scrutiny_from(-1.4, 0) / 2
