"""What the harness knows and the agent does not: the goal, its view and the recorded way there."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from express_eqa.base.contract import Privileges
from express_eqa.base.geometry import Camera, Frame, Pose, Rgb, Vec3
from express_eqa.benchmarks.question import Question
from express_eqa.runs.floors import floor_picture
from express_eqa.runs.packing import GOAL_VIEW, PackedEpisode, encode_jpeg, pack_episode
from express_eqa.runs.records import EpisodeSteps, EpisodeSummary
from express_eqa.world.follower import follow
from express_eqa.world.simulator import Simulator
from express_eqa.world.visibility import box_pixels, evidence_seen


class Goal:
    """Measures against a question's goal and evidence. Each is None where the question lacks them."""

    def __init__(self, simulator: Simulator, question: Question, camera: Camera) -> None:
        self._simulator = simulator
        self._question = question
        self._camera = camera

    @cached_property
    def _view(self) -> Frame | None:
        goal = self._question.goal
        return None if goal is None else self._simulator.render(goal, self._camera)

    @cached_property
    def _pixels(self) -> tuple[int, ...] | None:
        """How many pixels of the goal view each evidence box covers."""
        goal, boxes = self._question.goal, self._question.evidence
        if goal is None or not boxes or self._view is None:
            return None
        return tuple(box_pixels(self._view.depth, goal, self._camera, boxes))

    def evidence_seen(self, frame: Frame, pose: Pose) -> bool | None:
        if self._pixels is None:
            return None
        return evidence_seen(frame.depth, pose, self._camera, self._question.evidence, self._pixels)

    def _distance(self, position: Vec3) -> float | None:
        """Geodesic metres to the goal. None also where it cannot be reached."""
        goal = self._question.goal
        metres = math.inf if goal is None else self._simulator.navmesh.distance(position, goal.position)
        return metres if math.isfinite(metres) else None

    def pack(
        self, summary: EpisodeSummary, replay: EpisodeSteps, last_frame: Frame, files: Mapping[str, bytes]
    ) -> PackedEpisode:
        """Complete an episode with everything that scoring and reports would need the scene for."""
        measures = {
            "start_distance": self._distance(self._question.start.position),
            "final_distance": self._distance(summary.final_pose.position),
            "goal_pixels": self._pixels,
            "evidence_seen": replay.steps[-1].evidence_seen,
            "evidence_ever_seen": self._pixels and any(step.evidence_seen for step in replay.steps),
        }
        if self._view is not None:
            files = {**files, GOAL_VIEW: encode_jpeg(self._view.rgb, 85)}
        floor, floor_files = floor_picture(self._simulator, self._question)
        replay = replay.model_copy(update={"floor": floor, "shortest_path": self._shortest_path()})
        return pack_episode(summary.model_copy(update=measures), replay, last_frame, files, floor_files)

    def _shortest_path(self) -> tuple[Vec3, ...]:
        start, goal = self._question.start, self._question.goal
        return tuple((goal and self._simulator.navmesh.route(start.position, goal.position)) or ())

    def privileges(self) -> Privileges:
        return Privileges(self._question.goal, self._question.answer, self._recorded_frames)

    def _recorded_frames(self, count: int) -> list[Rgb]:
        poses = self._recorded_poses()
        chosen = np.linspace(len(poses) - 1, 0, min(count, len(poses))).round().astype(int)[::-1]
        return [self._simulator.render(poses[index], self._camera).rgb for index in chosen]

    def _recorded_poses(self) -> list[Pose]:
        start, goal, actions = self._question.start, self._question.goal, self._question.actions
        if actions:
            return [start, *(action.pose for action in actions)]
        if goal is None:
            raise ValueError("this agent needs a recorded trajectory or a goal, and the question has neither")
        walked = [pose for _, pose in follow(self._simulator.navmesh, start, goal.position, goal.yaw)]
        # The follower's steps and turns are whole, so it ends near the goal pose rather than on it.
        return [start, *walked[:-1], goal]
