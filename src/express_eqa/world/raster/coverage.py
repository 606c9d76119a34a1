"""The first pass: which triangle is nearest at each pixel of a band of rows."""

from typing import NamedTuple

import numpy as np

from express_eqa.base.geometry import Floats
from express_eqa.world.meshes.parts import Float32s, Indices
from express_eqa.world.raster.atlas import FIRST_LEVEL, HEIGHT, LEAST_ALPHA, WIDTH, WRAP_U, WRAP_V, Atlas
from express_eqa.world.raster.chunks import CHUNK, Geometry
from express_eqa.world.raster.compiled import helper
from express_eqa.world.raster.lanes import (
    LANES,
    Lanes,
    bits,
    ceil,
    count_up,
    gather,
    lane,
    load,
    lowest_bit,
    store,
    to_float32,
    to_float64,
    to_int32,
    where,
)
from express_eqa.world.raster.projection import (
    CLOSE,
    Edges,
    Point,
    Triple,
    View,
    edge,
    greatest,
    least,
    load_points,
    pixels,
    plane,
    project,
)
from express_eqa.world.raster.sampling import nearest_texel


class Band(NamedTuple):
    """Rows `start` to `end` of a picture. Its arrays begin at `start`, and their rows are whole lanes."""

    start: int
    end: int
    nearness: Float32s
    winners: Indices
    """Triangles, or -1."""


