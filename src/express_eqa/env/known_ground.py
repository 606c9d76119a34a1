"""What an agent has seen or walked so far, on every storey."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Camera, Depth, Floats, Pose, Vec3

Cells = NDArray[np.int64]
"""(x, z). Each bit is a layer of heights at which an agent's feet would be on known ground."""
Grid = tuple[float, float, float, float]
"""The x, y and z of the lowest corner, and the thickness of a layer."""

_CELL = 0.05
_LAYERS, _THINNEST_LAYER = 62, 0.1
_SAMPLES_ACROSS = 170
_OWN_LEVEL = 0.8
"""Metres above and below the feet that are the agent's own storey, where anything seen counts."""
_OVER_A_TOP, _UNDER_A_CEILING = 0.5, 0.3
"""What is seen from above may be stood on. What is seen from below says nothing of the floor over it."""


class KnownGround:
    """A 5 cm grid in plan, whose cells hold the heights at which they are known."""

    def __init__(self, bounds: tuple[Vec3, Vec3], reach: float) -> None:
        low, high = np.array(bounds)
        x, y, z = (low - (reach, 0, reach)).tolist()
        self._reach = reach
        self._grid: Grid = x, y, z, max(float(high[1] - y) / _LAYERS, _THINNEST_LAYER)
        self._cells = np.zeros(np.ceil((high[::2] + reach - (x, z)) / _CELL).astype(int) + 1, np.int64)

    def see(self, depth: Depth, pose: Pose, camera: Camera) -> None:
        stride = max(1, min(depth.shape) // _SAMPLES_ACROSS)
        rotation, eye = camera.placement(pose)
        _see(self._cells, self._grid, depth, stride, camera.focal_length, rotation, eye, pose.position[1])

    def walk(self, route: tuple[Vec3, ...]) -> None:
        for start, end in itertools.pairwise(route):
            _walk(self._cells, self._grid, np.array(start, np.float64), np.array(end, np.float64))

    def reaches(self, point: Vec3) -> bool:
        """Whether ground at the point's height is known within `reach` of it in plan."""
        x, y, z = map(float, point)
        return _reaches(self._cells, self._grid, x, y, z, self._reach / _CELL)


@compiled
def _layer(grid: Grid, height: float) -> int:
    return int(min(max((height - grid[1]) / grid[3], 0.0), _LAYERS - 1.0))


@compiled
def _mark(cells: Cells, grid: Grid, x: float, z: float, low: float, high: float) -> None:
    row, column = (x - grid[0]) / _CELL, (z - grid[2]) / _CELL
    if 0 <= row < cells.shape[0] and 0 <= column < cells.shape[1]:
        cells[int(row), int(column)] |= (2 << _layer(grid, high)) - (1 << _layer(grid, low))


@compiled
def _see(
    cells: Cells,
    grid: Grid,
    depth: Depth,
    stride: int,
    focal: float,
    rotation: Floats,
    eye: Floats,
    feet: float,
) -> None:
    height, width = depth.shape
    _mark(cells, grid, eye[0], eye[2], feet - _OWN_LEVEL, feet + _OWN_LEVEL)
    for row in range(0, height, stride):
        up = (height / 2 - row - 0.5) / focal
        for column in range(0, width, stride):
            right, away = (column + 0.5 - width / 2) / focal, depth[row, column]
            if away > 0:
                x = (right * rotation[0, 0] + up * rotation[0, 1] - rotation[0, 2]) * away + eye[0]
                y = (right * rotation[1, 0] + up * rotation[1, 1] - rotation[1, 2]) * away + eye[1]
                z = (right * rotation[2, 0] + up * rotation[2, 1] - rotation[2, 2]) * away + eye[2]
                top = y + _OVER_A_TOP if y < eye[1] else y - _UNDER_A_CEILING
                _mark(cells, grid, x, z, min(y, feet) - _OWN_LEVEL, max(top, feet + _OWN_LEVEL))


@compiled
def _walk(cells: Cells, grid: Grid, start: Floats, end: Floats) -> None:
    """A leg has no corner where the slope changes, so it may run at any height between its ends'."""
    dx, dy, dz = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    low, high = min(start[1], end[1]) - _OWN_LEVEL, max(start[1], end[1]) + _OWN_LEVEL
    steps = max(math.ceil(math.sqrt(dx * dx + dy * dy + dz * dz) / _CELL), 1)
    for step in range(steps + 1):
        _mark(cells, grid, start[0] + dx * step / steps, start[2] + dz * step / steps, low, high)


@compiled
def _reaches(cells: Cells, grid: Grid, x: float, y: float, z: float, radius: float) -> bool:
    x, z, layer = (x - grid[0]) / _CELL, (z - grid[2]) / _CELL, 1 << _layer(grid, y)
    for row in range(max(int(x - radius), 0), min(int(x + radius + 1), cells.shape[0])):
        for column in range(max(int(z - radius), 0), min(int(z + radius + 1), cells.shape[1])):
            if cells[row, column] & layer and math.hypot(row + 0.5 - x, column + 0.5 - z) <= radius:
                return True
    return False
