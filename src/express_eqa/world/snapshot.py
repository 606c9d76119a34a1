"""One view of a scene, written as files."""

import io
import logging
from pathlib import Path

import numpy as np
from PIL import Image

from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically
from express_eqa.base.geometry import Pose, Quaternion, Rgb, Vec3
from express_eqa.world.settings import SceneSettings
from express_eqa.world.simulator import Simulator
from express_eqa.world.starting import indoor_start

_log = logging.getLogger(__name__)


def save_snapshot(
    scene: Path,
    position: Vec3 | None,
    rotation: Quaternion,
    out: Path,
    settings: SceneSettings,
    seed: int = 0,
) -> Vec3:
    """Write `rgb.png` and `depth.npy` (float32 metres) into the folder `out`, and return the position.

    With none given, it is the start that `eqa ask` takes.
    """
    try:
        pose = Pose(position or (0, 0, 0), rotation)
    except ValueError as error:
        raise EqaError(f"Cannot render {scene}: {error}.") from error
    simulator = Simulator.open(scene, settings=settings)
    if position is None:
        pose = Pose(indoor_start(simulator, np.random.default_rng(seed)).position, rotation)
    frame = simulator.render(pose)
    if not frame.depth.any():
        _log.warning("Nothing is in view. Positions are in metres with Y up; is this one inside the scene?")
    depth = io.BytesIO()
    np.save(depth, frame.depth)
    save_png(out / "rgb.png", frame.rgb)
    write_atomically(out / "depth.npy", depth.getvalue())
    return pose.position


def save_png(path: Path, rgb: Rgb) -> Path:
    content = io.BytesIO()
    Image.fromarray(rgb).save(content, "PNG")
    write_atomically(path, content.getvalue())
    return path
