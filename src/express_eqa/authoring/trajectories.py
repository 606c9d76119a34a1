"""Walks from a start to a goal, in the benchmark's discrete actions."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import cast

import numpy as np

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Box, Pose, Vec3
from express_eqa.benchmarks.question import ActionName, Question, RecordedAction
from express_eqa.world.follower import follow
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.simulator import Simulator
from express_eqa.world.starting import indoor_start

_SHORTEST_METRES, _LONGEST_METRES = 3.0, 15.0
_LONGEST_BY_STAIRS = 25.0
_SHORTEST_IN_SMALL_SCENES = 1.0
_SAME_FLOOR_METRES = 0.5
_START_CLEARANCE = 0.2
_HEADROOM_METRES = 1.0
_DRAWS = 60


@dataclass(frozen=True)
class Trajectory:
    start: Pose
    actions: tuple[RecordedAction, ...]
    geodesic_distance: float

    @property
    def goal(self) -> Pose:
        """Where the last action ends, as in the official records."""
        return self.actions[-1].pose


@dataclass(frozen=True)
class Pair:
    """A question and its answer, about a trajectory's goal view."""

    type: str
    question: str
    answer: str
    provenance: str
    evidence: tuple[Box, ...] = ()


def home_island(simulator: Simulator) -> int | None:
    """The connected floor that a set is built on: where `eqa ask` starts, or a Habitat scene's largest."""
    navmesh, rng = simulator.navmesh, np.random.default_rng(0)
    if not simulator.files.is_habitat and simulator.settings.rules != "habitat":
        return navmesh.island(indoor_start(simulator, rng).position)
    # A flat roof may be larger, but has nothing above it.
    points = [navmesh.random_point(rng) for _ in range(200)]
    islands = Counter(navmesh.island(p) for p in points if navmesh.bounds[1][1] - p[1] > _HEADROOM_METRES)
    return max(
        (island for island in islands if island is not None), key=navmesh.area, default=navmesh.largest_island
    )


def starts_for(
    simulator: Simulator, goal: Vec3, rng: np.random.Generator, other_floor: float | None = None
) -> Iterator[Pose]:
    """Random starts on the goal's floor, 3 to 15 m away. Nearer ones come last, for scenes with no others.

    Given the height of an `other_floor`, they are on that, and up to 25 m away.
    """
    navmesh = simulator.navmesh
    island = navmesh.island(goal)
    longest = _LONGEST_METRES if other_floor is None else _LONGEST_BY_STAIRS
    near = []
    for _ in range(_DRAWS):
        point = navmesh.random_point(rng, island)
        route = navmesh.route(point, goal)
        if not route or navmesh.clearance(point) < _START_CLEARANCE or not simulator.is_indoors(point):
            continue
        off_floor = (
            [corner[1] - goal[1] for corner in route] if other_floor is None else [point[1] - other_floor]
        )
        if max(map(abs, off_floor)) > _SAME_FLOOR_METRES:
            continue
        length = sum(map(math.dist, route, route[1:]))
        if _SHORTEST_METRES <= length <= longest:
            yield Pose(point)
        elif _SHORTEST_IN_SMALL_SCENES <= length < _SHORTEST_METRES:
            near.append(Pose(point))
    yield from near


def walk(navmesh: NavMesh, start: Pose, view: Pose) -> Trajectory | None:
    """Follow the shortest path to within a step of `view`, and turn to face as it does."""
    try:
        actions = _actions(navmesh, start, view)
    except EqaError:  # Whole steps do not fit along this route. Another start will do as well.
        return None
    if not actions:
        return None
    return Trajectory(start, actions, navmesh.distance(start.position, actions[-1].pose.position))


def poses_of(question: Question, navmesh: NavMesh) -> list[Pose]:
    """The start and the pose after each action. The follower recreates actions that the record lacks."""
    actions = question.actions
    if not actions and question.goal:
        actions = _actions(navmesh, question.start, question.goal)
    return [question.start, *(step.pose for step in actions)]


def _actions(navmesh: NavMesh, start: Pose, goal: Pose) -> tuple[RecordedAction, ...]:
    steps = follow(navmesh, start, goal.position, goal.yaw)
    return tuple(RecordedAction(action=cast(ActionName, action), pose=pose) for action, pose in steps)


def episode_path(scene_id: str, trajectory_id: int) -> str:
    return f"{trajectory_id:04d}-{PurePosixPath(scene_id).name}"


def as_question(
    pair: Pair, trajectory: Trajectory, scene_id: str, number: int, trajectory_id: int
) -> Question:
    return Question(
        id=str(number),
        scene_id=scene_id,
        trajectory_id=str(trajectory_id),
        episode_path=episode_path(scene_id, trajectory_id),
        type=pair.type,
        question=pair.question,
        answer=pair.answer,
        start=trajectory.start,
        goal=trajectory.goal,
        geodesic_distance=trajectory.geodesic_distance,
        actions=trajectory.actions,
        evidence=pair.evidence,
        provenance=pair.provenance,
    )
