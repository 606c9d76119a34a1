"""A picture of one floor from above, like an architect's plan with the furniture left in."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Floats, Rgb
from express_eqa.world.meshes.parts import Float32s, Indices
from express_eqa.world.raster.projection import plan_view
from express_eqa.world.raster.renderer import Renderer

_CUT = 1.4
"""Metres above the floor: over most furniture, and under hanging lamps and the tops of doorways."""
_BELOW = 0.8
_MARGIN = 0.2
_STROKE, _THICKEST_WALL = 0.03, 0.22
_MOST_PIXELS = 25_000_000
_PAPER, _INK = (255, 255, 255), (40, 42, 48)


@dataclass(frozen=True, eq=False)
class TopDown:
    rgb: Rgb
    """Rows run along +Z and columns along +X. White where there is nothing."""
    origin: tuple[float, float]
    """World (x, z) of the outer corner of pixel [0, 0]."""
    metres_per_pixel: float


def draw_top_down(
    renderer: Renderer,
    vertices: Float32s,
    triangles: Indices,
    frame: Floats,
    floor_height: float,
    metres_per_pixel: float,
) -> TopDown:
    """`frame` holds the (x, z) corners. Every floor gets the same, so that the pictures line up."""
    low, high = frame[0] - _MARGIN, frame[1] + _MARGIN
    finest = math.sqrt(np.prod(high - low) / _MOST_PIXELS)
    if not (math.isfinite(floor_height) and finest <= metres_per_pixel < math.inf):
        raise EqaError(
            f"A top-down picture needs a finite height and at least {finest:.2g} metres per pixel."
        )
    origin = float(low[0]), float(low[1])
    columns, rows = (math.ceil(side / metres_per_pixel) for side in high - low)
    # Drawn at twice the size and then halved, to smooth the edges.
    fine = metres_per_pixel / 2
    view = plan_view(origin, fine, (2 * rows, 2 * columns), floor_height - _BELOW, floor_height + _CUT)
    rgb, nearness = renderer.draw(view)
    rgb[nearness == 0] = _PAPER
    segments = (_section(vertices, triangles, floor_height + _CUT) - origin) / fine
    rgb[_walls(segments, (view.width, view.height), fine)] = _INK
    return TopDown(np.array(Image.fromarray(rgb).reduce(2)), origin, metres_per_pixel)


def _walls(segments: NDArray[np.floating], size: tuple[int, int], pixel: float) -> NDArray[np.bool_]:
    """The cut's lines, thickened, with the hollow between a wall's two faces filled."""
    from scipy import ndimage

    lines = Image.new("1", size)
    pen = ImageDraw.Draw(lines)
    for ends in np.floor(segments).reshape(-1, 4).tolist():
        pen.line(ends, fill=1)
    hollow, stroke = round(_THICKEST_WALL / pixel / 2), max(round(_STROKE / pixel / 2), 1)
    grown = ndimage.maximum_filter(np.asarray(lines, np.uint8), 2 * (hollow + stroke) + 1, mode="constant")
    return np.asarray(ndimage.minimum_filter(grown, 2 * hollow + 1, mode="constant"), bool)


def _section(vertices: Float32s, triangles: Indices, height: float) -> Float32s:
    """Where a level plane cuts the mesh: (segments, 2 ends, x and z)."""
    above = (vertices[:, 1] > height)[triangles]
    crosses = above != np.roll(above, -1, axis=1)
    starts, ends = vertices[triangles[crosses]], vertices[np.roll(triangles, -1, axis=1)[crosses]]
    share = (height - starts[:, 1:2]) / (ends[:, 1:2] - starts[:, 1:2])
    points: Float32s = starts + share * (ends - starts)
    return points[:, ::2].reshape(-1, 2, 2)
