"""Functions of position. Surfaces that touch get the same values, so moving them opens no cracks."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from express_eqa.base.geometry import Floats
from express_eqa.houses.scanning.surface import Surface

_LATTICE = 32
_SKEW = np.array([[2, -1, 2], [2, 2, -1], [-1, 2, 2]]) / 3
"""A rotation, so that no wall lies along the lattice."""
_CELL = 0.04
_SAMPLES_PER_SQUARE_METRE = 2000


class Noise:
    """Smooth random fields with a deviation of about 1."""

    def __init__(self, rng: np.random.Generator) -> None:
        # Interpolation takes away nearly half of the deviation.
        self._lattice = rng.normal(scale=1.84, size=(_LATTICE,) * 3)

    def __call__(self, points: Floats, size: float, stream: int = 0) -> Floats:
        """(n,) values whose features are `size` metres across. Each `stream` is another field."""
        places = _SKEW @ points.T / size + np.array([[7.3], [11.9], [4.7]]) * stream
        values: Floats = ndimage.map_coordinates(self._lattice, places, order=1, mode="grid-wrap")
        return values

    def vectors(self, points: Floats, size: float) -> Floats:
        return np.stack([self(points, size, stream) for stream in range(3)], axis=1)


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """What the surface within some 5 cm of each of n points amounts to."""

    amount: Floats
    """(n,) about 1 on a lone wall, and less on something thin."""
    middle: Floats
    """(n, 3) its centroid."""
    colour: Floats
    """(n, 3) its mean colour."""


def neighbourhood(surface: Surface, points: Floats, rng: np.random.Generator) -> Neighbourhood:
    areas = np.linalg.norm(surface.area_vectors, axis=1)
    counts = (areas * _SAMPLES_PER_SQUARE_METRE + rng.random(len(areas))).astype(int)
    corners = np.repeat(surface.mesh.triangles, counts, axis=0)
    shares = rng.dirichlet((1, 1, 1), len(corners))
    values = np.hstack([surface.mesh.vertices, surface.colours * surface.tones])
    samples = np.einsum("nk,nkd->nd", shares, values[corners])

    origin = surface.mesh.vertices.min(axis=0) - 4 * _CELL
    shape = tuple(np.ceil((surface.mesh.vertices.max(axis=0) - origin) / _CELL).astype(int) + 5)
    cells = np.ravel_multi_index(tuple(np.rint((samples[:, :3] - origin) / _CELL).astype(int).T), shape)
    places = (points - origin).T / _CELL

    def gathered(weights: Floats | None) -> Floats:
        grid = np.bincount(cells, weights, int(np.prod(shape))).astype(np.float32).reshape(shape)
        blurred = ndimage.gaussian_filter(grid, 1.0, mode="constant", truncate=3)
        sums: Floats = ndimage.map_coordinates(blurred, places, np.float64, order=1)
        return sums

    count = gathered(None) + 1e-9
    means = np.stack([gathered(column) / count for column in samples.T], axis=1)
    on_a_wall = _SAMPLES_PER_SQUARE_METRE * _CELL**2 / np.sqrt(2 * np.pi)
    return Neighbourhood(count / on_a_wall, means[:, :3], means[:, 3:])
