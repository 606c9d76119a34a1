"""Draws a scene's parts from any view, with no graphics library."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from express_eqa.base.geometry import Camera, Frame, Pose, Rgb
from express_eqa.world.meshes.parts import Float32s, Indices, Part
from express_eqa.world.raster.atlas import LEAST_ALPHA, Atlas, build_atlas
from express_eqa.world.raster.chunks import Geometry, build_geometry
from express_eqa.world.raster.compiled import kernel
from express_eqa.world.raster.coverage import Band, cover
from express_eqa.world.raster.culling import chunks_in_view
from express_eqa.world.raster.lanes import LANES
from express_eqa.world.raster.projection import View, camera_view
from express_eqa.world.raster.shading import PLANE_TERMS, REMEMBERED, SURFACE_TERMS, Terms, shade
from express_eqa.world.raster.threads import for_each

_BAND = 64
"""Rows in one piece of work. It does not depend on the thread count, and so neither does the picture."""
_WORTH_SHARING = 200 * 200
"""Pixels. A smaller picture is done before another thread has woken."""


class Renderer:
    """Unlit, with back faces culled. Nothing in it changes once made, so threads may share it."""

    def __init__(self, parts: Sequence[Part]) -> None:
        materials = list(dict.fromkeys(part.material for part in parts))
        self._atlas = build_atlas(materials)
        self._geometry = build_geometry(parts, materials, self._atlas.surfaces[:, LEAST_ALPHA] > 0)

    def draw(self, view: View) -> tuple[Rgb, Float32s]:
        """Colour (height, width, 3) and nearness (height, width). Both are 0 where nothing is hit."""
        return self._draw(view, False)

    def render(self, pose: Pose, camera: Camera) -> Frame:
        return Frame(*self._draw(camera_view(pose, camera), True))

    def _draw(self, view: View, as_depth: bool) -> tuple[Rgb, Float32s]:
        chunks, reach = chunks_in_view(
            self._geometry.boxes, view.matrix, view.width, view.height, view.nearest
        )
        shape = view.height, view.width
        rgb, values = np.empty((*shape, 3), np.uint8), np.empty(shape, np.float32)
        # Plain tuples, since numba is slow to tell a named one's type.
        given = tuple(self._geometry), tuple(self._atlas), tuple(view), chunks, reach, as_depth, rgb, values
        if values.size < _WORTH_SHARING:
            _draw_rows(*given, 0, view.height)
        else:
            for_each(lambda start: _draw_rows(*given, start, start + _BAND), range(0, view.height, _BAND))
        return rgb, values


@kernel
def _draw_rows(
    geometry_fields: Any,
    atlas_fields: Any,
    view_fields: Any,
    chunks: Indices,
    reach: Float32s,
    as_depth: bool,
    rgb: Rgb,
    values: Float32s,
    first: int,
    end: int,
) -> None:
    geometry, atlas, view = Geometry(*geometry_fields), Atlas(*atlas_fields), View(*view_fields)
    shape = _BAND, (view.width + LANES - 1) // LANES * LANES
    nearness, winners = np.empty(shape, np.float32), np.empty(shape, np.int32)
    terms = Terms(
        np.full(REMEMBERED, -1, np.int32),
        np.empty((REMEMBERED, PLANE_TERMS)),
        np.empty((PLANE_TERMS, LANES)),
        np.empty((SURFACE_TERMS, LANES), np.int32),
    )
    for start in range(first, min(end, view.height), _BAND):
        band = Band(start, min(start + _BAND, view.height), nearness, winners)
        cover(geometry, atlas, view, chunks, reach, band)
        for y in range(band.start, band.end):
            for x in range(view.width):
                found = np.float32(1) / nearness[y - start, x] if as_depth else nearness[y - start, x]
                values[y, x] = found if winners[y - start, x] >= 0 else np.float32(0)
        shade(geometry, atlas, view.matrix, terms, band)
        for y in range(band.start, band.end):
            row, colour = winners[y - start], rgb[y].ravel()
            for x in range(view.width):
                colour[3 * x], colour[3 * x + 1], colour[3 * x + 2] = row[x], row[x] >> 8, row[x] >> 16
