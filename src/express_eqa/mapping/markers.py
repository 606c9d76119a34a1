"""Floor points in view, spread apart, for a model to choose between."""

import math

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Camera, Floats, Pose
from express_eqa.mapping.floor_plan import FloorPlan, cells_in_the_way
from express_eqa.mapping.grid import Mask, Point
from express_eqa.mapping.settings import MarkerSettings


def choose_markers(
    plan: FloorPlan, pose: Pose, camera: Camera, settings: MarkerSettings, rng: np.random.Generator
) -> list[Point]:
    """At least one point. Where no spread of them is in view, it is the furthest free floor ahead."""
    cells = _floor_ahead(plan, pose, camera, settings)
    candidates = plan.grid.points(cells[rng.permutation(len(cells))[: settings.samples]])
    in_the_way = cells_in_the_way(plan.grid, ~plan.free, plan.here, candidates)
    candidates = candidates[in_the_way <= settings.max_blocked_cells]
    distances = np.linalg.norm(candidates - plan.here, axis=1)
    in_range = candidates[(distances > settings.min_distance) & (distances < settings.max_distance)]
    if len(in_range) >= settings.min_candidates:
        markers = farthest_points(in_range, settings.count, settings.min_separation)
        if len(markers) >= settings.min_count:
            return markers
    if len(candidates) == 0:
        return [plan.here]
    x, z = candidates[distances.argmax()]
    return [(float(x), float(z))]


def farthest_points(points: Floats, count: int, min_separation: float) -> list[Point]:
    """Farthest-point sampling of (n, 2) points from the first on, while they stay that far apart."""
    chosen: list[Point] = []
    gaps = np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)) and gaps.max() > min_separation:
        x, z = points[gaps.argmax()]
        chosen.append((float(x), float(z)))
        gaps = np.minimum(gaps, np.linalg.norm(points - (x, z), axis=1))
    return chosen


def _floor_ahead(plan: FloorPlan, pose: Pose, camera: Camera, settings: MarkerSettings) -> NDArray[np.intp]:
    half_width = float(max(camera.width / 2 - settings.side_margin, camera.width / 4))
    grid, (x, z) = plan.grid, plan.here
    xs = (np.arange(grid.shape[1]) + 0.5) * grid.cell_size + grid.origin[0] - x
    zs = (np.arange(grid.shape[0]) + 0.5) * grid.cell_size + grid.origin[1] - z
    return _cells_in_view(
        plan.island, xs, zs, pose.yaw, settings.camera_offset, camera.focal_length, half_width
    )


@compiled
def _cells_in_view(
    mask: Mask, xs: Floats, zs: Floats, yaw: float, offset: float, focal: float, half_width: float
) -> NDArray[np.intp]:
    """`xs` and `zs` are the columns and rows from the agent. The camera stands `offset` ahead of it."""
    sin, cos = math.sin(yaw), math.cos(yaw)
    cells, count = np.empty((np.count_nonzero(mask), 2), np.intp), 0
    for row, z in enumerate(zs):
        for column, x in enumerate(xs):
            if (
                mask[row, column]
                and abs(x * cos - z * sin) * focal < (-x * sin - z * cos - offset) * half_width
            ):
                cells[count, 0], cells[count, 1] = row, column
                count += 1
    return cells[:count]
