import json
import math

import numpy as np
import pytest
import shapely
import trimesh
from scipy import ndimage

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Pose
from express_eqa.env.rules import EpisodeRules
from express_eqa.world.follower import follow
from express_eqa.world.home.build import build_home, home_rules
from express_eqa.world.settings import SceneSettings
from express_eqa.world.simulator import Simulator
from express_eqa.world.starting import indoor_start, reach_from, reach_warning
from tests.support.homes import box, moved, partition, room, save_glb, staircase, walls, whole
from tests.support.navmeshes import terrain
from tests.support.scenes import box_mesh

WEST, EAST = (0.6, 0, 2.4), (7.4, 0, 2.4)


def navmesh_of(pieces, **settings):
    return build_home(*whole(pieces), home_rules(SceneSettings(**settings))).navmesh


def joins(navmesh, start, end):
    on_it = all(math.dist(navmesh.snap(point) or (99, 99, 99), point) < 0.1 for point in (start, end))
    return on_it and navmesh.distance(start, end) < math.inf


def opened(tmp_path, pieces):
    return Simulator.open(save_glb(tmp_path / "home.glb", pieces))


def starts(simulator, count=5):
    return np.array([indoor_start(simulator, np.random.default_rng(seed)).position for seed in range(count)])


@pytest.mark.parametrize("kind", ["straight", "open", "turning", "spiral"])
@pytest.mark.parametrize("riser", [0.15, 0.218, 0.23])
def test_stairs_are_climbed_at_any_heading_and_height(kind, riser):
    rng = np.random.default_rng(round(1000 * riser))
    pieces, top = staircase(kind, riser, going=rng.uniform(0.22, 0.27))
    ends = ("", np.array([(1, 0, 4), (7, top, 4)]), None)
    *pieces, (_, (below, above), _) = moved(
        [*pieces, ends], (0, rng.uniform(0, 360), 0), rng.uniform(-3, 3, 3)
    )
    navmesh = navmesh_of(pieces)
    assert joins(navmesh, below, above)
    assert math.dist(follow(navmesh, Pose(navmesh.snap(below)), above)[-1][1].position, above) < 0.2


