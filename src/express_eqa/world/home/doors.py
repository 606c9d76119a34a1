"""Taking out the shut doors between rooms.

A name only makes a part a candidate, since cupboards, ovens and windows have doors and hinges too. A room's
door is also a tall, thin leaf that fills an opening, with a floor and room to stand on both sides.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from express_eqa.base.geometry import Floats
from express_eqa.world.home.names import is_named_door
from express_eqa.world.meshes.parts import Part, join_parts, without_unused_vertices
from express_eqa.world.navmesh.ground import Mask

_HEIGHTS, _WIDTHS, _THICKEST = (1.6, 3.2), (0.25, 2.6), 0.4
_STANDING_ROOM = 0.7
"""Metres from the leaf's middle. A wardrobe is less deep, and a corridor wider."""
_HANDLE, _JAMB, _AJAR, _SILL = 0.12, 0.15, 0.4, 0.35


@dataclass(frozen=True, eq=False)
class _Leaf:
    """A box, whose own axes are along the leaf, up from its foot, and through it."""

    foot: Floats
    axes: Floats
    width: float
    height: float
    thickness: float

    @classmethod
    def around(cls, points: Floats) -> "_Leaf | None":
        """None unless the points have a door's size."""
        bottom, height = float(points[:, 1].min()), float(np.ptp(points[:, 1]))
        if not _HEIGHTS[0] <= height <= _HEIGHTS[1]:
            return None
        # Its top has no handles to turn the box askew.
        top = shapely.multipoints(points[points[:, 1] > bottom + 0.75 * height, ::2])
        sides = np.diff(shapely.get_coordinates(shapely.oriented_envelope(top)), axis=0)
        if not len(sides):
            return None
        x, z = max(sides, key=np.linalg.norm) / np.linalg.norm(sides, axis=1).max()
        axes = np.array([(x, 0, z), (0, 1, 0), (-z, 0, x)])
        local = points @ axes.T
        width, _, thickness = np.ptp(local, axis=0)
        if not (_WIDTHS[0] <= width <= _WIDTHS[1] and thickness <= min(_THICKEST, width / 2)):
            return None
        middle = (local.min(axis=0) + local.max(axis=0)) / 2
        return cls(np.array([middle[0], bottom, middle[2]]) @ axes, axes, width, height, thickness)

    def local(self, points: Floats) -> Floats:
        return (points - self.foot) @ self.axes.T


def open_doors(parts: Sequence[Part]) -> tuple[list[Part], int]:
    """The parts without the doors' leaves, handles and panes, and how many leaves those were."""
    named = [is_named_door(part) for part in parts]
    if not any(named):
        return list(parts), 0
    vertices, triangles = join_parts(parts)
    sizes = [len(part.triangles) for part in parts]
    pieces = _pieces(parts, named)
    order = np.argsort(pieces, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(pieces[order])) + 1)
    corners, is_named = vertices[triangles], np.repeat(named, sizes)
    low, high = corners.min(axis=1), corners.max(axis=1)
    gone, count = np.zeros(len(triangles), bool), 0
    for own in members:
        leaf = _Leaf.around(corners[own].reshape(-1, 3).astype(np.float64)) if is_named[own[0]] else None
        if leaf is None or gone[own].all():
            continue
        near = np.flatnonzero(
            ((low < high[own].max(axis=0) + 1) & (high > low[own].min(axis=0) - 1)).all(axis=1)
        )
        local = leaf.local(corners[near].astype(np.float64))
        fitted = np.zeros(len(near), bool)
        for piece in _pieces_inside(leaf, local, pieces[near], is_named[near]):
            fitted |= (pieces[near] == piece) & (np.sum(pieces[near] == piece) == len(members[piece]))
        if _in_the_way(leaf, local[fitted & ~gone[near]]) and _is_between_rooms(leaf, local[~fitted]):
            gone[near[fitted]] = True
            count += 1
    kept = (
        without_unused_vertices(replace(part, triangles=part.triangles[~out])) if out.any() else part
        for part, out in zip(parts, np.split(gone, np.cumsum(sizes)[:-1]), strict=True)
    )
    return [part for part in kept if len(part.triangles)], count


