"""The heights of a scene's floors."""

import numpy as np

from express_eqa.base.geometry import Floats

_THICKNESS = 0.12
"""Metres either way within which ground belongs to one floor."""
_LEAST_AREA, _LEAST_SHARE = 3.0, 0.04
"""In square metres, and of the largest floor. Anything smaller is a landing."""


def floor_heights(heights: Floats, areas: Floats, apart: float) -> tuple[float, ...]:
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
        near[np.abs(heights - median) < apart] = -1
    return tuple(sorted(floors))
