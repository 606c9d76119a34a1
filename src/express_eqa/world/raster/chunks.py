"""Triangles sorted into small compact chunks, so that a view can skip most of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from express_eqa.world.meshes.parts import Float32s, Indices, Material, Part, join_parts
from express_eqa.world.raster.compiled import kernel
from express_eqa.world.raster.lanes import LANES

CHUNK = 32
"""Triangles in a chunk."""
_CELL_BITS = 16


class Geometry(NamedTuple):
    corners: Float32s
    """(m / 8, 3 corners, 3 axes, 8 triangles), to be read as lanes."""
    paint: Float32s
    """(vertices + 1, 6): u, v, the red, green and blue that multiply the texture, and 1.

    The spare row lets the last vertex be read as lanes.
    """
    triangles: Indices
    """(m, 4): three vertices and a material, chunk after chunk. The last is filled up with points."""
    boxes: Float32s
    """(chunks / 8, least and greatest corner, 3 axes, 8 chunks). Those that fill up the last are NaN."""
    holes: NDArray[np.uint8]
    """(m / 8): a bit for each triangle whose texture cuts holes in it."""


def build_geometry(
    parts: Sequence[Part], materials: Sequence[Material], cut_out: NDArray[np.bool_]
) -> Geometry:
    """`cut_out` tells which materials have holes."""
    vertices, corners = join_parts(parts)
    numbers = {material: number for number, material in enumerate(materials)}
    used = np.repeat([numbers[part.material] for part in parts], [len(part.triangles) for part in parts])
    order = np.argsort(
        _sort_keys(vertices, corners, float(vertices.min()), float(np.ptp(vertices))), kind="stable"
    )
    triangles = np.concatenate([corners, used[:, None]], axis=1, dtype=np.int32)[order]
    paint = np.concatenate([*map(_paint, parts), np.zeros((1, 6), np.float32)])
    point = triangles[-1:, [0, 0, 0, 3]]
    triangles = np.concatenate([triangles, point.repeat(-len(triangles) % CHUNK, axis=0)])
    points, boxes = _lay_out(vertices, triangles)
    return Geometry(points, paint, triangles, boxes, np.packbits(cut_out[triangles[:, 3]], bitorder="little"))


def _paint(part: Part) -> Float32s:
    paint = np.zeros((len(part.vertices), 6), np.float32)
    paint[:, 5] = 1
    with np.errstate(all="ignore"):
        paint[:, 2:5] = part.material.colour if part.colours is None else part.colours * part.material.colour
    if part.uvs is not None:
        paint[:, :2] = part.uvs
    return paint if np.isfinite(paint).all() else np.nan_to_num(paint, posinf=0, neginf=0)


@kernel
def _sort_keys(vertices: Float32s, triangles: Indices, low: float, span: float) -> NDArray[np.int64]:
    """Size class, then place along a Morton curve: one wall among small triangles would swell their box."""
    keys = np.empty(len(triangles), np.int64)
    scale = ((1 << _CELL_BITS) - 1) / max(span, 1e-9)
    for index in range(len(triangles)):
        key, size = 0, 0.0
        for axis in range(3):
            a = vertices[triangles[index, 0], axis]
            b = vertices[triangles[index, 1], axis]
            c = vertices[triangles[index, 2], axis]
            size = max(size, max(a, b, c) - min(a, b, c))
            cell = int(((a + b + c) / 3 - low) * scale)
            for bit in range(_CELL_BITS):
                key |= (cell >> bit & 1) << (3 * bit + axis)
        keys[index] = key | (int(size < 0.3) + int(size < 1.2)) << (3 * _CELL_BITS)
    return keys


@kernel
def _lay_out(vertices: Float32s, triangles: Indices) -> tuple[Float32s, Float32s]:
    chunks = len(triangles) // CHUNK
    corners = np.empty((len(triangles) // LANES, 3, 3, LANES), np.float32)
    boxes = np.full(((chunks + LANES - 1) // LANES, 2, 3, LANES), np.nan, np.float32)
    for chunk in range(chunks):
        for axis in range(3):
            low, high = np.inf, -np.inf
            for index in range(chunk * CHUNK, (chunk + 1) * CHUNK):
                for corner in range(3):
                    value = vertices[triangles[index, corner], axis]
                    corners[index // LANES, corner, axis, index % LANES] = value
                    low, high = min(low, value), max(high, value)
            boxes[chunk // LANES, 0, axis, chunk % LANES] = low
            boxes[chunk // LANES, 1, axis, chunk % LANES] = high
    return corners, boxes
