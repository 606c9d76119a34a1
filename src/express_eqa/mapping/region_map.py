"""The functional region map: which kind of room each place belongs to."""

import math
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.regions import REGIONS
from express_eqa.mapping.grid import Grid, Layer, Mask, Point
from express_eqa.mapping.settings import RegionMapSettings


class RegionMap:
    def __init__(self, settings: RegionMapSettings | None = None) -> None:
        self._settings = settings or RegionMapSettings()
        self._labels = Layer(-1, np.int8)
        self._representatives: defaultdict[str, list[Point]] = defaultdict(list)

    def add(self, grid: Grid, region: str, representative: Point) -> None:
        """Label the point's surroundings, and the way to nearby points of that region. The newest wins."""
        points = self._representatives[region]
        points.append(representative)
        for other in dict.fromkeys(points):
            if math.dist(other, representative) <= self._settings.join_distance:
                band = grid.band(other, representative, self._settings.radius)
                self._labels.on(grid)[band] = REGIONS.index(region)

    def labels(self, grid: Grid) -> NDArray[np.int8]:
        """Indices into the region labels, -1 where there is none."""
        return self._labels.on(grid).copy()

    def mask(self, grid: Grid, region: str) -> Mask:
        inside: Mask = self._labels.on(grid) == REGIONS.index(region)
        return inside
