"""Telling floors and stairs from the furniture that an agent could climb.

The ground is split into surfaces at every step. A small surface whose edges fall away is a tread or a piece
of furniture. It is a tread if a climb from one floor to another passes over it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Floats
from express_eqa.world.navmesh.ground import DIRECTIONS, Ground, Mask, grown
from express_eqa.world.navmesh.heightfield import TOP, Heightfield, Ints, span_under
from express_eqa.world.navmesh.rules import CELL_SIZE, Rules

_SMOOTH = 0.08
"""Metres between neighbouring cells of one surface: a rug, a threshold or a slope."""
_SPECK, _SMALLEST_FLOOR, _LARGEST_FURNITURE = 0.1, 0.9, 5.5
"""Square metres."""
_ONE_STEP, _TWO_STEPS, _TALLEST_FURNITURE = 0.12, 0.28, 1.3
"""Falls, in metres."""
_OPEN_TO_A_STEP, _OPEN_TO_A_FALL, _FREE_STANDING = 0.4, 0.2, 0.5
"""Shares of a surface's edge. A raised room is open only at its door, and a bed along a side at least."""
_FLIGHT = 4
"""Steps. A frame, a mattress and a duvet make three."""
_EDGE = 8
"""Cells beyond the agent's radius within which a rounded edge has fallen."""


@dataclass(frozen=True, eq=False)
class Surfaces:
    """What each cell of the ground is."""

    floor: Mask
    margin: Mask
    """The cells to drop so that furniture joins nothing. As in Habitat, a large top stays, as an island."""


def smooth_links(ground: Ground, rules: Rules) -> Mask:
    """(n, 4): the links that cross no step."""
    return (ground.neighbours >= 0) & (np.abs(ground.rises()) <= rules.levels(_SMOOTH))


def classify(ground: Ground, field: Heightfield, rules: Rules) -> Surfaces:
    smooth = smooth_links(ground, rules)
    labels = ground.components(smooth)
    cells, directions = np.nonzero(~smooth)
    starts = np.column_stack([ground.x[cells], ground.z[cells], ground.levels[cells], directions])
    falls = rules.cell_height * _falls(
        field, starts, rules.radius_cells + _EDGE, rules.levels(_TALLEST_FURNITURE)
    )
    edges = np.bincount(labels[cells])
    stepped, fallen = (
        np.bincount(labels[cells], falls >= least) / edges for least in (_ONE_STEP, _TWO_STEPS)
    )
    # With the margin that the agent's radius took from it.
    areas = (np.bincount(labels) + edges * rules.radius_cells) * CELL_SIZE**2
    raised = (stepped >= _OPEN_TO_A_STEP) | (fallen >= _OPEN_TO_A_FALL)
    floors = (areas > _LARGEST_FURNITURE) | (~raised & (areas >= _SMALLEST_FLOOR))

    cells, directions = np.nonzero(~smooth & (ground.rises() > 0))
    steps = np.unique(np.column_stack([labels[cells], labels[ground.neighbours[cells, directions]]]), axis=0)
    # However large, a table has no steps to it.
    floors &= (fallen < _FREE_STANDING) | np.isin(np.arange(len(floors)), steps)
    floors[labels[ground.levels.argmin()]] |= not floors.any()
    # However small, what has a whole flight to itself is a landing.
    flights = _steps_from(steps, _between(steps, floors))
    floors |= np.isfinite(flights) & (flights >= _FLIGHT) & (areas >= _SMALLEST_FLOOR)
    sills = np.bincount(steps[floors[steps[:, 0]], 1], minlength=len(floors)) > 1
    furniture = ~(_between(steps, floors) | sills)[labels]
    rim = furniture & np.append(~furniture, False)[ground.neighbours].any(axis=1)
    # The agent keeps its distance from furniture, but not from a speck on a scanned stair.
    sizeable = (np.bincount(labels) * CELL_SIZE**2 >= _SPECK)[labels]
    return Surfaces(floors[labels], rim | grown(ground, rim & sizeable, rules.radius_cells))


def _between(steps: NDArray[np.integer], floors: Mask) -> Mask:
    """The floors, and the surfaces on a climb from one to another."""
    return np.isfinite(_steps_from(steps, floors) + _steps_from(steps[:, ::-1], floors))


def _steps_from(steps: NDArray[np.integer], sources: Mask) -> Floats:
    """How many (from, to) `steps` lead to each surface from the nearest of the `sources`."""
    ends = steps[:, 0].astype(np.int32), steps[:, 1].astype(np.int32)
    graph = coo_array((np.ones(len(steps)), ends), (len(sources),) * 2).tocsr()
    return np.asarray(dijkstra(graph, indices=np.flatnonzero(sources), min_only=True))


@compiled
def _falls(field: Heightfield, starts: Ints, length: int, deepest: int) -> Floats:
    """How many levels the ground falls on each walk (x, z, level, direction), before a wall or a void."""
    spans, counts, headroom, climb = field
    falls = np.zeros(len(starts))
    for walk in range(len(starts)):
        x, z, start, direction = starts[walk]
        (dx, dz), level = DIRECTIONS[direction], start
        for _ in range(length):
            x, z = x + dx, z + dz
            if not (0 <= z < counts.shape[0] and 0 <= x < counts.shape[1]):
                break
            under = span_under(spans, counts, z, x, level + headroom)
            if under < 0 or not start - deepest <= spans[z, x, under, TOP] <= level + climb:
                break
            level = spans[z, x, under, TOP]
            falls[walk] = max(falls[walk], start - level)
    return falls
