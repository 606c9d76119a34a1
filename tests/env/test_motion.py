import math

import numpy as np
import pytest

from express_eqa.base.geometry import Camera, Pose
from express_eqa.env.motion import KnownGround, plan_walk, stands_on
from express_eqa.world.navmesh.build import build_navmesh
from express_eqa.world.settings import SceneSettings
from express_eqa.world.simulator import Simulator
from tests.support.homes import save_glb, staircase
from tests.support.scenes import box_mesh

START = (0.5, 0.2, 0.5)


@pytest.fixture(scope="module")
def navmesh():
    """A floor with a bed and a wide stage on it. Their tops are islands of their own."""
    boxes = ((0, -0.1, 0), (12, 0, 6)), ((2, 0, 2), (3.6, 0.7, 4)), ((6, 0, 1), (11, 0.7, 5))
    vertices, triangles = zip(*(box_mesh(*box) for box in boxes), strict=True)
    return build_navmesh(
        np.concatenate(vertices), np.concatenate([t + 8 * n for n, t in enumerate(triangles)])
    )


def test_a_target_on_a_bed_leads_to_the_floor_beside_it(navmesh):
    target = (2.5, 0.7, 3.0)
    assert navmesh.island(target) != navmesh.island(START)
    x, y, z = plan_walk(navmesh, START, target, None).route[-1]
    assert 1.7 < x < 2.0
    assert y < 0.3
    assert z == pytest.approx(3.0, abs=0.05)


def test_a_target_deep_in_another_island_is_unreachable(navmesh):
    assert plan_walk(navmesh, START, (8.5, 0.7, 3.0), None).refusal == "unreachable"


def test_where_an_episode_may_start(navmesh):
    assert stands_on(navmesh, (1.0, 0.0, 1.0))
    assert not stands_on(navmesh, (1.0, 1.5, 1.0))
    assert not stands_on(navmesh, (-0.5, 0.2, 1.0))


@pytest.fixture(scope="module", params=["home", "habitat"])
def house(request, tmp_path_factory):
    """Stairs climb eastward along the north wall, to a storey that lies over x > 5."""
    path = save_glb(tmp_path_factory.mktemp("house") / "house.glb", staircase("straight", 0.18)[0])
    return Simulator.open(path, settings=SceneSettings(rules=request.param))


def look(house, known, position, yaws):
    camera = Camera(width=96, height=96)
    for yaw in yaws:
        pose = Pose.facing(position, yaw)
        known.see(house.render(pose, camera).depth, pose, camera)


def test_a_ceiling_does_not_open_the_storey_above_it(house):
    navmesh, known = house.navmesh, KnownGround(house.navmesh.bounds, 1.0)
    here = navmesh.snap((5.5, 0, 4))
    look(house, known, here, [-math.pi / 2])
    assert plan_walk(navmesh, here, (7.5, 0, 4), known).refusal is None
    assert plan_walk(navmesh, here, (7.5, 2.7, 4), known).refusal == "unseen"
    assert plan_walk(navmesh, here, (7.5, 2.7, 4), None).refusal is None


def test_a_gallery_cannot_be_entered_until_its_stairs_are_seen(house):
    navmesh, known = house.navmesh, KnownGround(house.navmesh.bounds, 1.0)
    here, gallery = navmesh.snap((0.5, 0, 5.5)), navmesh.snap((7.5, 2.7, 5.5))
    look(house, known, here, [-math.pi * 0.7])
    assert known.reaches(gallery)
    assert plan_walk(navmesh, here, gallery, known).refusal == "unseen"


@pytest.mark.parametrize("way", [1, -1], ids=["up", "down"])
def test_stairs_that_are_seen_lead_to_the_other_storey(house, way):
    navmesh, known = house.navmesh, KnownGround(house.navmesh.bounds, 1.0)
    here, *stops = [navmesh.snap(each) for each in [(0.5, 0, 0.5), (3.4, 1.4, 0.5), (6, 2.7, 0.5)][::way]]
    for stop in stops:
        look(house, known, here, [-way * math.pi / 2])
        walk = plan_walk(navmesh, here, stop, known)
        assert walk.refusal is None
        known.walk(walk.route)
        here = stop


def test_on_one_storey_what_is_known_is_what_was_seen_in_plan(house):
    known, camera = KnownGround(house.navmesh.bounds, 0.5), Camera(width=64, height=48, tilt_degrees=-20)
    pose = Pose.facing((2, 0, 4), 0.7)
    depth = house.render(pose, camera).depth
    known.see(depth, pose, camera)
    seen = np.vstack([camera.unproject(pose, depth).reshape(-1, 3), pose.position])[:, ::2]
    for x, z in np.random.default_rng(0).uniform(0, 6, (200, 2)):
        if abs((gap := np.linalg.norm(seen - (x, z), axis=1).min()) - 0.5) > 0.04:
            assert known.reaches((x, 0, z)) == (gap < 0.5)
