"""Things as peaks of the odds that are painted on surfaces."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Floats
from express_eqa.mapping.grid import Mask

_MOST_POINTS = 1500
_EDGE, _SURELY_PART = 1.2, -0.3
"""A thing ends where the log odds have fallen that far below its peak, and below that level."""
_TOUCHING = 0.4
_LARGEST_RADIUS = 2.0
_LEAST_PROMINENCE = 0.7
"""A peak with a shallower valley than this between it and a higher one is part of that one."""

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Peak:
    """Connected surface points, by their indices, round the one with the highest odds."""

    top: int
    members: Indices


def find_peaks(points: Floats, odds: Floats, least: float, most: int = 8) -> list[Peak]:
    """The peaks of at least `least` that stand clear of higher ones, the highest first."""
    if not (odds >= least).any():
        return []
    likely = np.flatnonzero(odds > least - _EDGE)
    likely = likely[np.argsort(-odds[likely], kind="stable")[:_MOST_POINTS]]
    points, odds = points[likely], odds[likely]
    higher, lower = KDTree(points).query_pairs(_TOUCHING, output_type="ndarray").T
    ends = np.concatenate([higher, lower]), np.concatenate([lower, higher])
    touching = csr_array((np.ones(len(ends[0]), bool), ends), shape=(len(points), len(points)))
    peaks: list[Peak] = []
    for top in np.setdiff1d(np.flatnonzero(odds >= least), lower)[: 3 * most]:
        flood = partial(_flood, int(top), points, touching.indptr, touching.indices)
        if flood(odds > min(odds[top] - _LEAST_PROMINENCE, _SURELY_PART + 0.5))[0] == top:
            members = flood(odds > min(odds[top] - _EDGE, _SURELY_PART))
            peaks.append(Peak(int(likely[top]), likely[members[members >= top]]))
    return peaks[:most]


@compiled
def _flood(start: int, points: Floats, offsets: Indices, neighbours: Indices, allowed: Mask) -> Indices:
    """In order, the points near `start` that allowed ones join to it, in a graph of compressed rows."""
    reached = np.zeros(len(points), np.bool_)
    reached[start] = True
    waiting = [start]
    while waiting:
        point = waiting.pop()
        for other in neighbours[offsets[point] : offsets[point + 1]]:
            if allowed[other] and not reached[other]:
                reached[other] = ((points[other] - points[start]) ** 2).sum() < _LARGEST_RADIUS**2
                if reached[other]:
                    waiting.append(int(other))
    return np.flatnonzero(reached)
