import numpy as np
import pytest
from scipy.spatial import KDTree

from express_eqa.houses.design import design_house
from express_eqa.houses.lighting.baking import bake_room
from express_eqa.houses.modelling.mesh import join
from express_eqa.houses.modelling.textures import texture
from express_eqa.houses.scanning import scan
from express_eqa.houses.scanning.fields import Noise, neighbourhood
from express_eqa.houses.scanning.surface import Surface
from express_eqa.houses.scanning.textures import scanned_texture
from express_eqa.world.navmesh.build import build_navmesh


@pytest.fixture(scope="module")
def bathroom():
    return next(room for room in design_house(34) if room.plan.label == "bathroom")


@pytest.fixture(scope="module")
def lit(bathroom):
    return bake_room(bathroom)


def scanned(room, lit):
    """With the mirror missing for certain."""
    whole = join(each.mesh for each in lit)
    navmesh = build_navmesh(whole.vertices, whole.triangles)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(scan._PANES_MISSING, "reflection", 1.0)
        return Surface.of(scan.scan_house([room.plan], [lit], navmesh, seed=0))


@pytest.fixture(scope="module")
def surface(bathroom, lit):
    return scanned(bathroom, lit)


def area(surface, family=None):
    areas = np.linalg.norm(surface.area_vectors, axis=1)
    return (
        areas[np.isin(surface.triangle_parts, surface.parts_showing(family))].sum() if family else areas.sum()
    )


def test_hidden_surfaces_are_lost_and_the_rest_mostly_stays(surface, lit):
    assert 0.5 < area(surface) / area(Surface.of(lit)) < 0.85


def test_a_missing_mirror_leaves_a_hole_in_the_wall_too(bathroom, surface, lit):
    assert area(surface, "reflection") < 0.4 * area(Surface.of(lit), "reflection")
    glass = next(each.mesh for each in lit if each.texture == "reflection-0")
    middle = glass.vertices.mean(axis=0)
    before, after = (
        len(KDTree(each.centres).query_ball_point(middle, 0.2))
        for each in (Surface.of(lit).divided(0.12), surface)
    )
    assert after < before / 4


def test_the_floor_is_uneven_by_centimetres(surface):
    floor = np.isin(surface.part, surface.parts_showing("tile") + surface.parts_showing("checker"))
    heights = surface.mesh.vertices[floor, 1]
    assert 0.005 < heights.std() < 0.02
    assert np.abs(heights).max() < 0.06


def test_a_seed_repeats_its_scan(bathroom, lit, surface):
    again = scanned(bathroom, lit)
    assert np.array_equal(surface.mesh.vertices, again.mesh.vertices)
    assert np.array_equal(surface.colours, again.colours)


def test_a_lone_wall_is_its_own_neighbourhood(bathroom, lit):
    ceiling = Surface.of([each for each in lit if np.all(each.mesh.vertices[:, 1] == bathroom.plan.ceiling)])
    points = ceiling.centres.mean(axis=0) + np.random.default_rng(0).uniform(-0.8, 0.8, (200, 3)) * (1, 0, 1)
    near = neighbourhood(ceiling, points, np.random.default_rng(0))
    assert near.amount.mean() == pytest.approx(1, abs=0.15)
    assert np.abs(near.middle - points).mean() < 0.01


def test_noise_has_the_deviation_that_the_defects_are_set_by():
    rng = np.random.default_rng(0)
    assert Noise(rng)(rng.uniform(-20, 20, (20_000, 3)), 0.5).std() == pytest.approx(1, abs=0.05)


def test_textures_lose_detail_and_keep_their_colour():
    clean, blurred = texture("spines-0").astype(float), scanned_texture("spines-0").astype(float)
    assert np.mean(np.diff(blurred, axis=1) ** 2) < 0.5 * np.mean(np.diff(clean, axis=1) ** 2)
    assert blurred.mean(axis=(0, 1)) == pytest.approx(clean.mean(axis=(0, 1)), abs=3)
