import json
import math

import numpy as np
import pytest
import trimesh
from scipy import ndimage

from express_eqa.base.errors import EqaError
from express_eqa.world import built as cache
from express_eqa.world.navmesh import file
from express_eqa.world.navmesh.build import build_navmesh
from express_eqa.world.navmesh.ground import find_ground
from express_eqa.world.navmesh.heightfield import rasterise, to_cells
from tests.support.navmeshes import FLOAT, UPSTAIRS, cluttered, floor_with, saved_bytes, terrain, two_storeys

WEST, EAST = (1, FLOAT, 3), (7, FLOAT, 3)


def doorway(width, height):
    jamb = (6 - width) / 2
    return ((4, 0, 0), (4.1, 3, jamb)), ((4, 0, 6 - jamb), (4.1, 3, 6)), ((4, height, 0), (4.1, 3, 6))


def test_a_bare_floor_floats_one_cell_up_and_keeps_clear_of_its_edges():
    navmesh = build_navmesh(*floor_with())
    assert np.allclose(navmesh.bounds, [(0, -0.2, 0), (8, 0, 6)])
    assert navmesh.snap((4, 0, 3)) == pytest.approx((4, FLOAT, 3))
    assert navmesh.snap((-1, 0, -1)) == pytest.approx((0.15, FLOAT, 0.15))
    assert navmesh.distance(WEST, EAST) == pytest.approx(6)


@pytest.mark.parametrize(
    ("boxes", "passable"),
    [
        pytest.param(doorway(0.4, 2), True, id="narrow door"),
        pytest.param(doorway(0.2, 2), False, id="slit"),
        pytest.param(doorway(1, 1.85), True, id="low door"),
        pytest.param(doorway(1, 1.4), False, id="hatch"),
        pytest.param([((3, 0, 0), (5, 0.3, 6))], True, id="step"),
        pytest.param([((3, 0, 0), (5, 0.45, 6))], False, id="bench"),
        pytest.param([((4, 0, 0), (4, 2, 6))], False, id="wall with no thickness"),
    ],
)
def test_what_the_agent_can_pass(boxes, passable):
    distance = build_navmesh(*floor_with(*boxes)).distance(WEST, EAST)
    assert distance == (pytest.approx(6, abs=0.05) if passable else math.inf)


def test_the_way_round_a_wall_keeps_the_agents_radius():
    navmesh = build_navmesh(*floor_with(((4, 0, 0), (4.08, 2, 5))))
    assert navmesh.distance(WEST, EAST) == pytest.approx(2 * math.hypot(2.85, 2.15) + 0.3, abs=0.1)


def test_slopes_are_walkable_up_to_45_degrees():
    along_z = np.arange(5.0)[:, None].repeat(5, axis=1)
    gentle = build_navmesh(*terrain(along_z * math.tan(math.radians(40)), 1))
    assert gentle.area(gentle.largest_island) == pytest.approx(3.75**2, rel=0.05)
    with pytest.raises(EqaError, match="no square metre"):
        build_navmesh(*terrain(along_z * math.tan(math.radians(50)), 1))


def test_stairs_join_stacked_floors():
    navmesh = build_navmesh(*two_storeys())
    below, above = navmesh.snap((7, 0, 3)), navmesh.snap((7, UPSTAIRS, 3))
    assert 0 < below[1] <= 0.2001 and 0 < above[1] - UPSTAIRS <= 0.2001
    assert 15 < navmesh.distance(below, above) < 18
    for stair in range(1, 15):
        height = 0.18 * (stair + 1)
        assert -1e-3 < navmesh.snap((1.375 + 0.25 * stair, height, 0.6))[1] - height < 0.201


def test_a_table_top_is_an_island_only_if_it_is_large():
    navmesh = build_navmesh(*floor_with(((1, 0.7, 1), (3, 0.75, 3)), ((5, 0.7, 1), (6, 0.75, 2))))
    assert navmesh.island((2, 0.8, 2)) != navmesh.island((5.5, 0.8, 1.5)) == navmesh.largest_island
    assert not navmesh.is_navigable((5.5, FLOAT, 1.5))


def test_a_scanned_floor_at_the_top_of_a_voxel_stays_in_one_piece(tmp_path):
    heights = np.random.default_rng(0).normal(0.193, 0.005, (200, 200))
    heights[0, 0] = 0
    navmesh = build_navmesh(*terrain(heights, 0.03))
    assert navmesh.area(navmesh.largest_island) == pytest.approx(5.7**2, rel=0.02)
    assert len(file.decode(saved_bytes(navmesh, tmp_path), "scan")[0].polygons) < 300