@pytest.mark.parametrize("riser", [0.16, 0.22])
@pytest.mark.parametrize("rounding", [0.015, 0.04])
def test_scanned_stairs_with_rounded_edges_are_climbed(riser, rounding):
    along = np.arange(200) * 0.025
    profile = ndimage.gaussian_filter1d(riser * np.clip((along - 1.5) // 0.24, 0, 8), rounding / 0.025)
    heights = profile + np.random.default_rng(0).normal(0, 0.004, (200, 200))
    navmesh = navmesh_of([("", *terrain(heights, 0.025))])
    assert joins(navmesh, (0.7, 0, 2.5), (4.4, 8 * riser, 2.5))


@pytest.mark.parametrize(
    ("obstacle", "settings"),
    [
        ([box((3, 0, 0), (8, 0.2, 5))], {"agent_climb": 0.1}),
        (partition(), {"agent_radius": 0.45}),
        (partition(), {"agent_height": 2.1}),
    ],
)
def test_a_robots_size_decides_where_it_goes(obstacle, settings):
    east = (7, 0.2 * ("agent_climb" in settings), 2.4)
    assert joins(navmesh_of(room() + obstacle), (1, 0, 2.4), east)
    assert not joins(navmesh_of(room() + obstacle, **settings), (1, 0, 2.4), east)


def test_a_low_robot_goes_under_a_table():
    table = [*room(), box((3, 0.7, 0), (4, 0.75, 5))]
    assert not joins(navmesh_of(table), WEST, EAST)
    assert joins(navmesh_of(table, agent_height=0.3), WEST, EAST)


@pytest.mark.parametrize(
    "furniture",
    [
        pytest.param([box((3, 0, 1), (5.2, 0.22, 3)), box((3.15, 0.22, 1.15), (5.05, 0.44, 2.85))], id="bed"),
        pytest.param([box((0, 0, 0), (2, 0.2, 1.8))], id="mattress in a corner"),
        pytest.param([box((3, 0, 0), (5.4, 0.2, 1.6)), box((3, 0, 0), (5.4, 0.42, 1))], id="sofa and stool"),
        pytest.param([box((3, 0, 1), (6, 0.03, 4)), box((2.5, 0, 2), (3.7, 0.24, 3))], id="table on a rug"),
    ],
)
def test_furniture_is_not_floor(furniture):
    navmesh = navmesh_of(room() + furniture)
    assert navmesh.triangles(navmesh.island(EAST))[..., 1].max() < 0.06


@pytest.mark.parametrize(
    ("pieces", "height"),
    [
        pytest.param([box((5, 0, 0), (8, 0.18, 5))], 0.18, id="dais"),
        pytest.param([box((3.9, 0, 0), (4.1, 0.15, 5))], 0, id="sill"),
        pytest.param([box((5 + n / 4, 0, 0), (8, 0.2 * n, 5)) for n in (1, 2, 3)], 0.6, id="split level"),
        pytest.param(
            [*partition(6.5), box((6.5, 0, 0), (8, 0.17, 5)), box((6.5, 0, 0), (8, 2.5, 1.6))],
            0.17,
            id="raised room",
        ),
    ],
)
def test_raised_floors_are_floor(pieces, height):
    assert joins(navmesh_of(room() + pieces), WEST, (7.4, height, 2.4))


@pytest.mark.parametrize(("gap", "crossed"), [(0.12, True), (0.5, True), (1.0, False)])
def test_a_small_hole_in_a_floor_is_stepped_over(gap, crossed):
    floors = [box((0, -0.1, 0), (4, 0, 5)), box((4 + gap, -0.1, 0), (8, 0, 5))]
    assert joins(navmesh_of(floors + walls(8, 5)), WEST, EAST) == crossed


LAWN = box((-12, -0.2, -12), (20, -0.01, 17))
PITCHED = ("roof", np.array([(x, 2.6 + 3 * (z == 2.5), z) for x in (-1, 9) for z in (-1, 2.5, 6)]),
           np.array([(0, 1, 4), (0, 4, 3), (1, 2, 5), (1, 5, 4), (0, 2, 1), (3, 4, 5)]))  # fmt: skip


@pytest.mark.parametrize(
    "pieces",
    [
        pytest.param([*room(), LAWN], id="flat roof and lawn"),
        pytest.param([*room(ceiling=False), LAWN], id="no ceiling"),
        pytest.param([*room()[:-1], LAWN], id="open to the garden"),
        pytest.param([*room(), PITCHED, box((1, 0, 0), (7, 0.9, 1.5))], id="empty loft"),
        pytest.param(
            [*room(), box((-3, -0.2, -3), (11, -0.01, 8)), *moved(walls(14, 11, 0, 1.9), by=(-3, 0, -3))],
            id="walled garden",
        ),
        pytest.param([("", *box_mesh((0, 0, 0), (8, 2.5, 5)))], id="faces outward"),
    ],
)
def test_the_start_is_indoors_on_the_floor(tmp_path, pieces):
    simulator = opened(tmp_path, pieces)
    assert (np.abs(starts(simulator) - (4, 0, 2.5)) < (4, 0.05, 2.5)).all()
    assert simulator.render(Pose(starts(simulator, 1)[0]), Camera(width=16, height=16)).depth[8:].all()


def test_in_a_cramped_room_the_start_is_not_on_the_bed(tmp_path):
    simulator = Simulator.open(
        save_glb(tmp_path / "a.glb", [*room(3.1, 2), box((0, 0, 0), (2.35, 0.5, 2))]), up="y"
    )
    assert starts(simulator)[:, 1] == pytest.approx(0, abs=0.02)


def test_a_small_landing_at_the_top_of_a_flight_is_floor():
    flight = [box((5.5 + n / 4, 0, 2), (8, 0.2 * n, 3)) for n in range(1, 6)]
    assert joins(navmesh_of(room(height=3) + flight), WEST, (7.4, 1, 2.4))


def test_a_garden_can_be_reached_but_is_not_indoors(tmp_path):
    simulator = opened(tmp_path, [*room(4, 5)[:-1], *partition(), box((0, -0.1, 0), (9, 0, 5))])
    assert joins(simulator.navmesh, WEST, EAST)
    assert (simulator.is_indoors(WEST), simulator.is_indoors(EAST)) == (True, False)


def test_the_start_is_in_the_larger_part_and_the_rest_is_reported(tmp_path):
    simulator = opened(tmp_path, [*room(), box((3, 0, 0), (3.1, 2.5, 5)), box((5, 0, 1), (7, 0.6, 3))])
    start = starts(simulator, 1)[0]
    reach = reach_from(simulator, start)
    assert start[0] > 3.1
    assert reach.others == (simulator.navmesh.island(WEST),)
    assert "cannot be reached" in reach_warning(simulator, start)
    assert reach_warning(opened(tmp_path, room()), start) is None


def test_storeys_leave_out_landings_and_roofs(tmp_path):
    pieces, top = staircase("turning", 0.18)
    simulator = opened(tmp_path, pieces)
    assert simulator.storeys == pytest.approx((0, top), abs=0.02)
    assert [simulator.storey_of((0, y, 0)) for y in (-1, 1, 2, 9)] == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("kind", "far"),
    [
        ("speck", (14, 1, 9)),
        ("speck", (-1e7, 3e6, 0)),
        ("spike", (9, 40, 3)),
        ("spike", (14, 1, 9)),
        ("flung corner", (14, 1, 9)),
        ("flung corner", (300, -5, 200)),
    ],
)
def test_stray_geometry_changes_neither_the_budget_nor_the_start(tmp_path, kind, far):
    pieces = [(name, *trimesh.remesh.subdivide_to_size(*mesh, 2)) for name, *mesh in room() + partition()]
    clean = opened(tmp_path, pieces)
    if kind == "flung corner":
        pieces[1][1][pieces[1][1][:, 1].argmax()] = far
    else:
        near = np.add(far, [(0.2, 0, 0), (0, 0, 0.2)]) if kind == "speck" else [(8, 2.4, 5), (8, 2.5, 4.9)]
        pieces.append(("", np.vstack([far, near]), np.array([(0, 1, 2)])))
    stray = opened(tmp_path, pieces)
    assert EpisodeRules().budget(stray.navmesh.bounds) == EpisodeRules().budget(clean.navmesh.bounds) == 19
    assert stray.storeys == clean.storeys
    assert joins(stray.navmesh, starts(stray, 1)[0], WEST)


def test_a_mesh_with_no_room_to_stand_gets_one_message(tmp_path):
    simulator = Simulator.open(save_glb(tmp_path / "shed.glb", room(0.6, 0.6)), up="y")
    with pytest.raises(EqaError, match=r"shed\.glb.*--up y --units m.*no square metre.*--up, --units"):
        _ = simulator.navmesh


def test_every_room_of_a_drawn_home_is_reached_from_indoors(outside_data):
    simulator = Simulator.open(outside_data / "homes/attic-house")
    rooms = json.loads((outside_data / "homes/attic-house/rooms.json").read_text())
    points = starts(simulator, 20)
    reached = simulator.navmesh.triangles(simulator.navmesh.island(points[0])).mean(axis=1)

    def inside(room, points):
        outline = shapely.Polygon(room["outline"]).buffer(0)
        return shapely.contains_xy(outline, points[:, ::2]) & (np.abs(points[:, 1] - room["floor"]) < 0.05)

    assert all(inside(each, reached).any() for each in rooms)
    assert np.any([inside(each, points) for each in rooms], axis=0).all()
