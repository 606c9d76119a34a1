"""The cells on which the agent can stand, on every storey, and which of them adjoin."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from express_eqa.base.compiled import compiled
from express_eqa.world.navmesh.heightfield import BOTTOM, TOP, TREAD, Heightfield, Ints
from express_eqa.world.navmesh.rules import HABITAT, MIN_ISLAND_SIDE

Mask = NDArray[np.bool_]

DIRECTIONS = ((-1, 0), (0, 1), (1, 0), (0, -1))
"""(dx, dz) of a cell's four neighbours. Each is a quarter turn from the one before."""

_ABYSS, _SKY = -(1 << 20), 1 << 20
_BUMP_SIZES = (4, 16, 64, 256)
"""In cells. Small bumps go first, so that noise settles on whichever level is commoner nearby."""


@dataclass(frozen=True, eq=False)
class Ground:
    """n cells. Several may lie over one another."""

    x: Ints
    z: Ints
    levels: Ints
    """The height of the top of the solid underfoot."""
    neighbours: Ints
    """(n, 4) the cell that one can step to in each of the `DIRECTIONS`, or -1."""

    def only(self, keep: Mask) -> "Ground":
        renumbered = np.append(np.where(keep, np.cumsum(keep) - 1, -1), -1).astype(np.int32)
        return Ground(self.x[keep], self.z[keep], self.levels[keep], renumbered[self.neighbours[keep]])

    def cut(self, links: Mask) -> "Ground":
        """Without the (n, 4) `links`, which come in pairs."""
        return replace(self, neighbours=np.where(links, np.int32(-1), self.neighbours))

    def rises(self) -> Ints:
        """(n, 4) how many levels higher each neighbour is: 0 where there is none."""
        return np.where(self.neighbours >= 0, self.levels[self.neighbours] - self.levels[:, None], 0)

    def islands(self) -> Ints:
        """A label for each cell, shared by all that can be walked to from it."""
        return self.components(self.neighbours >= 0)

    def terraces(self) -> Ints:
        """A label for each cell, shared by all that can be walked to without changing level."""
        return self.components((self.neighbours >= 0) & (self.rises() == 0))

    def components(self, joined: Mask) -> Ints:
        """A label for each cell, shared by all that the (n, 4) links `joined` connect."""
        # Links come in pairs, so two of the four directions hold them all.
        cells, directions = np.nonzero(joined[:, :2])
        ends = cells.astype(np.int32), self.neighbours[cells, directions]
        graph = coo_array((np.ones(len(cells), np.bool_), ends), (len(joined),) * 2)
        return np.asarray(connected_components(graph, directed=False)[1], dtype=np.int32)


def find_ground(field: Heightfield) -> Ground:
    """Where Habitat's agent fits, by Recast's rules: gentle, with headroom, and clear of walls and drops."""
    return without_bumps(without_specks(eroded(standing_room(field), HABITAT.radius_cells)))


def standing_room(field: Heightfield) -> Ground:
    """Every tread with headroom that is not on a ledge."""
    depth, width = field.counts.shape
    first_gap = np.append(0, np.cumsum(field.counts + 1)).astype(np.int32)
    gaps = np.empty((first_gap[-1], 3), np.int32)
    _find_gaps(field, gaps)
    neighbours, safe = np.full((len(gaps), 4), -1, np.int32), np.zeros(len(gaps), np.bool_)
    _link_gaps(first_gap, gaps, width, field.headroom, field.climb, neighbours, safe)
    z, x = np.divmod(np.repeat(np.arange(depth * width, dtype=np.int32), np.diff(first_gap)), np.int32(width))
    return Ground(x, z, gaps[:, 0], neighbours).only(safe)


@compiled
def _find_gaps(field: Heightfield, gaps: Ints) -> None:
    """List the air below, between and above each column's spans: (floor, ceiling, has a tread)."""
    spans, counts, _, climb = field
    gap = 0
    for z, x in np.ndindex(counts.shape):
        gaps[gap, 0], gaps[gap, 2] = _ABYSS, False
        for span in range(counts[z, x]):
            top = spans[z, x, span, TOP]
            gaps[gap, 1] = spans[z, x, span, BOTTOM]
            gap += 1
            gaps[gap, 0], gaps[gap, 2] = top, top - spans[z, x, span, TREAD] // 2 <= climb
        gaps[gap, 1] = _SKY
        gap += 1


@compiled
def _link_gaps(
    first_gap: Ints, gaps: Ints, width: int, headroom: int, climb: int, neighbours: Ints, safe: Mask
) -> None:
    """Fill in each gap's neighbours, and whether it has a tread that is neither on a ledge nor too steep."""
    depth = (len(first_gap) - 1) // width
    for column in range(depth * width):
        for gap in range(first_gap[column], first_gap[column + 1]):
            floor, ceiling = gaps[gap, 0], gaps[gap, 1]
            lowest = highest = floor
            for direction, (dx, dz) in enumerate(DIRECTIONS):
                x, z = column % width + dx, column // width + dz
                if not (gaps[gap, 2] and 0 <= x < width and 0 <= z < depth):
                    lowest = _ABYSS - climb - 1
                    break
                for other in range(first_gap[z * width + x], first_gap[z * width + x + 1]):
                    level = gaps[other, 0]
                    opening = min(ceiling, gaps[other, 1]) - max(floor, level)
                    if opening >= headroom and level <= floor + climb:
                        lowest, highest = min(lowest, level), max(highest, level)
                        neighbours[gap, direction] = other
            safe[gap] = highest - lowest <= climb


def eroded(ground: Ground, radius: int) -> Ground:
    """Without the cells that are within `radius` cells of an edge."""
    return ground.only(~grown(ground, np.any(ground.neighbours < 0, axis=1), radius - 1))


def grown(ground: Ground, cells: Mask, rings: int) -> Mask:
    """The cells and those around them. Square and cross-shaped rings take turns, which is nearly round."""
    along_x, along_z = ground.neighbours[:, 0::2], ground.neighbours[:, 1::2]
    for ring in range(rings):
        for links in (ground.neighbours,) if ring % 2 else (along_x, along_z):
            cells = cells | np.append(cells, False)[links].any(axis=1)
    return cells


def without_specks(ground: Ground, least_cells: int = MIN_ISLAND_SIDE**2) -> Ground:
    islands = ground.islands()
    return ground.only(np.bincount(islands)[islands] >= least_cells)


def without_bumps(ground: Ground) -> Ground:
    """Level small bumps and pits, into which a scanned floor shatters when it lies near a voxel's top.

    A stair has both higher and lower neighbours, so it stays. No cell moves by more than one level.
    """
    lowest, highest = ground.levels - 1, ground.levels + 1
    terraces, rises = ground.terraces(), ground.rises()
    for size, way in itertools.product(_BUMP_SIZES, (-1, 1)):
        moves = np.bincount(terraces) <= size
        moves[terraces[np.nonzero(way * rises < 0)[0]]] = False
        if moves.any():
            levels = np.clip(ground.levels + way * moves[terraces], lowest, highest)
            ground = replace(ground, levels=levels.astype(np.int32))
            terraces, rises = ground.terraces(), ground.rises()
    return ground
