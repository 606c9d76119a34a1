import shutil

import numpy as np
import pytest
import trimesh

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Pose
from express_eqa.world.locate import scene_files
from express_eqa.world.meshes.loading import load_scene
from express_eqa.world.meshes.orientation import METRES, ROTATIONS
from express_eqa.world.meshes.parts import area_vectors, part_bounds
from express_eqa.world.settings import SceneSettings
from express_eqa.world.simulator import Simulator
from tests.support.gltf import Gltf, png
from tests.support.scenes import box_mesh, flat_mesh, write_flat, z_up

FLAT_BOUNDS = [(-0.1, -0.1, -0.1), (8.1, 2.5, 4.1)]
SMALL = Camera(width=32, height=32)


def save(path, vertices, triangles, **material):
    gltf = Gltf()
    gltf.mesh(vertices, triangles, gltf.material(**material))
    return gltf.save(path)


def bounds(path, **options):
    return part_bounds(load_scene(scene_files(path), SceneSettings(**options)).solid)


def in_file(vertices, up, units="m"):
    return vertices @ np.array(ROTATIONS[up]) / METRES[units]


@pytest.mark.parametrize("up", ROTATIONS)
def test_each_turn_brings_its_axis_up_without_mirroring(up):
    axis = np.eye(3)["xyz".index(up[-1])] * (-1 if "-" in up else 1)
    assert (ROTATIONS[up] @ axis).tolist() == [0, 1, 0]
    assert np.linalg.det(ROTATIONS[up]) == 1


@pytest.mark.parametrize("suffix", ["obj", "ply"])
@pytest.mark.parametrize("up", "xyz")
@pytest.mark.parametrize("units", METRES)
def test_up_and_units_are_worked_out(tmp_path, caplog, suffix, up, units):
    vertices, triangles = flat_mesh()
    trimesh.Trimesh(in_file(vertices, up, units), triangles).export(tmp_path / f"flat.{suffix}")
    np.testing.assert_allclose(bounds(tmp_path), FLAT_BOUNDS, atol=1e-5)
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_a_tall_house_is_in_metres_by_the_height_of_its_storeys(tmp_path):
    vertices, triangles = flat_mesh()
    storeys = [trimesh.Trimesh(z_up(vertices + np.array([0, 2.7 * n, 0])), triangles) for n in range(3)]
    trimesh.util.concatenate(storeys).export(tmp_path / "tall.obj")
    np.testing.assert_allclose(bounds(tmp_path, up="z")[1], (8.1, 7.9, 4.1), atol=1e-5)


def test_an_upside_down_scan_is_turned_over(tmp_path):
    vertices, triangles = flat_mesh()
    bed, top = box_mesh((5, 0, 1), (7, 0.6, 3))
    scan = np.vstack([vertices, bed]), np.vstack([triangles, top[6:8] + len(vertices)])
    path = save(tmp_path / "scan.glb", in_file(scan[0], "-y"), scan[1])
    np.testing.assert_allclose(bounds(path), FLAT_BOUNDS, atol=1e-5)


@pytest.mark.parametrize(
    ("mesh", "advice"),
    [
        (box_mesh((0, 0, 0), (3, 3, 3)), "give --up"),
        (box_mesh((0, 0, 0), (40, 9, 30)), "give --units ft"),
        (box_mesh((0, 0, 0), (1, 0.2, 1)), "give --units m|cm"),
    ],
)
def test_in_doubt_it_follows_gltf_and_names_the_option(tmp_path, caplog, mesh, advice):
    np.testing.assert_allclose(bounds(save(tmp_path / "box.glb", *mesh))[1], mesh[0][-1])
    assert advice in caplog.text


def test_options_overrule_the_guess(tmp_path):
    path = save(tmp_path / "flat.glb", *flat_mesh())
    np.testing.assert_allclose(bounds(path, up="Z", units="cm")[1], (0.081, 0.041, 0.001), atol=1e-6)
    with pytest.raises(EqaError, match="Choose from: m, cm, mm, in, ft"):
        bounds(path, units="cubits")


@pytest.mark.parametrize("name", ["tower.basis.glb", "00007-tower/tower.glb"])
def test_a_habitat_scene_is_z_up_whatever_its_shape(tmp_path, name):
    path = save(tmp_path / name, *box_mesh((0, 0, 0), (9, 2.5, 20)))
    np.testing.assert_allclose(bounds(path), [(0, 0, -2.5), (9, 20, 0)])


def test_a_navmesh_built_with_y_up_overrules_habitats_rule(tmp_path):
    files = scene_files(tmp_path / write_flat(tmp_path))
    np.testing.assert_allclose(bounds(files.mesh), FLAT_BOUNDS, atol=1e-5)
    np.testing.assert_allclose(bounds(save(files.mesh, *flat_mesh())), FLAT_BOUNDS, atol=1e-5)


