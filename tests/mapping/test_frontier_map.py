import math

import pytest

from express_eqa import Pose
from express_eqa.mapping import FrontierMap
from tests.support.box_world import TWO_ROOMS, observe


def test_following_the_nearest_frontier_explores_both_rooms():
    known, pose = FrontierMap(), Pose((0, 0.1, 0))
    for _ in range(40):
        known.add(observe(TWO_ROOMS, pose))
        if not (frontiers := known.frontiers()):
            break
        assert [each.distance for each in frontiers] == sorted(each.distance for each in frontiers)
        nearest = frontiers[0]
        assert nearest.distance >= math.dist(pose.position, nearest.viewpoint.position) - 0.3
        pose = nearest.viewpoint
    plan = known.plan
    assert plan.grid.sample(plan.explored & plan.free, [(-2, 2), (2, -2), (7, -2), (7, 2)]).all()
    assert set(known.layers(mine=plan.island).layers) == {"free", "explored", "mine"}


def test_an_empty_map_says_what_it_lacks():
    with pytest.raises(ValueError, match="add an observation"):
        FrontierMap().frontiers()
