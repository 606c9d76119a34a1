import json

import numpy as np
import pytest
from PIL import Image

from express_eqa.world.simulator import Simulator
from express_eqa.world.starting import indoor_start
from tests.support.homes import box, moved, room, save_glb, staircase
from tests.support.scenes import write_flat


def test_render_writes_colour_and_depth_and_takes_negative_numbers(eqa, tmp_path):
    scene, out = tmp_path / write_flat(tmp_path), tmp_path / "my view"
    facing_the_fridge = ("--position", 5, -0.5, 0.5, "--rotation", -0.7071, 0, 0.7071, 0)
    result = eqa("scene", "render", scene, *facing_the_fridge, "--out", out)
    assert (result.returncode, result.stdout) == (0, "")
    assert np.load(out / "depth.npy")[256, 256] == pytest.approx(1.6)
    assert Image.open(out / "rgb.png").getpixel((256, 256)) == (0, 204, 0)


@pytest.mark.parametrize(("x", "message"), [("nan", "finite"), (0, "no scene at")])
def test_a_mistake_gets_one_message(eqa, tmp_path, x, message):
    result = eqa("scene", "render", tmp_path / "gone.glb", "--position", x, 0, 0, "--out", tmp_path)
    assert result.returncode == 2
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_check_describes_a_tilted_home_with_stairs_and_a_sealed_room(eqa, tmp_path):
    pieces, top = staircase("open", 0.218)
    cupboard = box((0, 0, 3.5), (2.5, 5, 3.6)), box((2.5, 0, 3.5), (2.6, 5, 6))
    scene = save_glb(tmp_path / "home.glb", moved([*pieces, *cupboard], (10, 0, 0)))
    result = eqa("scene", "check", scene, "--json", "--seed", 3, "--out", tmp_path / "look")
    found = json.loads(result.stdout)
    assert (found["up"], found["units"], found["warnings"]) == ("y", "m", [])
    assert found["storeys"] == pytest.approx([0, top], abs=0.03)
    assert found["unreachable_area"] == pytest.approx(2.25 * 2.15, abs=0.4)

    simulator = Simulator.open(scene)
    assert found["start"] == list(indoor_start(simulator, np.random.default_rng(3)).position)
    own = simulator.navmesh.island(found["start"])
    assert found["reachable_area"] == pytest.approx(simulator.navmesh.area(own), abs=0.01)
    below, above = (np.asarray(Image.open(tmp_path / f"look/storey-{n}.png"), int)[:-40] for n in (0, 1))
    assert [(plan[..., 0] > plan[..., 1] + 50).any() for plan in (below, above)] == [True, False]
    assert Image.open(tmp_path / "look/views.png").size == (1536, 384)


def test_render_needs_no_position_and_takes_scene_settings(eqa, tmp_path):
    scene = save_glb(tmp_path / "home.glb", room())
    result = eqa("scene", "render", scene, "--out", tmp_path, "--set", "scene.agent_radius=0.3")
    assert result.returncode == 0
    assert np.load(tmp_path / "depth.npy").min() > 0.3
