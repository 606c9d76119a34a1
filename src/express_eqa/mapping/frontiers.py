"""Where explored space ends, and how much each such place is worth visiting."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Floats
from express_eqa.mapping.floor_plan import FloorPlan
from express_eqa.mapping.grid import Point
from express_eqa.mapping.settings import FrontierSettings

_SIDE_CHECK_CELLS = 10
_WALL_MARGIN_CELLS = 2
_ROUND = np.divmod(np.arange(9), 3)
_SOBEL = np.array([[-1, 0, 1, -2, 0, 2, -1, 0, 1], [-1, -2, -1, 0, 0, 0, 1, 2, 1]]).T


@dataclass(frozen=True, eq=False)
class Frontiers:
    points: Floats
    """(n, 2) world (x, z)."""
    normals: Floats
    """(n, 2) unit vectors that point into unexplored space."""


def find_frontiers(plan: FloorPlan, settings: FrontierSettings, rng: np.random.Generator) -> Frontiers:
    unexplored = ~plan.explored
    least, most = settings.min_unexplored_neighbours, settings.max_unexplored_neighbours
    # Each cell's neighbours, with the grid's edge repeated.
    padded = np.pad(unexplored.view(np.int8), 1, "edge")
    columns = padded[:-2] + padded[1:-1] + padded[2:]
    neighbours = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:] - unexplored
    found = np.flatnonzero(plan.island & (neighbours >= least) & (neighbours <= most))
    cells = np.stack(np.divmod(found, unexplored.shape[1]), axis=1)
    if len(cells) > settings.cluster_above:
        cells = cluster_centres(cells, settings.cluster_radius_cells)
    points = plan.grid.points(cells)
    around = padded[cells[:, :1] + _ROUND[0], cells[:, 1:] + _ROUND[1]]
    gradient = around @ _SOBEL
    angles = np.arctan2(gradient[:, 1].astype(float), gradient[:, 0].astype(float))
    angles = np.where(gradient.any(axis=1), angles, rng.uniform(0, math.tau, len(cells)))
    normals = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    reach = _SIDE_CHECK_CELLS * plan.grid.cell_size
    ahead, behind = (
        _along(plan, unexplored, Frontiers(points, side), reach).sum(axis=1) for side in (normals, -normals)
    )
    return Frontiers(points, np.where((behind > ahead)[:, None], -normals, normals))


@compiled
def cluster_centres(cells: NDArray[np.intp], radius: int) -> NDArray[np.intp]:
    """The cell nearest the mean of each chain of cells within `radius` of another. Lone cells are noise."""
    taken, centres, count = np.zeros(len(cells), np.bool_), np.empty_like(cells), 0
    order = np.argsort(cells[:, 0])
    rows = cells[order, 0]
    for first in range(len(cells)):
        if taken[first]:
            continue
        chain, taken[first] = [first], True
        reached = 0
        while reached < len(chain):
            row, column = cells[chain[reached]]
            reached += 1
            for other in order[np.searchsorted(rows, row - radius) : np.searchsorted(rows, row + radius + 1)]:
                if abs(cells[other, 1] - column) <= radius and not taken[other]:
                    taken[other] = True
                    chain.append(other)
        if len(chain) > 1:
            members = cells[np.array(sorted(chain))]
            centres[count] = members[((members - members.sum(axis=0) / len(chain)) ** 2).sum(axis=1).argmin()]
            count += 1
    return centres[:count]


def frontier_probabilities(
    plan: FloorPlan, frontiers: Frontiers, values: Floats, yaw: float, settings: FrontierSettings
) -> Floats:
    """The chance of choosing each frontier: more where much is unexplored, free, valued and near."""
    unexplored = _along(plan, ~plan.explored, frontiers, settings.unexplored_range).mean(axis=1)
    free = _along(plan, plan.free, frontiers, settings.free_range).mean(axis=1)
    ahead = _along(plan, values, frontiers, settings.value_range)
    value_ahead = ahead.sum(axis=1) / np.maximum((ahead > 0).sum(axis=1), 1)
    distance = np.linalg.norm(frontiers.points - plan.here, axis=1)
    log_weights = (
        unexplored / settings.unexplored_temperature
        + free / settings.free_temperature
        + plan.grid.sample(values, frontiers.points) / settings.value_temperature
        + value_ahead / settings.value_ahead_temperature
        - distance / settings.distance_temperature
    )
    facing = frontiers.normals @ (-math.sin(yaw), -math.cos(yaw))
    straight_ahead = facing > math.cos(math.radians(settings.near_angle_degrees))
    log_weights[straight_ahead & (distance < settings.near_distance)] += math.log(settings.near_penalty)
    weights: Floats = np.exp(log_weights - log_weights.max())
    return weights / float(weights.sum())


def viewpoint(plan: FloorPlan, point: Floats, normal: Floats, standoff: float) -> Point | None:
    """Where to stand to look at a frontier: back from it, clear of walls. None when there is no room."""
    size = plan.grid.cell_size
    track = point - normal * size * np.arange(round(standoff / size) + 1)[:, None]
    obstacles = np.flatnonzero(~plan.grid.sample(plan.island, track))
    steps = int(obstacles[0]) - _WALL_MARGIN_CELLS if len(obstacles) else len(track) - 1
    return (float(track[steps, 0]), float(track[steps, 1])) if steps >= 0 else None


def _along(plan: FloorPlan, layer: NDArray[np.generic], frontiers: Frontiers, reach: float) -> Floats:
    """(frontiers, samples) of a layer, a cell apart along each normal and through any wall."""
    size = plan.grid.cell_size
    distances = size * np.arange(1, max(round(reach / size), 1) + 1)
    track = frontiers.points[:, None] + frontiers.normals[:, None] * distances[:, None]
    return plan.grid.sample(layer, track).astype(np.float64)
