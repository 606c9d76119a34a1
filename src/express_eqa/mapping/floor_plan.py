"""The 2D map that planning works on."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Floats, Vec3
from express_eqa.mapping.filters import connected
from express_eqa.mapping.grid import Cell, Grid, Mask, Point

_NEAR_CELLS = 8


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """What is known of one floor at one step. Whatever is not free, unseen space too, is blocked."""

    grid: Grid
    free: Mask
    explored: Mask
    position: Vec3
    """The agent's."""

    @property
    def here(self) -> Point:
        return self.position[0], self.position[2]

    @cached_property
    def agent_cell(self) -> Cell:
        """The free cell nearest to the agent."""
        return nearest_cell(self.free, self.grid.cell(self.here))

    @cached_property
    def island(self) -> Mask:
        """The free cells that are 4-connected to the agent."""
        return connected(self.free, self.agent_cell)

    def lift(self, point: Point) -> Vec3:
        """The point as a position at the agent's height."""
        return point[0], self.position[1], point[1]


def nearest_cell(mask: Mask, cell: Cell) -> Cell:
    """The true cell nearest to `cell`, which is returned itself when there is none."""
    inside = 0 <= cell[0] < mask.shape[0] and 0 <= cell[1] < mask.shape[1]
    if (inside and mask[cell]) or not mask.any():
        return cell
    # Any true cell this near is nearer than one outside the square, so the search can stay small.
    top, left = max(cell[0] - _NEAR_CELLS, 0), max(cell[1] - _NEAR_CELLS, 0)
    cells = np.argwhere(
        mask[top : max(cell[0] + _NEAR_CELLS + 1, 0), left : max(cell[1] + _NEAR_CELLS + 1, 0)]
    )
    cells = cells + np.array([top, left])
    if not (((cells - cell) ** 2).sum(axis=1) <= _NEAR_CELLS**2).any():
        cells = np.argwhere(mask)
    row, column = cells[np.argmin(((cells - cell) ** 2).sum(axis=1))]
    return int(row), int(column)


def cells_in_the_way(grid: Grid, blocked: Mask, start: Point, ends: ArrayLike) -> NDArray[np.intp]:
    """How many blocked cells lie on the straight line from `start` to each of the (n, 2) `ends`."""
    offsets = np.asarray(ends, np.float64).reshape(-1, 2) - start
    corner = grid.first_row, grid.first_column
    return _count_blocked(blocked, corner, grid.cell_size, float(start[0]), float(start[1]), offsets)


@compiled
def _count_blocked(
    blocked: Mask, corner: Cell, size: float, x: float, z: float, offsets: Floats
) -> NDArray[np.intp]:
    counts = np.zeros(len(offsets), np.intp)
    for line in range(len(offsets)):
        across, down = offsets[line]
        length = max(abs(across) / size, abs(down) / size, 1.0)
        for step in range(1, int(length) + 1):
            row = math.floor((z + down * (step / length)) / size) - corner[0]
            column = math.floor((x + across * (step / length)) / size) - corner[1]
            if 0 <= row < blocked.shape[0] and 0 <= column < blocked.shape[1] and blocked[row, column]:
                counts[line] += 1
    return counts
