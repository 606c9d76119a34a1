"""An episode from a result that another code base produced: we render its last view and measure the rest."""

import itertools
import logging
import math
from collections.abc import Iterable

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Pose, Vec3, yaw_towards
from express_eqa.env.motion import Walk, stands_on
from express_eqa.runs.exchange import Result
from express_eqa.runs.goal import Goal
from express_eqa.runs.packing import PackedEpisode, encode_jpeg, frame_name
from express_eqa.runs.records import EpisodeSteps, StepRecord
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.simulator import Simulator

_log = logging.getLogger(__name__)

_SAME_PLACE = 1e-6


def check_positions(results: Iterable[Result], navmesh: NavMesh) -> None:
    """Positions off the navmesh are nearly always in another coordinate frame, or a camera's."""
    for result in results:
        named = [("final_position", result.summary.final_pose.position)]
        for name, position in named + [("the waypoint", point) for point in result.waypoints or ()]:
            if not stands_on(navmesh, position):
                raise EqaError(
                    f"{result.place}: {name} {list(position)} is off the scene's navmesh. "
                    "Positions are the agent's feet in Habitat's frame: metres, with Y up."
                )


def import_episode(simulator: Simulator, result: Result, camera: Camera) -> PackedEpisode:
    summary, pose = result.summary, result.summary.final_pose
    steps = []
    if result.waypoints is not None:
        stops = result.question.start.position, *result.waypoints, pose.position
        legs = (leg for leg in itertools.pairwise(stops) if math.dist(*leg) > _SAME_PLACE)
        steps = [_leg(simulator.navmesh, start, end, result.place) for start, end in legs]
        summary = summary.model_copy(update={"path_length": sum((step.distance for step in steps), 0.0)})
    goal, frame = Goal(simulator, result.question, camera), simulator.render(pose, camera)
    steps.append(StepRecord(pose=pose, evidence_seen=goal.evidence_seen(frame, pose), mode="imported"))
    files = {frame_name(len(steps) - 1): encode_jpeg(frame.rgb)}
    return goal.pack(summary, EpisodeSteps(steps=tuple(steps)), frame, files)


def _leg(navmesh: NavMesh, start: Vec3, end: Vec3, place: str) -> StepRecord:
    route = navmesh.route(start, end)
    if route is None:
        _log.warning("%s: there is no way from %s to %s, so the straight line is charged.", place, start, end)
    walk = Walk(tuple(route or (start, end)))
    ahead = walk.route[1]
    pose = Pose.facing(start, yaw_towards(ahead[0] - start[0], ahead[2] - start[2]))
    return StepRecord(pose=pose, mode="imported", target=end, route=walk.route, distance=walk.distance)
