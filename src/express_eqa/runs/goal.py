"""Completing an episode with everything that scoring and reports would need the scene for."""

from collections.abc import Mapping

from express_eqa.base.geometry import Frame
from express_eqa.env.goal import Goal
from express_eqa.runs.floors import floor_picture_at
from express_eqa.runs.packing import GOAL_VIEW, PackedEpisode, encode_jpeg, pack_episode
from express_eqa.runs.records import EpisodeSteps, EpisodeSummary
from express_eqa.world.simulator import Simulator


def pack_with_goal(
    simulator: Simulator,
    goal: Goal,
    summary: EpisodeSummary,
    replay: EpisodeSteps,
    last_frame: Frame,
    files: Mapping[str, bytes],
) -> PackedEpisode:
    """Add the distances, the evidence, the goal's view, the shortest path and each storey's picture."""
    seen = replay.steps[-1].evidence_seen
    measures = {
        "start_distance": goal.distance(goal.question.start.position),
        "final_distance": summary.final_pose and goal.distance(summary.final_pose.position),
        "goal_pixels": goal.pixels,
        "evidence_rule": goal.evidence_rule,
        "evidence_seen": seen,
        "evidence_ever_seen": None if seen is None else any(step.evidence_seen for step in replay.steps),
    }
    if goal.view is not None:
        files = {**files, GOAL_VIEW: encode_jpeg(goal.view.rgb, 85)}
    scene_id, steps = goal.question.scene_id, []
    first_floor, floor_files = floor_picture_at(simulator, scene_id, goal.question.start.position)
    for step in replay.steps:
        floor, pictured = floor_picture_at(simulator, scene_id, step.pose.position)
        floor_files = {**floor_files, **pictured}
        steps.append(step.model_copy(update={"floor": floor}))
    placed = {"steps": tuple(steps), "floor": first_floor, "shortest_path": goal.shortest_path()}
    replay = replay.model_copy(update=placed)
    return pack_episode(summary.model_copy(update=measures), replay, last_frame, files, floor_files)