def _pieces(parts: Sequence[Part], named: Sequence[bool]) -> np.ndarray:
    """A number from 0 for each triangle. A part that may hold several doors is split into its pieces."""
    numbers, first = [], 0
    for part, is_named in zip(parts, named, strict=True):
        own = np.zeros(len(part.triangles), np.int64)
        tall = np.ptp(part.vertices[:, 1]) >= _HEIGHTS[0]
        if is_named and tall and _Leaf.around(part.vertices.astype(np.float64)) is None:
            welded = np.unique(np.round(part.vertices, 4), axis=0, return_inverse=True)[1].ravel()[
                part.triangles
            ]
            links = np.repeat(welded[:, 0], 2), welded[:, 1:].ravel()
            graph = coo_array((np.ones(len(links[0]), bool), links), (len(part.vertices),) * 2)
            own = np.unique(
                connected_components(graph, directed=False)[1][welded[:, 0]], return_inverse=True
            )[1]
        numbers.append(first + own)
        first += own.max() + 1
    return np.concatenate(numbers)


def _pieces_inside(leaf: _Leaf, local: Floats, pieces: np.ndarray, named: Mask) -> Iterator[int]:
    """The leaf and its fittings, but not its frame. What has no door's name must be well inside."""
    slack = np.where(named, 0.02, -0.01)[:, None]
    inside = (
        (np.abs(local[..., 0]) <= leaf.width / 2 + slack)
        & (np.abs(local[..., 1] - leaf.height / 2) <= leaf.height / 2 + slack)
        & (np.abs(local[..., 2]) <= leaf.thickness / 2 + np.where(named, 2, 1)[:, None] * _HANDLE)
    ).all(axis=1)
    for piece in np.setdiff1d(pieces[inside], pieces[~inside]):
        own = local[pieces == piece]
        is_frame = np.ptp(own[..., 0]) > 0.9 * leaf.width and np.ptp(own[..., 1]) > 0.9 * leaf.height
        if not is_frame or _in_the_way(leaf, own):
            yield int(piece)


def _in_the_way(leaf: _Leaf, local: Floats) -> bool:
    return _touches(local, (-0.1 * leaf.width, 0.04, -1), (0.1 * leaf.width, 0.75 * leaf.height, 1))


def _is_between_rooms(leaf: _Leaf, others: Floats) -> bool:
    """`others` are the (n, 3, 3) triangles around, in the leaf's axes."""
    half, depth = leaf.width / 2, leaf.thickness / 2 + _JAMB
    # A door that stands open has one edge free.
    for edge in (-half, half):
        if not _touches(others, (edge - _JAMB, 1.2, -_AJAR), (edge + _JAMB, 1.5, _AJAR)):
            return False
    places = [(along * half, way) for way in (-1, 1) for along in (-0.5, 0.05, 0.5)]
    free = [_ray(others, (x, 1.4, 0), (0, 0, way)) > _STANDING_ROOM for x, way in places]
    floor = [_ray(others, (x, 1.4, way * (depth + 0.1)), (0, -1, 0)) < 1.4 + _SILL for x, way in places]
    return bool(np.reshape([free, floor], (4, 3)).any(axis=1).all())


def _touches(triangles: Floats, low: Sequence[float], high: Sequence[float]) -> bool:
    """By the triangles' boxes."""
    return bool(((triangles.min(axis=1) <= high) & (triangles.max(axis=1) >= low)).all(axis=1).any())


def _ray(triangles: Floats, start: Sequence[float], direction: Sequence[float]) -> float:
    """Metres to the first triangle, from either side."""
    a, b, c = np.moveaxis(triangles - start, 1, 0)
    sides = np.stack([np.cross(b, c), np.cross(c, a), np.cross(a, b)]) @ np.asarray(direction, np.float64)
    total = sides.sum(axis=0)
    crossed = ((sides >= 0).all(axis=0) | (sides <= 0).all(axis=0)) & (np.abs(total) > 1e-12)
    distances = (a * np.cross(b, c)).sum(axis=1)[crossed] / total[crossed]
    return float(distances[distances >= 0].min(initial=np.inf))
