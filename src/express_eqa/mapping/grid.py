"""Top-down grids that grow, since an agent does not know how large the house is."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Floats

Cell = tuple[int, int]
"""(row, column). Rows run along +Z and columns along +X. A cell is valid for one grid only."""
Point = tuple[float, float]
"""World (x, z)."""
Mask = NDArray[np.bool_]

_GROWTH_CELLS = 16


@dataclass(frozen=True)
class Grid:
    """A window onto the endless lattice of square cells that has a corner at the world's origin."""

    cell_size: float
    first_row: int = 0
    first_column: int = 0
    shape: tuple[int, int] = (0, 0)

    @property
    def origin(self) -> Point:
        """The outer corner of cell (0, 0)."""
        return self.first_column * self.cell_size, self.first_row * self.cell_size

    def covering(self, low: Point, high: Point) -> "Grid":
        """This grid, grown in coarse steps until it holds the rectangle from `low` to `high`."""
        step = self.cell_size * _GROWTH_CELLS
        left, top = (math.floor(value / step) * _GROWTH_CELLS for value in low)
        right, bottom = ((math.floor(value / step) + 1) * _GROWTH_CELLS for value in high)
        if self.shape != (0, 0):
            top, bottom = min(top, self.first_row), max(bottom, self.first_row + self.shape[0])
            left, right = min(left, self.first_column), max(right, self.first_column + self.shape[1])
        return Grid(self.cell_size, top, left, (bottom - top, right - left))

    def cells(self, points: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Rows and columns of (..., 2) points. They may lie off the grid."""
        lattice = np.floor(np.asarray(points) / self.cell_size).astype(np.intp)
        return lattice[..., 1] - self.first_row, lattice[..., 0] - self.first_column

    def cell(self, point: Point) -> Cell:
        column, row = math.floor(point[0] / self.cell_size), math.floor(point[1] / self.cell_size)
        return row - self.first_row, column - self.first_column

    def points(self, cells: ArrayLike) -> Floats:
        """The middles of (..., 2) cells."""
        centres: Floats = (np.asarray(cells)[..., ::-1] + 0.5) * self.cell_size + self.origin
        return centres

    def point(self, cell: Cell) -> Point:
        x, z = self.origin
        return (int(cell[1]) + 0.5) * self.cell_size + x, (int(cell[0]) + 0.5) * self.cell_size + z

    def sample(self, layer: NDArray[Any], points: ArrayLike) -> NDArray[Any]:
        """A layer's values at (..., 2) points: zero, or false, off the grid."""
        places, corner = np.ascontiguousarray(points, np.float64), (self.first_row, self.first_column)
        return _sample(layer, corner, self.cell_size, places.reshape(-1, 2)).reshape(places.shape[:-1])

    def disc(self, centre: Point, radius: float) -> Mask:
        return self.band(centre, centre, radius)

    def band(self, start: Point, end: Point, radius: float) -> Mask:
        """The cells whose middles are within `radius` of the segment from `start` to `end`."""
        return _band(self.shape, self.origin, self.cell_size, *map(float, (*start, *end, radius)))


@compiled
def _band(
    shape: Cell, origin: Point, size: float, x0: float, z0: float, x1: float, z1: float, radius: float
) -> Mask:
    inside, dx, dz = np.zeros(shape, np.bool_), x1 - x0, z1 - z0
    left, right = (min(x0, x1) - radius - origin[0]) / size, (max(x0, x1) + radius - origin[0]) / size
    top, bottom = (min(z0, z1) - radius - origin[1]) / size, (max(z0, z1) + radius - origin[1]) / size
    for row in range(max(int(top) - 1, 0), min(int(bottom) + 2, shape[0])):
        for column in range(max(int(left) - 1, 0), min(int(right) + 2, shape[1])):
            x, z = (column + 0.5) * size + origin[0] - x0, (row + 0.5) * size + origin[1] - z0
            if dx or dz:
                along = min(max((x * dx + z * dz) / (dx * dx + dz * dz), 0.0), 1.0)
                x, z = x - along * dx, z - along * dz
            inside[row, column] = x * x + z * z <= radius * radius
    return inside


@compiled
def _sample(layer: NDArray[Any], corner: Cell, size: float, points: Floats) -> NDArray[Any]:
    values = np.zeros(len(points), layer.dtype)
    for index in range(len(points)):
        row = math.floor(points[index, 1] / size) - corner[0]
        column = math.floor(points[index, 0] / size) - corner[1]
        if 0 <= row < layer.shape[0] and 0 <= column < layer.shape[1]:
            values[index] = layer[row, column]
    return values


class Layer:
    """Values over a growing grid: one a cell, or a column of `height` of them."""

    def __init__(self, fill: float, dtype: type[np.generic], height: int | None = None) -> None:
        self._fill = fill
        self._grid: Grid | None = None
        self._values = np.empty((0, 0) if height is None else (0, 0, height), dtype)

    def on(self, grid: Grid) -> NDArray[Any]:
        """The writable values on `grid`, which must hold every grid given before."""
        if grid != self._grid:
            grown = np.full(grid.shape + self._values.shape[2:], self._fill, self._values.dtype)
            if (old := self._grid) is not None:
                row, column = old.first_row - grid.first_row, old.first_column - grid.first_column
                grown[row : row + old.shape[0], column : column + old.shape[1]] = self._values
            self._grid, self._values = grid, grown
        return self._values
