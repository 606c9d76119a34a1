import numpy as np
import pytest

from express_eqa.env.motion import plan_walk, stands_on
from express_eqa.world.navmesh.build import build_navmesh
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
