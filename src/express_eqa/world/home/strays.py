"""Geometry that lies far from everything else: specks seen through a window, and vertices flung away."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from express_eqa.world.meshes.parts import Part, join_parts, part_bounds, without_unused_vertices

_STRAY_SHARE = 0.03
_MOST_SAMPLES = 200_000


def without_strays(parts: Sequence[Part], margin: float = 1.0) -> list[Part]:
    """Nothing is left farther from the bulk of the mesh than `margin` times its length.

    Any unit and axis will do. A triangle with only some corners out there is shortened, since it may be half
    of a floor.
    """
    vertices, triangles = join_parts(parts)
    corners = vertices[triangles[:: len(triangles) // _MOST_SAMPLES + 1]].astype(np.float64)
    # A triangle counts as a square on its shortest edge, which a flung corner cannot enlarge.
    ends = np.stack([corners, np.roll(corners, 1, axis=1)], axis=2)
    squares = np.square(ends[:, :, 0] - ends[:, :, 1]).sum(axis=2)
    points, weights = ends[np.arange(len(ends)), squares.argmin(axis=1)], squares.min(axis=1)
    if not weights.any():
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
    kept = []
    for part in parts:
        pulled = np.clip(part.vertices, low, high)
        near = (pulled == part.vertices).all(axis=1)[part.triangles].any(axis=1)
        if near.any():
            kept.append(
                without_unused_vertices(replace(part, vertices=pulled, triangles=part.triangles[near]))
            )
    return kept
