"""An episode from a result that another code base produced. With its scene, we render and measure it."""

import itertools
import logging
import math
from collections.abc import Iterable

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Pose, Vec3, yaw_towards
from express_eqa.benchmarks.results.result import Result
from express_eqa.env.goal import Goal
from express_eqa.env.motion import Walk, stands_on
from express_eqa.runs.goal import pack_with_goal
from express_eqa.runs.packing import PackedEpisode, encode_jpeg, frame_name, pack_episode
from express_eqa.runs.records import EpisodeSteps, EpisodeSummary, StepRecord
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.simulator import Simulator

_log = logging.getLogger(__name__)

_SAME_PLACE = 1e-6


def check_positions(results: Iterable[Result], navmesh: NavMesh) -> None:
    """Positions off the navmesh are nearly always in another coordinate frame, or a camera's."""
    for result in results:
        named = [("final_position", result.final_position)]
        for name, position in named + [("the waypoint", point) for point in result.waypoints or ()]:
            if position and not stands_on(navmesh, position):
                raise EqaError(
                    f"{result.place}: {name} {list(position)} is off the scene's navmesh. "
                    "Positions are the agent's feet in Habitat's frame: metres, with Y up."
                )


def as_given(result: Result) -> PackedEpisode:
    """With no frame, and only the figures that the file states."""
    return pack_episode(_summary(result), EpisodeSteps())


def measured(simulator: Simulator, result: Result, camera: Camera) -> PackedEpisode:
    """With our own distances, and the last view where the result has a whole pose."""
    summary, pose, goal = _summary(result), result.final_pose, Goal(simulator, result.question, camera)
    end = pose.position if pose else result.final_position
    steps = []
    if visited := result.trail if result.waypoints is None else (*result.waypoints, *([end] if end else [])):
        stops = itertools.pairwise((result.question.start.position, *visited))
        legs = (leg for leg in stops if math.dist(*leg) > _SAME_PLACE)
        charged = None if result.waypoints is None else result.place
        steps = [_leg(simulator.navmesh, start, stop, charged) for start, stop in legs]
    update = {"start_distance": goal.distance(result.question.start.position)}
    if result.waypoints is not None:
        update["path_length"] = sum((step.distance for step in steps), 0.0)
    distance = goal.distance(result.final_position) if result.final_position else None
    update["final_distance"] = result.final_distance if distance is None else distance
    if pose is None:
        return pack_episode(summary.model_copy(update=update), EpisodeSteps())
    frame = simulator.render(pose, camera)
    steps.append(StepRecord(pose=pose, evidence_seen=goal.evidence_seen(frame, pose), mode="imported"))
    files = {frame_name(len(steps) - 1): encode_jpeg(frame.rgb)}
    packed = pack_with_goal(simulator, goal, summary, EpisodeSteps(steps=tuple(steps)), frame, files)
    return PackedEpisode(packed.summary.model_copy(update=update), packed.files, packed.floors)


def _summary(result: Result) -> EpisodeSummary:
    return EpisodeSummary(
        id=result.question.id,
        ending="failed" if result.error else "out_of_steps" if result.out_of_steps else "answered",
        error=result.error,
        response=result.response,
        steps=result.steps,
        budget=result.budget,
        path_length=result.path_length,
        final_pose=result.final_pose,
        final_distance=result.final_distance,
    )


def _leg(navmesh: NavMesh, start: Vec3, end: Vec3, place: str | None) -> StepRecord:
    """`place` names the record, where this leg counts towards its path length."""
    route = navmesh.route(start, end)
    if route is None and place:
        _log.warning("%s: there is no way from %s to %s, so the straight line is charged.", place, start, end)
    walk = Walk(tuple(route or (start, end)))
    ahead = walk.route[1]
    pose = Pose.facing(start, yaw_towards(ahead[0] - start[0], ahead[2] - start[2]))
    return StepRecord(pose=pose, mode="imported", target=end, route=walk.route, distance=walk.distance)
