"""Geometry that lies far from everything else: specks seen through a window, and vertices flung away."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from express_eqa.world.meshes.parts import Part, join_parts, part_bounds, without_unused_vertices

_STRAY_SHARE = 0.03
_FEWEST_FOR_A_BULK, _MOST_SAMPLES = 8, 200_000
"""Triangles."""


def without_strays(parts: Sequence[Part], margin: float = 1.0) -> list[Part]:
    """Nothing is left farther from the bulk of the mesh than `margin` times its length.

    Any unit and axis will do. A stray vertex that has neighbours in the bulk goes back among them.
    """
    vertices, triangles = join_parts(parts)
    corners = vertices[triangles[:: len(triangles) // _MOST_SAMPLES + 1]].astype(np.float64)
    # A triangle counts as a square on its shortest edge, which a flung corner cannot enlarge.
    ends = np.stack([corners, np.roll(corners, 1, axis=1)], axis=2)
    squares = np.square(ends[:, :, 0] - ends[:, :, 1]).sum(axis=2)
    points, weights = ends[np.arange(len(ends)), squares.argmin(axis=1)], squares.min(axis=1)
    if np.count_nonzero(weights) < _FEWEST_FOR_A_BULK:
        return list(parts)
    low, high = np.quantile(
        points.reshape(-1, 3),
        (_STRAY_SHARE, 1 - _STRAY_SHARE),
        axis=0,
        weights=weights.repeat(2),
        method="inverted_cdf",
    )
    length = margin * (high - low).max()
    low, high = (low - length).astype(np.float32), (high + length).astype(np.float32)
    bounds = part_bounds(parts)
    if (bounds[0] >= low).all() and (bounds[1] <= high).all():
        return list(parts)
    mended = (_mended(part, ((part.vertices < low) | (part.vertices > high)).any(axis=1)) for part in parts)
    return [part for part in mended if len(part.triangles)]


def _mended(part: Part, stray: NDArray[np.bool_]) -> Part:
    if not stray.any():
        return part
    triangles = part.triangles[~stray[part.triangles].all(axis=1)]
    spikes = triangles[stray[triangles].any(axis=1)]
    ends, others = np.tile(spikes, 2).ravel(), spikes[:, [1, 2, 0, 2, 0, 1]].ravel()
    ends, others = ends[stray[ends] & ~stray[others]], others[stray[ends] & ~stray[others]]
    vertices = np.where(stray[:, None], np.float32(0), part.vertices)
    np.add.at(vertices, ends, part.vertices[others] / np.bincount(ends)[ends, None])
    return without_unused_vertices(replace(part, vertices=vertices, triangles=triangles))
