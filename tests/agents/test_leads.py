import math

import numpy as np
import pytest

from express_eqa.agents.scout.evidence import TARGET, Evidence
from express_eqa.agents.scout.framing import Scene, rate_views
from express_eqa.agents.scout.leads import find_peaks
from express_eqa.base.geometry import Pose, yaw_towards
from express_eqa.mapping.rays import value_in_sight
from express_eqa.mapping.sight_map import SightMap
from express_eqa.mapping.surface_map import SurfaceMap
from express_eqa.perception.inquiry import Inquiry
from express_eqa.perception.windows import PATCHES, TILES, by_patch
from tests.support.box_world import CAMERA, GREY, RED, observe, room
from tests.support.colour_models import ColourModels

LINE = np.column_stack([np.arange(30) * 0.2, np.zeros(30), np.zeros(30)])
HALL = room((-4, 4), (-4, 4))


def test_a_view_counts_once_in_a_voxel_however_many_pixels_it_gives_it():
    surfaces = SurfaceMap(1)
    surfaces.add(np.full((50, 3), -0.1), np.full((50, 1), 4.0), np.ones(50))
    surfaces.add(np.array([[-0.15, -0.1, -0.1], [3, 0, 0]]), np.array([[0.0], [9.0]]), np.array([1.0, 0.5]))
    order = np.argsort(surfaces.points[:, 0])
    assert surfaces.points[order, 0] == pytest.approx([-0.125, 3])
    assert surfaces.means(0, 0)[order, 0] == pytest.approx([2, 9])
    assert surfaces.means(1, 0.5)[order, 0] == pytest.approx([4.5 / 2.5, 5])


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
    evidence = Evidence(Inquiry("What colour is the refrigerator?", models, models))
    on_the_wall = []
    for x, z in [(0, 0), (2.5, -1), (-2.5, -1)]:
        evidence.add(observe(world, Pose.facing((x, 0.1, z), yaw_towards(-x, -2.2 - z))))
        behind = (evidence.points[:, 2] < -3.9) & (abs(evidence.points[:, 0]) < 1)
        on_the_wall.append(evidence.odds[behind, TARGET].max())
    assert on_the_wall[-1] < on_the_wall[0]
    assert math.dist(evidence.points[evidence.odds[:, TARGET].argmax(), ::2], (0, -2.15)) < 0.4


def test_a_view_over_a_low_table_beats_one_into_a_screen():
    table, screen = ((-1.9, 0, -0.5), (-1.2, 0.6, 0.5), GREY), ((1.0, 0, -0.7), (1.2, 2.0, 0.7), GREY)
    places, sight = np.array([(-2.5, 0.0), (2.5, 0.0)]), SightMap()
    for x, z in places:
        pose = Pose.facing((x, 0.1, z), yaw_towards(-x, 0))
        sight.add(observe([*HALL, table, screen], pose).depth, pose, CAMERA)
    thing = np.array([(0, height, 0) for height in (0.9, 1.1, 1.3)], float)
    faults, yaws = rate_views(Scene([(thing, 1.0)], (0, 0), 0.2), places, 0.1, sight, CAMERA)
    assert faults[0] < faults[1] - 5
    assert yaws[0] == pytest.approx(-math.pi / 2)


def test_a_full_circle_of_wedges_sums_to_the_disc_that_they_cover():
    ones, middle = np.ones((61, 61)), np.array([(30, 30)])
    assert value_in_sight(ones, ones, ones, middle, 72, 25).sum() == pytest.approx(
        math.pi * 24.5**2, rel=0.01
    )
    at_the_edge = value_in_sight(ones, ones, ones, np.array([(0, 30)]), 4, 25)[0]
    assert at_the_edge == pytest.approx([0, *[math.pi * 24.5**2 / 4] * 3], rel=0.01)
