"""Trajectories that end on a view worth asking about, in scenes without annotations."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from express_eqa.authoring.trajectories import Trajectory, home_island, starts_for, walk
from express_eqa.authoring.viewpoints import PROBE
from express_eqa.base.geometry import Floats, Pose, wrap_angle
from express_eqa.world.follower import TURN_ANGLE
from express_eqa.world.simulator import Simulator

_Cell = tuple[int, ...]

_VIEWS_PER_SQUARE_METRE = 5
_FEWEST_VIEWS, _MOST_VIEWS = 100, 1500
_CLEARANCE = 0.2
_NEAR_METRES, _FAR_METRES = 0.9, 3.5
_CELL_METRES = 0.3
_BEND = 0.01
_EDGE_LEVELS = 12
_SEEN_BEFORE = 0.15
"""What detail is worth each further time that a view shows it."""
_APART_METRES, _APART_RADIANS = 1.5, math.radians(45)
_SHARED_VIEW = 0.05
_WALKS = 3


def survey(simulator: Simulator, rng: np.random.Generator) -> Iterator[Pose]:
    """Views from all over the scene. Each shows the most detail that those before it did not."""
    navmesh = simulator.navmesh
    island = home_island(simulator)
    count = int(np.clip(navmesh.area(island) * _VIEWS_PER_SQUARE_METRE, _FEWEST_VIEWS, _MOST_VIEWS))
    poses = [
        Pose.facing(navmesh.random_point(rng, island), TURN_ANGLE * rng.integers(12)) for _ in range(count)
    ]
    details = {
        pose: _detail(simulator, pose)
        for pose in poses
        if navmesh.clearance(pose.position) >= _CLEARANCE and simulator.is_indoors(pose.position)
    }
    seen: Counter[_Cell] = Counter()

    def novelty(pose: Pose) -> float:
        return sum(weight * _SEEN_BEFORE ** seen[cell] for cell, weight in details[pose].items())

    while details and details[best := max(details, key=novelty)]:
        yield best
        seen.update(details[best].keys())
        details = {pose: detail for pose, detail in details.items() if not _alike(pose, best)}


def trajectories_to(
    simulator: Simulator, views: Iterable[Pose], rng: np.random.Generator
) -> Iterator[Trajectory]:
    """A walk to each view that can be reached from some way off."""
    for view in views:
        starts = itertools.islice(starts_for(simulator, view.position, rng), _WALKS)
        if trajectory := next(filter(None, (walk(simulator.navmesh, start, view) for start in starts)), None):
            yield trajectory


def shows_elsewhere(simulator: Simulator, goal: Pose, other: Pose) -> bool:
    """Whether the two views have next to no surface in common, so that a thing in both is two things."""
    first, second = (
        set(_cells(PROBE.unproject(pose, simulator.render(pose, PROBE).depth, stride=2)))
        for pose in (goal, other)
    )
    return len(first & second) < _SHARED_VIEW * min(len(first), len(second))


def _detail(simulator: Simulator, pose: Pose) -> dict[_Cell, float]:
    """Where the view has outlines in both shape and colour, near enough to make out. A bare wall has none."""
    frame = simulator.render(pose, PROBE)
    # Inverse depth is linear across any flat surface.
    nearness = 1 / np.maximum(frame.depth, 0.1)
    bends = np.abs(np.diff(nearness, 2, axis=0))[:, 1:-1] + np.abs(np.diff(nearness, 2, axis=1))[1:-1]
    rgb = frame.rgb.astype(np.int16)
    edges = (np.abs(rgb[2:, 1:-1] - rgb[:-2, 1:-1]) + np.abs(rgb[1:-1, 2:] - rgb[1:-1, :-2])).max(axis=2)
    depth, points = frame.depth[1:-1, 1:-1], PROBE.unproject(pose, frame.depth)[1:-1, 1:-1]
    middle = np.abs(np.linspace(-1, 1, depth.shape[1])) < 0.7
    below_eyes = points[..., 1] < pose.position[1] + PROBE.mount_height
    outline = (bends > _BEND) & (edges > _EDGE_LEVELS) & (depth > _NEAR_METRES) & (depth < _FAR_METRES)
    # Holes in a scan, and walls against the lens, spoil a view.
    openness = float(np.mean(depth > _NEAR_METRES)) ** 4
    counts = Counter(_cells(points[outline & middle & below_eyes]))
    return {cell: math.sqrt(count) * openness for cell, count in counts.items()}


def _cells(points: Floats) -> Iterator[_Cell]:
    return map(tuple, np.floor(points.reshape(-1, 3) / _CELL_METRES).astype(int).tolist())


def _alike(first: Pose, second: Pose) -> bool:
    near = math.dist(first.position, second.position) < _APART_METRES
    return near and abs(wrap_angle(first.yaw - second.yaw)) < _APART_RADIANS
