import math

import numpy as np
import pytest

from express_eqa.base.errors import EqaError
from express_eqa.world.home.names import is_named_door
from express_eqa.world.locate import scene_files
from express_eqa.world.meshes.loading import load_scene
from express_eqa.world.meshes.orientation import ROTATIONS
from express_eqa.world.meshes.parts import Part, part_bounds
from express_eqa.world.settings import SceneSettings
from express_eqa.world.simulator import Simulator
from tests.support.homes import box, leaf, moved, partition, room, save_glb, save_obj, scanned_room, whole

TWO_ROOMS = room() + partition()


def load(path, **settings):
    return load_scene(scene_files(path), SceneSettings(**settings))


def names(scene):
    return {part.names[0] for part in scene.solid}


def passable(path, **settings):
    navmesh = Simulator.open(path, settings=SceneSettings(**settings)).navmesh
    return navmesh.distance((1, 0, 2.4), (7, 0, 2.4)) < math.inf


@pytest.mark.parametrize("up", ROTATIONS)
@pytest.mark.parametrize("seed", range(2))
def test_each_up_axis_of_a_small_room_with_no_ceiling(tmp_path, up, seed):
    rng = np.random.default_rng([seed, list(ROTATIONS).index(up)])
    ((_, vertices, triangles),) = moved(scanned_room(rng), (0, seed * rng.uniform(0, 90), 0))
    found = load(save_glb(tmp_path / "room.glb", [("", vertices @ ROTATIONS[up], triangles)])).reading
    assert (found.up, found.units, found.tilt_degrees) == (up, "m", 0)


@pytest.mark.parametrize("tilt", [2, 8, 16, 25])
@pytest.mark.parametrize("up", "yz")
def test_a_tilted_scan_is_levelled(tmp_path, tilt, up):
    rng = np.random.default_rng(tilt)
    pieces = moved(scanned_room(rng, (5, 2.5, 4), ceiling=tilt % 16 == 0, noise=0.006), (0, 17 * tilt, 0))
    heading = rng.uniform(0, math.tau)
    ((_, vertices, triangles),) = moved(pieces, tilt * np.array([math.cos(heading), 0, math.sin(heading)]))
    path = save_glb(tmp_path / "room.glb", [("", vertices @ ROTATIONS[up], triangles)])
    scene = load(path)
    assert scene.reading.up == up
    assert scene.reading.tilt_degrees == pytest.approx(tilt, abs=0.3)
    assert np.abs(scene.solid[0].vertices[:, 1] - pieces[0][1][:, 1]).max() < 0.03
    assert load(path, level=False).reading.tilt_degrees == 0


def test_a_pitched_roof_is_no_tilt(tmp_path):
    roof = moved([box((-1, 0, -1), (9, 0.1, 8))], (-20, 0, 0), (0, 3, 0))
    assert load(save_glb(tmp_path / "shed.glb", room(ceiling=False) + roof)).reading.tilt_degrees == 0


def test_a_wide_lawn_does_not_hide_the_height_of_the_storeys(tmp_path):
    storeys = [piece for n in range(3) for piece in moved(room(), by=(0, 2.7 * n, 0))]
    found = load(save_obj(tmp_path / "a.obj", [*storeys, box((-30, -0.2, -30), (30, -0.1, 30))])).reading
    assert (found.up, found.units) == ("y", "cm")


DOORS = "Door.001 frontDoor maindoor Porte_1 Haustür TUER-2 puerta Porta binnendeur Dörr drzwi Dveře ajtó "
DOORS += "Дверь 门 ドア sweethome3d_opening_on_hinge_1"
NOT_DOORS = (
    "outdoor_lamp IndoorPlant wall_with_door Texture furniture portrait Struktur support sweethome3d_hinge"
)


@pytest.mark.parametrize("name", [*DOORS.split(), *NOT_DOORS.split()])
def test_the_names_of_doors(name):
    part = Part(np.zeros((0, 3)), np.zeros((0, 3), int), names=(name,))
    assert is_named_door(part) == (name in DOORS.split())


@pytest.mark.parametrize(("save", "suffix"), [(save_glb, "glb"), (save_obj, "obj")])
def test_a_named_door_is_passed_unless_doors_are_shut(tmp_path, save, suffix):
    path = save(tmp_path / f"a.{suffix}", [*TWO_ROOMS, leaf("Tür")])
    assert passable(path)
    assert not passable(path, doors="shut")


def test_a_part_is_left_out_by_name(tmp_path, caplog):
    path = save_obj(tmp_path / "a.obj", [*TWO_ROOMS, leaf("Panel")])
    assert not passable(path)
    assert passable(path, leave_out="pan*, sofa")
    assert "No part of a.obj is named like 'sofa'" in caplog.text
    with pytest.raises(EqaError, match="nothing is left of it"):
        load(path, leave_out=["*"])


@pytest.mark.parametrize("yaw", [0, 37])
def test_a_door_goes_with_its_fittings_and_other_doors_stay(tmp_path, yaw):
    frame = [box((3.94, 0, z), (4.06, 2.05, z + 0.03)) for z in (1.98, 2.79)] + [
        box((3.94, 2.03, 2), (4.06, 2.08, 2.8))
    ]
    stay = [
        ("door_frame", *whole(frame)),
        box((0.6, 0.05, 0.5), (0.62, 2.1, 1.1), "wardrobe door"),
        *(box((0, 0, z), (0.62, 2.1, z + 0.02), "side") for z in (0.48, 1.1)),
        box((6, 0.1, 0.6), (6.6, 0.8, 0.62), "oven door"),
        box((4.05, 0, 3.5), (4.85, 2.05, 3.54), "open door"),
    ]
    go = [leaf("door"), box((3.92, 1, 2.06), (4.08, 1.03, 2.18), "Cylinder")]
    scene = load(save_glb(tmp_path / "a.glb", moved(TWO_ROOMS + stay + go, (0, yaw, 0))))
    assert names(scene) == {piece[0] for piece in TWO_ROOMS + stay}
    assert scene.reading.doors_opened == 1


def test_one_part_may_hold_every_door(tmp_path):
    doors = ("Doors", *whole([leaf("", 2), leaf("", 4)]))
    assert load(save_glb(tmp_path / "a.glb", [*TWO_ROOMS, *partition(2), doors])).reading.doors_opened == 2


def test_a_door_to_nowhere_stays_shut(tmp_path):
    scene = load(save_glb(tmp_path / "a.glb", [*room(4, 5)[:-1], *partition(), leaf("door")]))
    assert "door" in names(scene)


def test_a_habitat_scene_is_left_as_it_is(tmp_path):
    pieces = moved([*TWO_ROOMS, leaf("door"), box((60, 0, 0), (60.1, 0.1, 0.1))], (95, 0, 0))
    scene = load(save_glb(tmp_path / "a.basis.glb", pieces), leave_out="wall")
    assert len(scene.solid) == len(pieces)
    upright = whole(moved(pieces, (-90, 0, 0)))[0]
    np.testing.assert_allclose(
        part_bounds(scene.solid), [upright.min(axis=0), upright.max(axis=0)], atol=1e-4
    )
