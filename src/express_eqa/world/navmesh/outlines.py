"""The ground as level terraces with simple outlines. Neighbours share their borders exactly."""

import itertools
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import shapely

from express_eqa.world.navmesh.ground import Ground
from express_eqa.world.navmesh.heightfield import Ints
from express_eqa.world.navmesh.rules import CELL_SIZE, MAX_EDGE_ERROR

_SIDES = np.array([[(0, 0), (0, 1)], [(0, 1), (1, 1)], [(1, 1), (1, 0)], [(1, 0), (0, 0)]])
"""The (x, z) ends of a cell's side in each of the ground's directions. They run clockwise."""
_TOLERANCES = (MAX_EDGE_ERROR, MAX_EDGE_ERROR / 2, 0.0)
_MAX_EDGE_LENGTH = 2.0
"""Metres. Longer edges make slivers, whose midpoints send Detour's search the long way round furniture."""
_WALL = -1


@dataclass(frozen=True)
class Terrace:
    """A level, connected piece of ground."""

    level: int
    shape: shapely.Polygon
    """(x, z) in cells."""


@dataclass(eq=False)
class _Border:
    """A stretch of outline with one terrace on its right and one terrace, or a wall, on its left."""

    right: int
    left: int
    exact: shapely.LineString
    attempt: int = 0

    def simplified(self) -> shapely.LineString:
        line = self.exact.simplify(_TOLERANCES[self.attempt])
        return line.segmentize(_MAX_EDGE_LENGTH / CELL_SIZE)


def outline_terraces(ground: Ground) -> list[Terrace]:
    """Simplify every border, and less so wherever that would fold or cut a terrace."""
    labels = ground.terraces()
    borders: dict[int, list[_Border]] = defaultdict(list)
    for border in _trace_borders(ground, labels):
        borders[border.right].append(border)
        borders[border.left].append(border)
    borders.pop(_WALL)

    shapes = {}
    pending = set(borders)
    while pending:
        too_coarse: set[_Border] = set()
        for label in pending:
            lines = [border.simplified() for border in borders[label]]
            shapes[label] = _enclosed_shape(lines, [border.right == label for border in borders[label]])
            if shapes[label] is None:
                too_coarse.update(_to_refine(borders[label], lines))
        for border in too_coarse:
            border.attempt += 1
        pending = {label for border in too_coarse for label in (border.right, border.left)} - {_WALL}
    levels = ground.levels[np.unique(labels, return_index=True)[1]]
    return [Terrace(int(levels[label]), shapes[label]) for label in sorted(shapes)]


def _trace_borders(ground: Ground, labels: Ints) -> list[_Border]:
    beyond = np.append(labels, _WALL)[ground.neighbours]
    cells, directions = np.nonzero(beyond != labels[:, None])
    sides = np.stack([ground.x[cells], ground.z[cells]], axis=1)[:, None] + _SIDES[directions]
    owners, others = labels[cells], beyond[cells, directions]
    # Where a terrace touches itself corner to corner, its borders must end, or they would not be noded.
    starts, counts = np.unique(np.column_stack([owners, sides[:, 0]]), axis=0, return_counts=True)
    pinches = {(x, z) for _, x, z in starts[counts > 1].tolist()}

    once = owners > others
    pairs, groups = np.unique(np.column_stack([owners, others])[once], axis=0, return_inverse=True)
    order = np.argsort(groups.ravel(), kind="stable")
    bundles = shapely.multilinestrings(shapely.linestrings(sides[once][order]), indices=groups.ravel()[order])
    lines, bundle_of = shapely.get_parts(shapely.line_merge(bundles, directed=True), return_index=True)
    return [
        _Border(right, left, piece)
        for (right, left), line in zip(pairs[bundle_of].tolist(), lines, strict=True)
        for piece in _split(line, pinches)
    ]


def _split(line: shapely.LineString, cuts: set[tuple[int, int]]) -> list[shapely.LineString]:
    points = shapely.get_coordinates(line)
    ends = {0, len(points) - 1} | {i for i, (x, z) in enumerate(points.tolist()) if (x, z) in cuts}
    return [shapely.linestrings(points[a : b + 1]) for a, b in itertools.pairwise(sorted(ends))]


def _enclosed_shape(lines: list[shapely.LineString], clockwise: list[bool]) -> shapely.Polygon | None:
    """The one polygon that uses all the lines, each the right way round, if there is one."""
    outline = shapely.multilinestrings(lines)
    if not outline.is_simple and len(_clashing(lines)):
        return None
    shape = shapely.build_area(outline)
    area = sum(_swept_area(line) * (1 if way else -1) for line, way in zip(lines, clockwise, strict=True))
    whole = np.allclose([shape.area, shape.length], [area, outline.length], rtol=0, atol=1e-4)
    return shape if whole and shape.geom_type == "Polygon" and shape.is_valid else None


def _swept_area(line: shapely.LineString) -> float:
    x, z = shapely.get_coordinates(line).T
    return float(x[1:] @ z[:-1] - x[:-1] @ z[1:]) / 2


def _clashing(lines: list[shapely.LineString]) -> Ints:
    """The indices of lines that meet another anywhere but at the ends of both."""
    shapes = np.array(lines)
    first, second = shapely.STRtree(shapes).query(shapes, predicate="intersects")
    first, second = first[first != second], second[first != second]
    ends = shapely.union(shapely.get_point(shapes[first], 0), shapely.get_point(shapes[first], -1))
    clash = ~shapely.covers(ends, shapely.intersection(shapes[first], shapes[second]))
    return np.union1d(first[clash], second[clash])


def _to_refine(borders: list[_Border], lines: list[shapely.LineString]) -> list[_Border]:
    """The borders that are to blame for a broken terrace, or all of them when none stands out."""
    for suspects in ([borders[i] for i in _clashing(lines)], borders):
        if coarse := [border for border in suspects if border.attempt + 1 < len(_TOLERANCES)]:
            return coarse
    raise AssertionError("exact borders always enclose their terrace")
