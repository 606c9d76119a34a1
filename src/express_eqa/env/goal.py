"""What the environment knows and the agent does not: the goal, the evidence and the expert's way there."""

import math
from functools import cached_property
from typing import Protocol

import numpy as np

from express_eqa.base.contract import Privileges
from express_eqa.base.geometry import Camera, Frame, Pose, Rgb, Vec3
from express_eqa.benchmarks.question import Question
from express_eqa.env.rules import EvidenceRule
from express_eqa.world.follower import follow
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.visibility import box_pixels, needed_pixels, usual_pixels


class World(Protocol):
    """What an episode needs of a `Simulator`."""

    @property
    def navmesh(self) -> NavMesh: ...

    def render(self, pose: Pose, camera: Camera) -> Frame: ...


class Goal:
    """Measures against a question's goal and evidence. Each is None where the question lacks them."""

    def __init__(self, world: World, question: Question, camera: Camera) -> None:
        self.question = question
        self._world = world
        self._camera = camera

    @property
    def evidence_rule(self) -> EvidenceRule:
        """Without a goal view, there may be no one frame that shows all the evidence."""
        return "any-step" if self.question.evidence and self.question.goal is None else "last-frame"

    @cached_property
    def view(self) -> Frame | None:
        goal = self.question.goal
        return None if goal is None else self._world.render(goal, self._camera)

    @cached_property
    def pixels(self) -> tuple[int, ...] | None:
        """How many pixels of the goal view each evidence box covers."""
        goal, boxes = self.question.goal, self.question.evidence
        if goal is None or not boxes or self.view is None:
            return None
        return tuple(box_pixels(self.view.depth, goal, self._camera, boxes))

    def boxes_seen(self, frame: Frame, pose: Pose) -> list[bool]:
        """Whether the frame shows each evidence box."""
        boxes = self.question.evidence
        counts = box_pixels(frame.depth, pose, self._camera, boxes) if boxes else []
        # Most frames show none, and then the goal view need not be rendered.
        return [count > 0 and count >= self._needed[box] for box, count in enumerate(counts)]

    @cached_property
    def _needed(self) -> list[float]:
        pixels = self.pixels or [usual_pixels(box, self._camera) for box in self.question.evidence]
        return [needed_pixels(count, self._camera) for count in pixels]

    def evidence_seen(self, frame: Frame, pose: Pose) -> bool | None:
        """By the `last-frame` rule. None also under the other, which one frame cannot settle."""
        return None if self.pixels is None else all(self.boxes_seen(frame, pose))

    def distance(self, position: Vec3) -> float | None:
        """Geodesic metres to the goal. None also where it cannot be reached."""
        goal = self.question.goal
        metres = math.inf if goal is None else self._world.navmesh.distance(position, goal.position)
        return metres if math.isfinite(metres) else None

    def shortest_path(self) -> tuple[Vec3, ...]:
        start, goal = self.question.start, self.question.goal
        return tuple((goal and self._world.navmesh.route(start.position, goal.position)) or ())

    def privileges(self) -> Privileges:
        return Privileges(self.question.goal, self.question.answer, self._recorded_frames)

    def _recorded_frames(self, count: int) -> list[Rgb]:
        poses = self._recorded_poses()
        chosen = np.linspace(len(poses) - 1, 0, min(count, len(poses))).round().astype(int)[::-1]
        return [self._world.render(poses[index], self._camera).rgb for index in chosen]

    def _recorded_poses(self) -> list[Pose]:
        start, goal, actions = self.question.start, self.question.goal, self.question.actions
        if actions:
            return [start, *(action.pose for action in actions)]
        if goal is None:
            raise ValueError("this agent needs a recorded trajectory or a goal, and the question has neither")
        walked = [pose for _, pose in follow(self._world.navmesh, start, goal.position, goal.yaw)]
        # The follower's steps and turns are whole, so it ends near the goal pose rather than on it.
        return [start, *walked[:-1], goal]
