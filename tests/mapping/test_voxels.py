import math

import numpy as np
import pytest

from express_eqa.base.geometry import Camera, Pose
from express_eqa.mapping.grid import Grid, Layer
from express_eqa.mapping.settings import VoxelSettings
from express_eqa.mapping.voxels import VoxelMap
from tests.support.box_world import CAMERA, GREY, TWO_ROOMS, observe, room


def plan_after(boxes, yaws, position=(0, 0.1, 0)):
    voxels = VoxelMap(position, VoxelSettings())
    for yaw in yaws:
        pose = Pose.facing(position, yaw)
        voxels.fuse(observe(boxes, pose).depth, pose, CAMERA)
    return voxels.floor_plan(position)


ALL_ROUND = np.arange(8) * math.tau / 8


@pytest.mark.parametrize("height", [0.0, 0.1, 0.2])
def test_an_empty_room_is_free_up_to_its_walls_however_high_the_navmesh_floats(height):
    plan = plan_after(room((-3, 3), (-2, 4)), ALL_ROUND, (0, height, 0))
    x, z = plan.grid.points(np.argwhere(plan.island)).T
    assert (x.min(), x.max(), z.min(), z.max()) == pytest.approx((-2.95, 2.95, -1.95, 3.95), abs=0.11)
    assert plan.island.sum() * 0.01 == pytest.approx(36, rel=0.04)


def test_furniture_and_what_it_hides_are_blocked():
    plan = plan_after([*room((-4, 4), (-6, 2)), ((-0.5, 0, -3), (0.5, 2, -2.5), GREY)], [0])
    assert plan.grid.sample(plan.free, [(0, -2), (0, -2.7), (0, -4), (2, -4)]).tolist() == [1, 0, 0, 1]


def test_a_drop_is_not_free():
    ledge = [((-4, -0.5, -3), (4, 0, 2), GREY), ((-9, -3, -20), (9, -2, -3), GREY)]
    plan = plan_after(ledge, [0])
    assert plan.grid.sample(plan.free, [(0, -2.5), (0, -4.5)]).tolist() == [True, False]


def test_only_the_middle_of_the_view_counts_as_explored():
    plan = plan_after(room((-6, 6), (-6, 6)), [0])
    ahead, aside, behind = (1.5, -4), (3, -4), (0, 3)
    assert plan.grid.sample(plan.explored, [ahead, aside, behind]).tolist() == [True, False, False]
    assert plan.grid.sample(plan.free, [ahead, aside, behind]).tolist() == [True, True, False]


def test_the_next_room_is_seen_only_through_its_doorway():
    plan = plan_after(TWO_ROOMS, ALL_ROUND)
    assert plan.grid.sample(plan.island, [(6, 0), (6, 2.5), (3, 2)]).tolist() == [True, False, False]


def test_values_stay_where_they_are_when_the_grid_grows():
    small = Grid(0.1).covering((0, 0), (1, 1))
    layer = Layer(-1, np.int8)
    layer.on(small)[small.cell((0.55, 0.25))] = 7
    large = small.covering((-9, -3), (4, 12))
    assert large.points(np.argwhere(layer.on(large) != -1)).tolist() == [pytest.approx([0.55, 0.25])]


def test_a_camera_that_looks_down_explores_as_far_ahead_as_a_level_one():
    pose, reaches = Pose((0, 0.1, 0)), []
    for tilt in (0, -30):
        camera, voxels = (
            Camera(width=160, height=120, hfov_degrees=120, tilt_degrees=tilt),
            VoxelMap(pose.position),
        )
        voxels.fuse(observe(room((-9, 9), (-9, 9)), pose, camera=camera).depth, pose, camera)
        plan = voxels.floor_plan(pose.position)
        reaches.append(plan.grid.sample(plan.explored, [(0, -z) for z in np.arange(0, 9, 0.1)]).sum() / 10)
    assert reaches[0] > 5
    assert reaches[1] == pytest.approx(reaches[0], abs=0.5)
