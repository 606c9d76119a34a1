"""Before any pixel: which chunks may show in a view, nearest first."""

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.geometry import Floats
from express_eqa.world.meshes.parts import Float32s, Indices
from express_eqa.world.raster.compiled import helper, kernel
from express_eqa.world.raster.lanes import LANES, Lanes, bits, lane, lowest_bit, where
from express_eqa.world.raster.projection import CLOSE, Triple, greatest, least, load_points, pixels, project


@kernel
def chunks_in_view(
    boxes: Float32s, matrix: Floats, width: int, height: int, nearest: float
) -> tuple[Indices, Float32s]:
    """The chunks that may show, as (chunk, left, right, top, bottom), and the greatest nearness of each."""
    found, reach, count = np.empty((len(boxes) * LANES, 5), np.int32), np.empty(len(boxes) * LANES), 0
    for group in range(len(boxes)):
        low, high = load_points(boxes, 2 * group), load_points(boxes, 2 * group + 1)
        shown = bits(
            (_farthest_along(matrix, 0, 0, 1, low, high) >= CLOSE)
            & (_farthest_along(matrix, 1, 0, 1, low, high) >= 0)
            & (_farthest_along(matrix, -1, 0, width, low, high) >= 0)
            & (_farthest_along(matrix, 0, 1, 1, low, high) >= 0)
            & (_farthest_along(matrix, 0, -1, height, low, high) >= 0)
        )
        if not shown:
            continue
        left, right, top, bottom, far, near = _extent(matrix, low, high)
        columns, rows = pixels(left, right, 0, width), pixels(top, bottom, 0, height)
        shown &= bits((far <= nearest) & (columns[0] < columns[1]) & (rows[0] < rows[1]))
        while shown:
            at = lowest_bit(shown)
            shown &= shown - 1
            found[count, 0], reach[count] = group * LANES + at, lane(near, at)
            found[count, 1], found[count, 2] = lane(columns[0], at), lane(columns[1], at)
            found[count, 3], found[count, 4] = lane(rows[0], at), lane(rows[1], at)
            count += 1
    ordered, ordered_reach = np.empty((count, 5), np.int32), np.empty(count, np.float32)
    for place, index in enumerate(_greatest_first(reach[:count].copy().view(np.int64))):
        ordered_reach[place] = reach[index]
        for column in range(5):
            ordered[place, column] = found[index, column]
    return ordered, ordered_reach


@helper
def _farthest_along(matrix: Floats, x: int, y: int, w: int, low: Triple, high: Triple) -> Lanes:
    """The greatest value in each box of x X + y Y + w W."""
    total = x * matrix[0, 3] + y * matrix[1, 3] + w * matrix[2, 3] + 0 * low[0]
    for axis in range(3):
        slope = x * matrix[0, axis] + y * matrix[1, axis] + w * matrix[2, axis]
        total = total + slope * (high[axis] if slope > 0 else low[axis])
    return total


@helper
def _extent(matrix: Floats, low: Triple, high: Triple) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes, Lanes]:
    """Each box's least and greatest column, row and nearness: endless, if it reaches behind the camera."""
    left = top = far = closest = 0 * low[0] + np.inf
    right = bottom = near = 0 - left
    for corner in range(8):
        x, y, w, q = project(
            matrix,
            high[0] if corner & 1 else low[0],
            high[1] if corner & 2 else low[1],
            high[2] if corner & 4 else low[2],
        )
        scale, closest = 1 / w, least(w, closest)
        left, right = least(x * scale, left), greatest(x * scale, right)
        top, bottom = least(y * scale, top), greatest(y * scale, bottom)
        far, near = least(q * scale, far), greatest(q * scale, near)
    spare = where(closest < CLOSE, np.inf, 0.0)
    return (
        least(left - spare, left), greatest(right + spare, right),
        least(top - spare, top), greatest(bottom + spare, bottom),
        least(far - spare, far), greatest(near + spare, near),
    )  # fmt: skip


@kernel
def _greatest_first(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """A stable order of floats, given as their bits, which it spoils. A radix sort outruns numpy's."""
    order, spare = np.arange(len(keys)), np.empty(len(keys), np.int64)
    for index, key in enumerate(keys):
        keys[index] = key if key < 0 else key ^ 0x7FFFFFFFFFFFFFFF
    places = np.empty(257, np.int64)
    for shift in range(0, 64, 8):
        places[:] = 0
        for key in keys:
            places[(key >> shift & 255) + 1] += 1
        for digit in range(256):
            places[digit + 1] += places[digit]
        for item in order:
            digit = keys[item] >> shift & 255
            spare[places[digit]] = item
            places[digit] += 1
        order, spare = spare, order
    return order
