"""Triangles as stretches of solid in a grid of columns."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Floats
from express_eqa.world.navmesh.rules import CELL_SIZE, HABITAT, Rules
from express_eqa.world.navmesh.surface import Indices

Ints = NDArray[np.int32]

BOTTOM, TOP, TREAD = 0, 1, 2
"""A span's fields, in levels. `TREAD` is twice the top of its highest gentle face, plus 1 if it faces up."""
NO_TREAD = -(1 << 20)

_BIAS = 1e-3
"""In cells. Modelled floors and walls often lie on a grid line: rounding must not scatter them about it."""
_MAX_CLIPPED_CORNERS = 12


class Heightfield(NamedTuple):
    """Air in which the agent cannot stand upright counts as solid, so a column has a span or two a storey."""

    spans: Ints
    """(z, x, span, 3), from the lowest up."""
    counts: Ints
    """(z, x): the spans in use."""
    headroom: int
    climb: int
    """Both in levels."""


def _cell(rules: Rules) -> Floats:
    return np.array([CELL_SIZE, rules.cell_height, CELL_SIZE])


def to_cells(points: Floats, origin: Floats, rules: Rules = HABITAT) -> Floats:
    """World points (n, 3) in units of cells from `origin`."""
    return (points - origin) / _cell(rules) + _BIAS


def to_metres(cells: Floats, origin: Floats, rules: Rules) -> Floats:
    """Corners of the grid (n, 3) as world points."""
    return cells * _cell(rules) + origin


def rasterise(cells: Floats, triangles: Indices, rules: Rules = HABITAT) -> Heightfield:
    """Make solid every cell that a triangle touches. `cells` are the vertices, from `to_cells`."""
    x, y, z = cells.max(axis=0).astype(np.int64) + 1
    spans = np.zeros((z, x, y // rules.headroom_levels + 2, 3), np.int32)
    field = Heightfield(spans, np.zeros((z, x), np.int32), rules.headroom_levels, rules.climb_levels)
    least_upness = math.cos(math.radians(rules.slope_degrees))
    _draw_all(field, y, cells, triangles, rules.cell_height / CELL_SIZE, least_upness, rules.two_sided)
    return field


@compiled
def add_span(spans: Ints, counts: Ints, z: int, x: int, span: tuple[int, int, int], headroom: int) -> None:
    """Merge a span with those of its column that are less than `headroom` away."""
    (bottom, top, tread), count, first = span, counts[z, x], 0
    while first < count and spans[z, x, first, TOP] + headroom <= bottom:
        first += 1
    last = first
    while last < count and spans[z, x, last, BOTTOM] - headroom < top:
        bottom, top = min(bottom, spans[z, x, last, BOTTOM]), max(top, spans[z, x, last, TOP])
        tread = max(tread, spans[z, x, last, TREAD])
        last += 1
    shift = first + 1 - last
    if shift != 0:
        for step in range(count - last):
            moved = count - 1 - step if shift > 0 else last + step
            for field in range(3):
                spans[z, x, moved + shift, field] = spans[z, x, moved, field]
    spans[z, x, first, BOTTOM], spans[z, x, first, TOP], spans[z, x, first, TREAD] = bottom, top, tread
    counts[z, x] = count + shift


@compiled
def span_under(spans: Ints, counts: Ints, z: int, x: int, level: int) -> int:
    """The highest span of a column that begins below `level`, or -1."""
    index = int(counts[z, x]) - 1
    while index >= 0 and spans[z, x, index, BOTTOM] >= level:
        index -= 1
    return index


@compiled
def columns_touched(cells: Floats, triangles: Indices) -> float:
    """About how many columns the triangles cover between them, which is what drawing them costs."""
    total = 0.0
    for i in range(len(triangles)):
        a, b, c = cells[triangles[i, 0]], cells[triangles[i, 1]], cells[triangles[i, 2]]
        ux, uz, vx, vz = b[0] - a[0], b[2] - a[2], c[0] - a[0], c[2] - a[2]
        total += abs(uz * vx - ux * vz) / 2 + max(abs(ux), abs(vx)) + max(abs(uz), abs(vz))
    return total


@compiled
def _upness(a: Floats, b: Floats, c: Floats, stretch: float) -> float:
    """The upward part of a triangle's unit normal. `stretch` is a cell's height over its width."""
    ux, uy, uz = b[0] - a[0], (b[1] - a[1]) * stretch, b[2] - a[2]
    vx, vy, vz = c[0] - a[0], (c[1] - a[1]) * stretch, c[2] - a[2]
    nx, ny, nz = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    return float(ny / max(math.sqrt(nx * nx + ny * ny + nz * nz), 1e-300))


@compiled
def _clip(source: Floats, count: int, axis: int, bound: int, side: float, result: Floats) -> int:
    """Write the part of a convex polygon on one `side` (1 or -1) of a plane. Returns its corner count."""
    kept = 0
    for i in range(count):
        j = i - 1 if i else count - 1
        before, now = side * (source[j, axis] - bound), side * (source[i, axis] - bound)
        if (before >= 0) != (now >= 0):
            for k in range(3):
                result[kept, k] = source[j, k] + (source[i, k] - source[j, k]) * before / (before - now)
            kept += 1
        if now >= 0:
            for k in range(3):
                result[kept, k] = source[i, k]
            kept += 1
    return kept


@compiled
def _cell_range(corners: Floats, count: int, axis: int, size: int) -> tuple[int, int]:
    """The first cell that the corners reach along an axis, and the one after the last."""
    low, high = math.inf, -math.inf
    for i in range(count):
        low, high = min(low, corners[i, axis]), max(high, corners[i, axis])
    return (int(low), min(int(high) + 1, size)) if count else (0, 0)


@compiled
def _draw_all(
    field: Heightfield,
    height: int,
    cells: Floats,
    triangles: Indices,
    stretch: float,
    least_upness: float,
    two_sided: bool,
) -> None:
    spans, counts, headroom, _ = field
    depth, width = counts.shape
    scratch = np.empty((4, _MAX_CLIPPED_CORNERS, 3))
    whole, half, row, piece = scratch[0], scratch[1], scratch[2], scratch[3]
    for i in range(len(triangles)):
        for corner in range(3):
            for axis in range(3):
                whole[corner, axis] = cells[triangles[i, corner], axis]
        upness = _upness(whole[0], whole[1], whole[2], stretch)
        gentle = (abs(upness) if two_sided else upness) > least_upness
        for z in range(*_cell_range(whole, 3, 2, depth)):
            in_row = _clip(half, _clip(whole, 3, 2, z, 1.0, half), 2, z + 1, -1.0, row)
            for x in range(*_cell_range(row, in_row, 0, width)):
                in_cell = _clip(half, _clip(row, in_row, 0, x, 1.0, half), 0, x + 1, -1.0, piece)
                bottom, top = _cell_range(piece, in_cell, 1, height)
                if bottom < top:
                    tread = 2 * top + int(upness > 0) if gentle else NO_TREAD
                    add_span(spans, counts, z, x, (bottom, top, tread), headroom)
