"""The heights of a scene's floors."""

import numpy as np

from express_eqa.base.geometry import Floats
from express_eqa.world.home.enclosure import SAMPLE_AREA
from express_eqa.world.meshes.parts import area_vectors
from express_eqa.world.navmesh.mesh import NavMesh

_THICKNESS = 0.12
"""Metres either way within which ground belongs to one floor."""
_LEAST_AREA, _LEAST_SHARE = 3.0, 0.04
"""In square metres, and of the largest floor."""
_HALF_STOREY, _LANDING_SHARE = 2.0, 0.15
"""Within that many metres of a floor, ground with less than this share of its area is a landing."""


def spot_storeys(spots: Floats) -> tuple[float, ...]:
    """From the (n, 3) samples of a home's floor."""
    return _floor_heights(spots[:, 1], np.full(len(spots), SAMPLE_AREA), apart=0.7)


def navmesh_storeys(navmesh: NavMesh) -> tuple[float, ...]:
    """From a navmesh by Habitat's rules, which make ground of roofs and table tops too."""
    corners = navmesh.triangles()
    heights, areas = corners[:, :, 1].mean(axis=1), np.linalg.norm(area_vectors(corners), axis=1)
    inside = heights < navmesh.bounds[1][1] - 1
    return _floor_heights(heights, areas * inside if inside.any() else areas, apart=1.2)


def _floor_heights(heights: Floats, areas: Floats, apart: float) -> tuple[float, ...]:
    """The heights at which most of the ground lies, ascending and at least `apart` metres from each other."""
    order = np.argsort(heights, kind="stable")
    heights, below = heights[order], np.cumsum(np.append(0, areas[order]))
    first, last = (
        np.searchsorted(heights, heights - _THICKNESS),
        np.searchsorted(heights, heights + _THICKNESS),
    )
    near = below[last] - below[first]
    least = min(max(_LEAST_AREA, _LEAST_SHARE * near.max()), near.max())
    floors = []
    while near[best := near.argmax()] >= least:
        median = heights[np.searchsorted(below[1:], below[first[best]] + near[best] / 2)]
        floors.append(round(float(median), 3) + 0.0)
        away = np.abs(heights - median)
        near[(away < apart) | ((away < _HALF_STOREY) & (near < _LANDING_SHARE * near[best]))] = -1
    return tuple(sorted(floors))
