import math

import numpy as np
import pytest

from express_eqa.base.geometry import Pose
from express_eqa.houses.annotating import annotate
from express_eqa.houses.arranging.arrange import arrange
from express_eqa.houses.design import FurnishedRoom
from express_eqa.houses.finishes import choose_finish
from express_eqa.houses.modelling.mesh import join
from express_eqa.houses.plan.floor_plan import STOREY
from express_eqa.houses.plan.storeys import draft_two_storeys
from express_eqa.houses.shell import build_shell
from express_eqa.world.follower import follow
from express_eqa.world.navmesh.build import build_navmesh

PLANS = [draft_two_storeys(np.random.default_rng(seed)) for seed in range(20)]


def stairwell(plan):
    (stairs,) = [room for room in plan if room.label == "staircase"]
    return stairs


def test_every_room_is_reached_and_only_the_stairs_join_the_storeys():
    for plan in PLANS:
        links = [(room, plan[door.leads_to]) for room in plan for door in room.openings_of("doorway")]
        reached = {0}
        for _ in plan:
            reached |= {other.id for room, other in links if room.id in reached}
        assert reached == set(range(len(plan)))
        across = [
            {room.label, other.label} for room, other in links if room.floor_height != other.floor_height
        ]
        assert across == [{"staircase", "hallway"}] * 2


def test_upper_rooms_stand_on_lower_ones_and_have_no_outer_door():
    for plan in PLANS:
        below = [room.rect for room in plan if not room.floor_height and room.label != "staircase"]
        upper = [room for room in plan if room.floor_height]
        assert {"bedroom", "bathroom"} <= {room.label for room in upper}
        assert all(room.rect in below for room in upper)
        assert {opening.kind for room in upper for opening in room.openings} == {"doorway", "window"}


def test_both_kinds_of_stairs_come_up():
    assert {round(min(stairwell(plan).rect.width, stairwell(plan).rect.depth)) for plan in PLANS} == {1, 2}


@pytest.mark.parametrize("seed", range(8))
def test_habitats_agent_walks_up_the_stairs_and_down(seed):
    plan, rng = PLANS[seed], np.random.default_rng(seed)
    rooms = [
        FurnishedRoom(
            room, choose_finish(room.label, rng), arrange(room, rng) if room is stairwell(plan) else []
        )
        for room in plan
        if room.label in ("staircase", "hallway")
    ]
    meshes = [part.mesh.moved(y=room.plan.floor_height) for room in rooms for part in build_shell(room)]
    meshes += [each.mesh(part.mesh) for room in rooms for each in room.contents for part in each.piece.parts]
    whole = join(meshes)
    navmesh = build_navmesh(whole.vertices, whole.triangles)
    foot, head = next(room.doorways for room in annotate(rooms).rooms if room.label == "staircase")
    assert (foot[1], head[1]) == (0, STOREY)
    for start, goal in ((foot, head), (head, foot)):
        *_, (_, arrived) = follow(navmesh, Pose(navmesh.snap(start)), goal)
        assert math.dist(arrived.position, goal) < 0.3
