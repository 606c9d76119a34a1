"""Sums over what can be seen from a cell. Distances are in cells."""

import math

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Floats
from express_eqa.mapping.grid import Mask

_OWN_CELLS = 2
"""Nothing this near blocks a ray, since one may start right beside a wall."""


@compiled
def value_in_sight(
    values: Floats, beyond: Floats, clarity: Floats, cells: NDArray[np.intp], rays: int, reach: int
) -> Floats:
    """(cells, rays) sums of `values` over each ray's wedge. Ray k has a yaw of k / rays turns.

    A cell whose value is NaN is unseen, and worth what `beyond` says of the last seen cell before it.
    `clarity` is the chance of seeing into and past each cell. `cells` must lie on the layers.
    """
    rows, columns = values.shape
    # One padded row a cell, so that a step needs no test of bounds and reads one line of memory.
    width = columns + 2 * reach
    padded = np.zeros((rows + 2 * reach, width, 3), np.float32)
    inner = padded[reach:-reach, reach:-reach]
    inner[:, :, 0], inner[:, :, 1], inner[:, :, 2] = clarity, values, beyond
    layers = padded.reshape(-1, 3)
    angles, steps = np.arange(rays).reshape(-1, 1) * math.tau / rays, np.arange(reach)
    offsets = (np.rint(-np.cos(angles) * steps) * width + np.rint(-np.sin(angles) * steps)).astype(np.intp)

    sums = np.zeros((len(cells), rays))
    for index in range(len(cells)):
        origin = (cells[index, 0] + reach) * width + cells[index, 1] + reach
        for ray in range(rays):
            chance, carried, total = 1.0, layers[origin, 2], 0.0
            for step in range(1, reach):
                cell = origin + offsets[ray, step]
                chance *= layers[cell, 0]
                if chance < 0.01:
                    break
                value = layers[cell, 1]
                if math.isnan(value):
                    value = carried
                else:
                    carried = layers[cell, 2]
                total += chance * value * step
            sums[index, ray] = total * math.tau / rays
    return sums


@compiled
def extend_walls(walls: Mask, unseen: Mask, angle: float, shortest: int, reach: int) -> Mask:
    """The unseen cells in line with a straight wall that runs at `angle` from +X to +Z, or square to it."""
    rows, columns = walls.shape
    extended = np.zeros_like(walls)
    for first_row, first_column in np.argwhere(walls):
        for turn in range(4):
            row_step, column_step = math.sin(angle + turn * math.pi / 2), math.cos(angle + turn * math.pi / 2)
            for step in range(-shortest, reach):
                row, column = round(first_row + step * row_step), round(first_column + step * column_step)
                if not (0 <= row < rows and 0 <= column < columns):
                    break
                if walls[row, column] != (step <= 0):
                    break
                if step > 0:
                    extended[row, column] |= unseen[row, column]
    return extended


@compiled
def spread_in_sight(amounts: Floats, opaque: Mask, cells: NDArray[np.intp], reach: int) -> Floats:
    """(rows, columns, k) totals of each cell's (k,) `amounts`, fading to nothing at `reach` or at a wall."""
    totals = np.zeros((opaque.shape[0], opaque.shape[1], amounts.shape[1]))
    last_source = np.full(opaque.shape, -1)
    rays = 7 * reach
    for index in range(len(cells)):
        for ray in range(rays):
            row_step, column_step = math.cos(ray * math.tau / rays), math.sin(ray * math.tau / rays)
            for step in range(reach):
                row = math.floor(cells[index, 0] + 0.5 + step * row_step)
                column = math.floor(cells[index, 1] + 0.5 + step * column_step)
                if not (0 <= row < opaque.shape[0] and 0 <= column < opaque.shape[1]):
                    break
                if step >= _OWN_CELLS and opaque[row, column]:
                    break
                if last_source[row, column] != index:
                    last_source[row, column] = index
                    for kind in range(amounts.shape[1]):
                        totals[row, column, kind] += amounts[index, kind] * (1 - step / reach)
    return totals


@compiled
def clear_lines(solid: Mask, starts: Floats, ends: Floats, short: float) -> Mask:
    """(starts, ends): whether no solid voxel lies between, up to `short` cells before the end.

    Points are (row, column, level) in the voxels of `solid`.
    """
    clear = np.ones((len(starts), len(ends)), np.bool_)
    rows, columns, levels = solid.shape
    for first in range(len(starts)):
        for last in range(len(ends)):
            row, column, level = starts[first]
            down, across, up = ends[last, 0] - row, ends[last, 1] - column, ends[last, 2] - level
            length = math.hypot(down, across)
            for step in range(1, int(length - short)):
                share = step / length
                i, j, k = int(row + share * down), int(column + share * across), int(level + share * up)
                if 0 <= i < rows and 0 <= j < columns and 0 <= k < levels and solid[i, j, k]:
                    clear[first, last] = False
                    break
    return clear
