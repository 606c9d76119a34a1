"""The places where the subject may be, and how far each is to be believed."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from express_eqa.base.geometry import Floats
from express_eqa.mapping.grid import Mask, Point

_MOST_LEADS = 8
_MOST_POINTS = 1500
_EDGE = 1.2
"""A thing ends where the log odds have fallen this far below its peak."""
_SURELY_PART = -0.3
_TOUCHING = 0.4
_LARGEST_RADIUS = 2.0
_DIP = 0.7
"""A peak with a shallower dip than this between it and a higher one is only that one's shoulder."""

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Peak:
    """Connected surface points, by their indices, round the one with the highest odds."""

    top: int
    members: Indices


@dataclass(frozen=True, eq=False)
class Lead:
    points: Floats
    """(n, 3) on its surface."""
    front: Point
    """The open floor nearest to it, on the side that it was seen from."""
    score: float
    """From 0 to 1: how likely it is to be what the question means."""
    company: list[tuple[Floats, float]]
    """The points of each thing beside it that may be the question's other thing, and how likely that is."""

    @property
    def centre(self) -> Point:
        x, z = np.median(self.points[:, ::2], axis=0)
        return float(x), float(z)

    def is_near(self, point: Point, distance: float) -> bool:
        return math.dist(self.centre, point) < distance


def find_peaks(points: Floats, odds: Floats, least: float) -> list[Peak]:
    """The peaks of at least `least` that stand clear of higher ones, the highest first."""
    likely = np.flatnonzero(odds > least - _EDGE)
    likely = likely[np.argsort(-odds[likely], kind="stable")[:_MOST_POINTS]]
    points, odds = points[likely], odds[likely]
    higher, lower = KDTree(points).query_pairs(_TOUCHING, output_type="ndarray").T
    peaks = []
    for peak in np.setdiff1d(np.flatnonzero(odds >= least), lower)[: 3 * _MOST_LEADS]:
        near = np.linalg.norm(points - points[peak], axis=1) < _LARGEST_RADIUS
        summit = _joined_to(peak, near & (odds > min(odds[peak] - _DIP, _SURELY_PART + 0.5)), higher, lower)
        if summit.min() == peak:
            members = _joined_to(peak, near & (odds > min(odds[peak] - _EDGE, _SURELY_PART)), higher, lower)
            peaks.append(Peak(int(likely[peak]), likely[members[members >= peak]]))
    return peaks[:_MOST_LEADS]


def _joined_to(start: int, allowed: Mask, first: Indices, second: Indices) -> Indices:
    kept = allowed[first] & allowed[second]
    graph = coo_array((np.ones(kept.sum()), (first[kept], second[kept])), shape=(len(allowed),) * 2)
    labels = connected_components(graph, directed=False)[1]
    return np.flatnonzero(labels == labels[start])
