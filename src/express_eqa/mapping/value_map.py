"""The global semantic map: how promising each place looks for the question."""

import math

import numpy as np

from express_eqa.base.geometry import Floats
from express_eqa.mapping.filters import blurred
from express_eqa.mapping.grid import Grid, Layer, Point
from express_eqa.mapping.settings import ValueSettings

_USUAL_MARKER_COUNT = 3


class ValueMap:
    def __init__(self, settings: ValueSettings | None = None) -> None:
        self._settings = settings or ValueSettings()
        self._total = Layer(0, np.float64)
        self._count = Layer(0, np.float64)

    def add(self, grid: Grid, markers: list[Point], local: list[float], overall: float) -> list[float]:
        """Paint and return each marker's value, from its own probability and the whole view's."""
        scale = math.exp(overall / self._settings.global_temperature) / self._settings.global_divisor
        values = [share * len(markers) / _USUAL_MARKER_COUNT * scale for share in local]
        for marker, value in zip(markers, values, strict=True):
            disc = grid.disc(marker, self._settings.radius)
            self._total.on(grid)[disc] += value
            self._count.on(grid)[disc] += 1
        return values

    def smoothed(self, grid: Grid) -> Floats:
        """Each cell's mean value, 0 where it has none, blurred."""
        return self.blur(self._total.on(grid) / np.maximum(self._count.on(grid), 1))

    def blur(self, values: Floats) -> Floats:
        return blurred(values, self._settings.blur_cells)
