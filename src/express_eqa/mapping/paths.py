"""Shortest walks over a grid."""

import heapq
import math

import numpy as np

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Floats
from express_eqa.mapping.grid import Cell, Mask


@compiled
def walking_distances(passable: Mask, start: Cell, end: Cell = (-1, -1)) -> Floats:
    """The length, in cells, of the shortest 8-connected walk from `start` to each cell, or infinity.

    With `end`, only the lengths up to that cell's are sure to be right.
    """
    rows, columns = passable.shape
    distances = np.full((rows, columns), np.inf)
    distances[start] = 0.0
    queue = [(0.0, start[0], start[1])]
    while queue:
        walked, row, column = heapq.heappop(queue)
        if walked > distances[row, column]:
            continue
        if row == end[0] and column == end[1]:
            break
        for next_row in range(max(row - 1, 0), min(row + 2, rows)):
            for next_column in range(max(column - 1, 0), min(column + 2, columns)):
                diagonal = next_row != row and next_column != column
                if not passable[next_row, next_column]:
                    continue
                # A wall drawn as a diagonal line of cells is still a wall.
                if diagonal and not (passable[row, next_column] or passable[next_row, column]):
                    continue
                further = walked + (math.sqrt(2) if diagonal else 1.0)
                if further < distances[next_row, next_column] - 1e-9:
                    distances[next_row, next_column] = further
                    heapq.heappush(queue, (further, next_row, next_column))
    return distances


@compiled
def walk_to(distances: Floats, end: Cell) -> list[Cell]:
    """The cells from the start of `distances` to `end`; empty when there is no way."""
    cells = [end]
    if not math.isfinite(distances[end]):
        return cells[:0]
    while distances[cells[-1]] > 0:
        top, left = max(cells[-1][0] - 1, 0), max(cells[-1][1] - 1, 0)
        around = distances[top : cells[-1][0] + 2, left : cells[-1][1] + 2]
        row, column = divmod(int(around.argmin()), around.shape[1])
        cells.append((top + row, left + column))
    return cells[::-1]
