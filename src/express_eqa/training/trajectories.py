"""The walks to export: an expert's through a question set, or an agent's through a run."""

import math
from dataclasses import dataclass

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose
from express_eqa.benchmarks.question import Question
from express_eqa.runs.folder import RunFolder
from express_eqa.world.follower import Step, apply_action, follow
from express_eqa.world.navmesh.mesh import NavMesh

_SAME_END = 0.25
"""Metres. A recording from another navmesh may slide along other walls, and end elsewhere."""


@dataclass(frozen=True)
class Trajectory:
    question: Question
    poses: list[Pose]
    actions: list[str]
    """What is done at each pose: a discrete action, `move` to the next pose, and last of all `stop`."""
    response: str | None = None
    """The agent's answer. None for the expert."""
    evidence_seen: bool | None = None


def expert_trajectory(navmesh: NavMesh, question: Question) -> Trajectory:
    """The recorded actions if they replay, or else the shortest path. An EqaError says why there is none."""
    steps: list[Step] = []
    for recorded in question.actions:
        before = steps[-1][1] if steps else question.start
        steps.append((recorded.action, apply_action(navmesh, before, recorded.action)))
    if not steps or math.dist(steps[-1][1].position, question.actions[-1].pose.position) > _SAME_END:
        if question.goal is None:
            raise EqaError("It has no goal to walk to.")
        steps = follow(navmesh, question.start, question.goal.position, question.goal.yaw)
    poses = [question.start, *(pose for _, pose in steps)]
    return Trajectory(question, poses, [*(name for name, _ in steps), "stop"])


def run_trajectory(run: RunFolder, question: Question) -> Trajectory:
    """A finished episode's true poses. An EqaError says why there are none to learn from."""
    summary, steps = run.summary(question.id), run.steps(question.id).steps
    if summary is None or summary.failed or not steps:
        raise EqaError("Its episode failed, or has no steps.")
    actions = [*(step.action or "move" for step in steps[:-1]), "stop"]
    return Trajectory(
        question, [step.pose for step in steps], actions, summary.response, summary.evidence_seen
    )
