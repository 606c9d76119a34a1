"""Pictures that show a user what was made of their scene."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from express_eqa.base.geometry import Camera, Pose, Rgb
from express_eqa.world.simulator import Simulator
from express_eqa.world.starting import Reach

_REACHABLE, _UNREACHABLE, _START = (20, 170, 90), (225, 50, 50), (30, 90, 230)
_PIXELS_ACROSS, _FINEST = 1000, 0.006
_LEGEND_HEIGHT, _LEGEND_WIDTH = 34, 560
_VIEW = Camera(width=384, height=384)


def storey_picture(simulator: Simulator, storey: int, start: Pose, reach: Reach) -> Rgb:
    """The storey from above, with the start and the floor that can and cannot be reached."""
    low, high = simulator.navmesh.bounds
    height = simulator.storeys[storey]
    plan = simulator.top_down(height, max(max(high[0] - low[0], high[2] - low[2]) / _PIXELS_ACROSS, _FINEST))
    plain = Image.fromarray(plan.rgb)
    painted = plain.copy()
    pen = ImageDraw.Draw(painted)
    for island in (reach.island, *reach.others):
        for corners in simulator.navmesh.triangles(island):
            if simulator.storey_of(corners.mean(axis=0)) == storey:
                pixels = (corners[:, ::2] - plan.origin) / plan.metres_per_pixel
                pen.polygon(pixels.ravel().tolist(), _REACHABLE if island == reach.island else _UNREACHABLE)

    picture = Image.new("RGB", (max(plain.width, _LEGEND_WIDTH), plain.height + _LEGEND_HEIGHT), "white")
    picture.paste(Image.blend(plain, painted, 0.45))
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(15)
    if simulator.storey_of(start.position) == storey:
        pen.circle(
            tuple((np.array(start.position[::2]) - plan.origin) / plan.metres_per_pixel),
            9,
            _START,
            "white",
            2,
        )
    y = plain.height + _LEGEND_HEIGHT / 2
    pen.text((10, y), f"Floor at {height:.2f} m", "black", font, "lm")
    for x, colour, label in (
        (170, _START, "start"),
        (260, _REACHABLE, "reachable"),
        (385, _UNREACHABLE, "unreachable"),
    ):
        pen.circle((x, y), 7, colour)
        pen.text((x + 13, y), label, "black", font, "lm")
    return np.asarray(picture)


def views_around(simulator: Simulator, start: Pose) -> Rgb:
    """Four views side by side, each a quarter turn to the right of the last."""
    poses = (Pose.facing(start.position, start.yaw - turn * math.pi / 2) for turn in range(4))
    return np.hstack([simulator.render(pose, _VIEW).rgb for pose in poses])
