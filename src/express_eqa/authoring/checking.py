"""Checking a set's records against its scene: the navmesh, distances, actions and evidence."""

import math
from collections.abc import Iterator
from typing import Literal

from express_eqa.base.geometry import Camera, Frame, wrap_angle
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question
from express_eqa.world.follower import apply_action
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.visibility import box_pixels, evidence_seen

CheckName = Literal["start on navmesh", "goal on navmesh", "distance", "replay", "evidence"]

_DISTANCE_METRES = 0.25
_REPLAY_METRES = 0.001
_REPLAY_RADIANS = 0.001


class Outcome(Record):
    check: CheckName
    question_id: str
    problem: str | None = None
    """None when the check passed."""
    error: float | None = None
    """Metres, for the checks that measure."""


def check_question(question: Question, navmesh: NavMesh, goal_view: Frame | None) -> Iterator[Outcome]:
    """One outcome for each check that the record has the fields for."""

    def outcome(check: CheckName, passed: bool, problem: str, error: float | None = None) -> Outcome:
        return Outcome(check=check, question_id=question.id, problem=None if passed else problem, error=error)

    start, goal = question.start.position, question.goal
    yield outcome("start on navmesh", navmesh.is_navigable(start), _off_navmesh(navmesh, start))
    if goal:
        yield outcome(
            "goal on navmesh", navmesh.is_navigable(goal.position), _off_navmesh(navmesh, goal.position)
        )
        ours, theirs = navmesh.distance(start, goal.position), question.geodesic_distance
        if math.isinf(ours):
            yield outcome("distance", False, "there is no way from the start to the goal")
        elif theirs is not None:
            error = abs(ours - theirs)
            yield outcome(
                "distance", error <= _DISTANCE_METRES, f"{ours:.2f} m here, {theirs:.2f} m in the file", error
            )
    if question.actions:
        error, problem = _replay(question, navmesh)
        yield outcome("replay", not problem, problem, error)
    if goal and goal_view and question.evidence:
        pixels = box_pixels(goal_view.depth, goal, Camera(), question.evidence)
        least = question.evidence[pixels.index(min(pixels))].name
        seen = evidence_seen(goal_view.depth, goal, Camera(), question.evidence, pixels)
        yield outcome("evidence", seen, f"the goal view shows only {min(pixels)} pixels of {least!r}")


def _off_navmesh(navmesh: NavMesh, position: tuple[float, float, float]) -> str:
    snapped = navmesh.snap(position)
    return f"{math.dist(snapped, position):.2f} m from the navmesh" if snapped else "nowhere near the navmesh"


def _replay(question: Question, navmesh: NavMesh) -> tuple[float, str]:
    """The largest error in metres, and where the replay first leaves the record, if it does."""
    pose, replayed = question.start, []
    for index, step in enumerate(question.actions):
        pose = apply_action(navmesh, pose, step.action)
        replayed.append((f"step_{index} ({step.action})", pose, step.pose))
    if question.goal:
        replayed.append(("the goal", pose, question.goal))
    largest, problem = 0.0, ""
    for name, ours, theirs in replayed:
        metres, radians = math.dist(ours.position, theirs.position), abs(wrap_angle(ours.yaw - theirs.yaw))
        largest = max(largest, metres)
        if not problem and (metres > _REPLAY_METRES or radians > _REPLAY_RADIANS):
            problem = (
                f"replay misses {name} by {metres * 1000:.1f} mm and {math.degrees(radians):.1f} degrees"
            )
    return largest, problem