def rough(seed):
    rng = np.random.default_rng(seed)
    hills = ndimage.gaussian_filter(rng.normal(size=(60, 60)), 4)
    return terrain(0.15 * hills / hills.std() + rng.normal(0, 0.015, hills.shape), 0.1)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("scene", [cluttered, rough])
def test_polygons_keep_the_cells_islands_and_meet_edge_to_edge(scene, seed, tmp_path):
    vertices, triangles = scene(seed)
    ground = find_ground(rasterise(to_cells(vertices, vertices.min(axis=0)), triangles))
    navmesh = build_navmesh(vertices, triangles)
    areas = np.sort(np.bincount(ground.islands())) * 0.05**2
    assert sorted(map(navmesh.area, range(len(areas)))) == pytest.approx(areas, rel=0.05, abs=0.25)
    assert navmesh.area() == pytest.approx(areas.sum(), rel=0.05)
    (tile,) = file.decode(saved_bytes(navmesh, tmp_path), "built")
    crossings = {
        (number, int(each["neighbours"][k]), each["corners"][k], each["corners"][(k + 1) % each["count"]])
        for number, each in enumerate(tile.polygons, start=1)
        for k in np.flatnonzero(each["neighbours"])
    }
    assert crossings == {(other, number, end, start) for number, other, start, end in crossings}


def test_the_order_of_triangles_and_unused_vertices_change_nothing(tmp_path):
    vertices, triangles = cluttered(2)
    shuffled = np.random.default_rng(0).permutation(triangles) + 1
    same = build_navmesh(np.vstack([(1e9, math.nan, 0), vertices]), shuffled)
    assert saved_bytes(same, tmp_path) == saved_bytes(build_navmesh(vertices, triangles), tmp_path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda v, t: (v * 1000, t), "measures 8000 by 6000 m.*Check its units"),
        (lambda v, t: (v * 1e300, t), "Check its units"),
        (lambda v, t: (v / 100, t), "check its up axis and units"),
        (lambda v, t: (v + 1e5, t), "from the origin"),
        (lambda v, t: (v * (1, math.nan, 1), t), "not a finite number"),
        (lambda v, t: (v, t[:0]), "no triangles"),
        (lambda v, t: (v, t + 1), "names a vertex"),
        (lambda v, t: (v * 10, t.repeat(500, axis=0)), "same ground too many times"),
    ],
)
def test_hopeless_meshes_are_refused(change, cause):
    with pytest.raises(EqaError, match=cause):
        build_navmesh(*change(*floor_with()))


def test_the_cache_builds_once_for_each_mesh_and_survives_damage(tmp_path, monkeypatch):
    builds = []
    monkeypatch.setenv("EQA_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "build_navmesh", lambda *mesh: builds.append(mesh) or build_navmesh(*mesh))
    area = cache.cached_navmesh(*floor_with()).area()
    assert (cache.cached_navmesh(*floor_with()).area(), len(builds)) == (area, 1)

    (stored,) = tmp_path.rglob("*.navmesh")
    stored.write_bytes(stored.read_bytes()[:200])
    assert [cache.cached_navmesh(*floor_with()).area() for _ in range(2)] == [area, area]
    assert len(builds) == 2
    assert cache.cached_navmesh(*floor_with(size=(4, 6))).area() < area

    monkeypatch.setenv("EQA_CACHE", str(stored))
    assert cache.cached_navmesh(*floor_with()).area() == area


@pytest.mark.parametrize(
    ("scene", "z_up", "reference"),
    [
        ("small-house/plain/SmallHouse.glb", True, "SmallHouse"),
        ("navmesh/two-storey.glb", False, "two-storey"),
    ],
)
def test_distances_are_close_to_those_on_recasts_navmesh(outside_data, scene, z_up, reference):
    mesh = trimesh.load_mesh(outside_data / scene, process=False, skip_materials=True)
    navmesh = build_navmesh(mesh.vertices[:, [0, 2, 1]] * (1, 1, -1) if z_up else mesh.vertices, mesh.faces)
    recorded = json.loads((outside_data / "navmesh" / "detour-geodesics.json").read_text())
    (pairs,) = (pairs for name, pairs in recorded.items() if reference in name)
    ours = np.array([navmesh.distance(pair["start"], pair["end"]) for pair in pairs])
    theirs = np.array([pair["distance"] for pair in pairs], dtype=float)
    reachable = np.isfinite(theirs)
    assert np.mean(np.isfinite(ours) == reachable) >= 0.95
    assert np.mean(np.abs(ours[reachable] / theirs[reachable] - 1) <= 0.05) >= 0.9