@helper
def cover(geometry: Geometry, atlas: Atlas, view: View, chunks: Indices, reach: Float32s, band: Band) -> None:
    """Fill the band. Near chunks come first, so that most of the others are already hidden."""
    for row in range(band.end - band.start):
        for x in range(band.winners.shape[1]):
            band.nearness[row, x], band.winners[row, x] = view.farthest, -1
    for at in range(len(chunks)):
        top, bottom = max(chunks[at, 3], band.start), min(chunks[at, 4], band.end)
        if top < bottom and _shows(band, chunks[at, 1], chunks[at, 2], top, bottom, reach[at]):
            for group in range(CHUNK // LANES):
                _draw_eight(
                    geometry, atlas, view, band, chunks[at, 0] * (CHUNK // LANES) + group, top, bottom
                )


@helper
def _shows(band: Band, left: int, right: int, top: int, bottom: int, reach: np.float32) -> bool:
    stride = band.winners.shape[1]
    for x in range(left & -LANES, right, LANES):
        columns = count_up() + x
        inside = bits((columns >= left) & (columns < right))
        for row in range(top - band.start, bottom - band.start):
            if inside & bits(load(band.nearness, row * stride + x) <= reach):
                return True
    return False


@helper
def _draw_eight(
    geometry: Geometry, atlas: Atlas, view: View, band: Band, group: int, top: int, bottom: int
) -> None:
    a, b, c = (
        _corner(view.matrix, geometry.corners, 3 * group),
        _corner(view.matrix, geometry.corners, 3 * group + 1),
        _corner(view.matrix, geometry.corners, 3 * group + 2),
    )
    facing = edge(b, c)
    volume = facing[0] * a[0] + facing[1] * a[1] + facing[2] * a[2]
    drawn = volume > 0
    if not bits(drawn):
        return
    left, right, first_row, end_row = _bounds(a, b, c, view.width, top, bottom)
    drawn = drawn & (left < right) & (first_row < end_row) & (greatest(greatest(a[2], b[2]), c[2]) >= CLOSE)
    if not bits(drawn):
        return
    edges = facing, edge(c, a), edge(a, b)
    slope = plane(edges, a[3] / volume, b[3] / volume, c[3] / volume)
    lines = _line(edges[0]), _line(edges[1]), _line(edges[2])
    holes, lowest, highest = geometry.holes[group], bottom, top
    for at in range(LANES):
        lowest = min(lowest, lane(where(drawn, first_row, bottom), at))
        highest = max(highest, lane(where(drawn, end_row, top), at))
    for y in range(lowest, highest):
        starts, stops = _spans(lines, y, left, right)
        filled = bits(drawn & (starts < stops) & (first_row <= y) & (end_row > y))
        bases, row = slope[1] * y + slope[2], (y - band.start) * band.winners.shape[1]
        while filled:
            at = lowest_bit(filled)
            filled &= filled - 1
            index, start, stop = group * LANES + at, lane(starts, at), lane(stops, at)
            step, base = lane(slope[0], at), lane(bases, at)
            for x in range(start & -LANES, stop, LANES):
                columns, held = count_up() + x, load(band.nearness, row + x)
                value = to_float32(step * to_float64(columns) + base)
                wins = (columns >= start) & (columns < stop) & (held < value) & (value <= view.nearest)
                if holes >> at & 1:
                    wins = wins & _solid(geometry, atlas, index, edges, at, columns, y)
                store(band.nearness, row + x, where(wins, value, held))
                store(band.winners, row + x, where(wins, index, load(band.winners, row + x)))


@helper
def _corner(matrix: Floats, corners: Float32s, index: int) -> Point:
    x, y, z = load_points(corners, index)
    return project(matrix, x, y, z)


@helper
def _bounds(a: Point, b: Point, c: Point, width: int, start: int, end: int) -> Point:
    """The first and the end column, and row. A triangle that reaches behind the camera may be anywhere."""
    anywhere = least(least(a[2], b[2]), c[2]) < CLOSE
    p, q, r = 1 / a[2], 1 / b[2], 1 / c[2]
    columns = _range(a[0] * p, b[0] * q, c[0] * r, anywhere, 0, width)
    return columns + _range(a[1] * p, b[1] * q, c[1] * r, anywhere, start, end)


@helper
def _range(a: Lanes, b: Lanes, c: Lanes, anywhere: Lanes, start: int, end: int) -> tuple[Lanes, Lanes]:
    low, high = least(least(a, b), c), greatest(greatest(a, b), c)
    return pixels(where(anywhere, -np.inf, low), where(anywhere, np.inf, high), start, end)


@helper
def _line(edge: Triple) -> Triple:
    """(side, slope, offset): the edge crosses a row at slope x row + offset. A level edge stays as it is."""
    divisor = where(edge[0] == 0, 1.0, 0 - edge[0])
    return edge[0], edge[1] / divisor, edge[2] / divisor


@helper
def _spans(lines: Edges, y: int, left: Lanes, right: Lanes) -> tuple[Lanes, Lanes]:
    """Each triangle's first and end column in row `y`."""
    low, high = _narrow(lines[0], y, to_float64(left), to_float64(right))
    low, high = _narrow(lines[1], y, low, high)
    low, high = _narrow(lines[2], y, low, high)
    return to_int32(ceil(least(low, to_float64(right)))), to_int32(ceil(greatest(high, to_float64(left))))


@helper
def _narrow(line: Triple, y: int, low: Lanes, high: Lanes) -> tuple[Lanes, Lanes]:
    side, crossing = line[0], line[1] * y + line[2]
    high = where((side == 0) & (crossing < 0), -np.inf, high)
    return where(side > 0, greatest(crossing, low), low), where(side < 0, least(crossing, high), high)


@helper
def _solid(
    geometry: Geometry, atlas: Atlas, index: int, edges: Edges, at: int, columns: Lanes, y: int
) -> Lanes:
    """Whether a cut-out texture, such as a leaf's, has anything at these pixels."""
    x = to_float64(columns)
    u = v = total = 0 * x
    for corner in range(3):
        a, b, c = lane(edges[corner][0], at), lane(edges[corner][1], at), lane(edges[corner][2], at)
        weight, vertex = a * x + b * y + c, geometry.triangles[index, corner]
        u, v = u + weight * geometry.paint[vertex, 0], v + weight * geometry.paint[vertex, 1]
        total = total + weight
    surface, zero = atlas.surfaces[geometry.triangles[index, 3]], 0 * columns
    size = zero + surface[WIDTH], zero + surface[HEIGHT]
    texel = nearest_texel(u / total, v / total, size, (zero + surface[WRAP_U], zero + surface[WRAP_V]))
    alpha = gather(atlas.texels, texel + atlas.starts[surface[FIRST_LEVEL]]) >> 24 & 255
    return alpha >= surface[LEAST_ALPHA]