def test_outside_meshes_come_out_upright_unaided(outside_data, tmp_path):
    np.testing.assert_allclose(
        np.ptp(bounds(outside_data / "small-house" / "plain"), axis=0), (19, 3, 11.4), atol=0.4
    )
    two_storey = outside_data / "navmesh" / "two-storey.glb"
    shutil.copy(two_storey, tmp_path)
    for with_or_without_navmesh in (two_storey, tmp_path):
        np.testing.assert_allclose(bounds(with_or_without_navmesh)[1], (12.1, 5.6, 9.1), atol=1e-5)


def room_view(path):
    """From inside a box whose faces point outwards, unless the material is double-sided."""
    return Simulator.open(path, units="m").render(Pose.facing((3, 0, 3), 0.6), SMALL)


ROOM = box_mesh((0, 0, 0), (6, 2.5, 6))


def test_double_sided_materials_show_their_backs_except_in_habitat(tmp_path):
    assert room_view(save(tmp_path / "a.glb", *ROOM, doubleSided=True)).depth.all()
    seen_from_outside = Simulator.open(save(tmp_path / "b.glb", ROOM[0], ROOM[1][:, ::-1]))
    assert seen_from_outside.render(Pose((3, 0, 7)), SMALL).depth[16, 16] == pytest.approx(7)
    assert not room_view(save(tmp_path / "c.basis.glb", z_up(ROOM[0]), ROOM[1], doubleSided=True)).depth.any()


def test_a_double_sided_floor_can_be_walked_on_whichever_way_it_is_wound(tmp_path):
    vertices, triangles = ROOM
    path = save(
        tmp_path / "a.glb",
        vertices,
        np.vstack([triangles[:6], triangles[6:8, ::-1], triangles[8:]]),
        doubleSided=True,
    )
    solid = load_scene(scene_files(path), SceneSettings(rules="habitat")).solid
    corners = np.vstack([part.vertices[part.triangles] for part in solid])
    assert set(corners[area_vectors(corners)[:, 1] > 0][..., 1].ravel()) == {0}


def test_a_model_with_no_light_gets_a_shade_for_each_surface(tmp_path):
    def shades(name, **material):
        return np.unique(room_view(save(tmp_path / name, *ROOM, doubleSided=True, **material)).rgb)

    assert shades("unlit.glb").tolist() == [255]
    floor_ceiling_and_two_walls = shades("lit.glb", extensions={})
    assert len(floor_ceiling_and_two_walls) == 4
    assert np.diff(floor_ceiling_and_two_walls).min() > 8


def test_a_habitat_scene_with_no_paint_at_all_is_shaded(tmp_path):
    path = save(tmp_path / "bare.basis.glb", z_up(ROOM[0]), ROOM[1][:, ::-1], extensions={})
    assert len(np.unique(room_view(path).rgb)) == 4


def test_a_scan_is_not_shaded_twice(tmp_path):
    vertices, triangles = trimesh.remesh.subdivide_to_size(ROOM[0], ROOM[1][:, ::-1], 0.2)
    gltf = Gltf()
    material = gltf.material(image=png([[(90, 90, 90)]]), extensions={})
    gltf.mesh(vertices, triangles, material, uvs=vertices[:, :2])
    assert np.unique(room_view(gltf.save(tmp_path / "scan.glb")).rgb).tolist() == [90]


@pytest.mark.parametrize("material", [{}, {"extensions": {}}], ids=["unlit", "lit"])
def test_vertex_colours_in_gltf_are_linear_light_except_in_habitat(tmp_path, material):
    def brightness(name, vertices):
        gltf = Gltf()
        greys = np.linspace(0.2, 0.2001, 24).reshape(8, 3)
        gltf.mesh(vertices, ROOM[1][:, ::-1], gltf.material(**material), colours=greys)
        return room_view(gltf.save(tmp_path / name)).rgb.mean()

    assert brightness("scan.glb", ROOM[0]) == pytest.approx(124, abs=1.5)  # sRGB's value for 0.2
    assert brightness("scan.basis.glb", z_up(ROOM[0])) == 51


@pytest.mark.parametrize("opacity", [0.2, 0.5, 0.7])
def test_glass_is_seen_through_but_solid(tmp_path, opacity):
    gltf = Gltf()
    gltf.mesh(ROOM[0], ROOM[1][:, ::-1])
    gltf.mesh(*box_mesh((0, 0, 2), (6, 2.5, 2.01)), gltf.material((1, 1, 1, opacity), alphaMode="BLEND"))
    path = gltf.save(tmp_path / "a.glb")
    assert Simulator.open(path).render(Pose((3, 0, 3)), SMALL).depth[16, 16] == pytest.approx(3)
    assert sum(len(part.triangles) for part in load_scene(scene_files(path)).solid) == 24
