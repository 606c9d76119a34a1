"""Values painted on the surfaces that have been seen, and averaged over the views of each."""

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.geometry import Floats

_VOXEL = 0.2
_BITS = 20


class SurfaceMap:
    """One row for each voxel that holds a surface. A view counts once a voxel, however large it shows it."""

    def __init__(self, channels: int) -> None:
        self._keys: NDArray[np.int64] = np.empty(0, np.int64)
        self._totals: Floats = np.empty((0, 4 + channels))

    def add(self, points: Floats, values: Floats, weights: Floats) -> None:
        """One view's (n, 3) points, their (n, channels) values, and how far each is to be trusted."""
        lattice = np.floor(points / _VOXEL).astype(np.int64) % (1 << _BITS)
        keys = lattice @ (1 << _BITS * np.arange(3))
        _, voxel, counts = np.unique(keys, return_inverse=True, return_counts=True)
        rows = np.column_stack([np.ones(len(points)), points, values]) * (weights / counts[voxel])[:, None]
        self._keys, voxel = np.unique(np.concatenate([self._keys, keys]), return_inverse=True)
        columns = np.concatenate([self._totals, rows]).T
        self._totals = np.column_stack([np.bincount(voxel, column, len(self._keys)) for column in columns])

    @property
    def points(self) -> Floats:
        return self._totals[:, 1:4] / self._totals[:, :1]

    def means(self, prior: float, prior_weight: float) -> Floats:
        """(voxels, channels), drawn towards `prior` as if that had been seen with `prior_weight`."""
        return (self._totals[:, 4:] + prior * prior_weight) / (self._totals[:, :1] + prior_weight)
