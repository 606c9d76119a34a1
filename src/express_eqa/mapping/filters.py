"""Image filters that a planning step needs. They give scipy.ndimage's results, several times as fast."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Floats
from express_eqa.mapping.grid import Cell, Mask

_SIGMAS_KEPT = 4.0


def closed(mask: Mask, side: int) -> Mask:
    """The closing by a square. Everything off the grid is false."""
    grown = _any_within(mask, (side - 1) // 2, side // 2, False)
    return ~_any_within(~grown, side // 2, (side - 1) // 2, True)


def _any_within(mask: Mask, before: int, after: int, outside: bool) -> Mask:
    rows, columns = mask.shape
    padded = np.full((rows + before + after, columns + before + after), outside)
    padded[before : before + rows, before : before + columns] = mask
    down = np.logical_or.reduce([padded[shift : shift + rows] for shift in range(before + after + 1)])
    found: Mask = down[:, :columns].copy()
    for shift in range(1, before + after + 1):
        found |= down[:, shift : shift + columns]
    return found


@compiled
def connected(mask: Mask, start: Cell) -> Mask:
    """The true cells that are 4-connected to `start`, filled a run of a row at a time."""
    rows, columns = mask.shape
    filled = np.zeros_like(mask)
    seeds = [start]
    while seeds:
        row, left = seeds.pop()
        if not (0 <= row < rows and 0 <= left < columns) or not mask[row, left] or filled[row, left]:
            continue
        right = left
        while left > 0 and mask[row, left - 1]:
            left -= 1
        while right < columns and mask[row, right]:
            right += 1
        filled[row, left:right] = True
        for beside in (row - 1, row + 1):
            for column in range(left, right if 0 <= beside < rows else left):
                if mask[beside, column] and (column == left or not mask[beside, column - 1]):
                    seeds.append((beside, column))
    return filled


def blurred(values: Floats, sigma: float) -> Floats:
    """A Gaussian blur, with the grid mirrored at its edges."""
    radius = int(_SIGMAS_KEPT * sigma + 0.5)
    if radius == 0:
        return values.copy()
    weights = np.exp(-0.5 / sigma**2 * np.arange(-radius, radius + 1) ** 2)
    rows, columns = (_mirrored(size, radius) for size in values.shape)
    return _blur(np.ascontiguousarray(values, np.float64), weights / weights.sum(), rows, columns)


@cache
def _mirrored(size: int, radius: int) -> NDArray[np.intp]:
    return np.pad(np.arange(size), radius, "symmetric")


@compiled
def _blur(values: Floats, weights: Floats, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Floats:
    """`rows` and `columns` index the mirrored grid."""
    radius, (height, width) = len(weights) // 2, values.shape
    result, line, padded = np.zeros((height, width)), np.empty(width), np.empty(len(columns))
    empty = np.array([not values[row].any() for row in range(height)])
    for row in range(height):
        if empty[rows[row : row + 2 * radius + 1]].all():
            continue
        np.multiply(values[row], weights[radius], line)
        for tap in range(radius):
            above, below, weight = values[rows[row + tap]], values[rows[row + 2 * radius - tap]], weights[tap]
            if empty[rows[row + tap]] and empty[rows[row + 2 * radius - tap]]:
                continue
            for column in range(width):
                line[column] += (above[column] + below[column]) * weight
        for column in range(len(columns)):
            padded[column] = line[columns[column]]
        out = result[row]
        np.multiply(line, weights[radius], out)
        for tap in range(radius):
            left, right, weight = padded[tap:], padded[2 * radius - tap :], weights[tap]
            for column in range(width):
                out[column] += (left[column] + right[column]) * weight
    return result
