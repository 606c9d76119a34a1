"""One episode under the rules. The runner, the player, the agent checker and Gymnasium all step this."""

import hashlib
import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from express_eqa.base.contract import Action, Answer, Move, Observation
from express_eqa.base.geometry import Frame, Pose, Vec3, vec3
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.registry import task_of
from express_eqa.env.decisions import ContractError, checked
from express_eqa.env.goal import Goal, World
from express_eqa.env.motion import KnownGround, Walk, plan_walk
from express_eqa.env.rules import DISCRETE_PROTOCOL, EpisodeRules
from express_eqa.env.sensors import SensorChain
from express_eqa.world.follower import STEP_LENGTH, apply_action

_MET_A_WALL = STEP_LENGTH - 1e-3


@dataclass(frozen=True)
class Step:
    """What came of a decision."""

    decision: Move | Action
    """Checked, and in the world's frame whatever the agent believes of its pose."""
    walk: Walk


class Episode:
    """One question, a step at a time: `observe`, then `step` while steps are left, and at last `finish`.

    It keeps the books from the true `pose` and `frame`. The agent gets them only through the sensors.
    With `after`, it starts where that episode ended, and keeps its known ground and its sensors' state.
    """

    def __init__(
        self,
        world: World,
        question: Question,
        rules: EpisodeRules,
        *,
        seed: int = 0,
        privileged: bool = False,
        after: "Episode | None" = None,
    ) -> None:
        self.question = question if after is None else question.model_copy(update={"start": after.pose})
        self.task = task_of(question)
        self.goal = Goal(world, self.question, rules.camera)
        self.budget = rules.budget(world.navmesh.bounds)
        self.steps_left = self.budget - 1
        """Observations still to come after the present one."""
        self.path_length = 0.0
        """Metres walked so far."""
        self.evidence_steps: list[int | None] = [None] * len(question.evidence)
        """For each evidence box, the first step that showed it."""
        self._world, self._rules, self._privileged = world, rules, privileged
        self._known: KnownGround | None = after._known if after else None
        if after is None and not privileged and rules.actions == "waypoint":
            self._known = KnownGround(world.navmesh.bounds, rules.reach)
        self._sensors: SensorChain = (
            after._sensors
            if after
            else SensorChain(rules.configured_sensors(), episode_seed(seed, question.id))
        )
        self._look(self.question.start, True)

    @property
    def evidence_seen(self) -> bool | None:
        """Whether an answer now would be grounded, by the goal's `evidence_rule`. None without evidence."""
        if not self.question.evidence:
            return None
        return None not in self.evidence_steps if self.goal.evidence_rule == "any-step" else all(self._shown)

    def observe(self) -> Observation:
        """The present view. Asking again gives the same and costs nothing."""
        # Copies, so that nothing an agent draws on its frame reaches the judge.
        return replace(self.sensed, rgb=self.sensed.rgb.copy(), depth=self.sensed.depth.copy())

    def step(self, decision: object) -> Step:
        """Carry out a Move or an Action. Anything not allowed is a ContractError, and changes nothing."""
        valid = checked(decision)
        if isinstance(valid, Answer):
            raise ContractError("an Answer ends the episode, and is no step")
        if not self.steps_left:
            raise _answer_wanted(valid)
        if isinstance(valid, Action):
            pose = apply_action(self._world.navmesh, self.pose, valid.name)
            walk = Walk(() if pose.position == self.pose.position else (self.pose.position, pose.position))
            gone = math.dist(self.pose.position[::2], pose.position[::2])
            succeeded = valid.name != "move_forward" or gone >= _MET_A_WALL
        elif self._rules.actions == "discrete":
            raise ContractError(
                f"discrete actions ({DISCRETE_PROTOCOL}) allow an Action or an Answer, and not a Move"
            )
        else:
            valid = _as_meant(valid, self.sensed.pose, self.pose)
            walk = self._cut(self._plan(valid.position))
            pose = Pose.facing(walk.route[-1] if walk.route else self.pose.position, valid.yaw)
            succeeded = walk.refusal is None
        if self._known is not None:
            self._known.walk(walk.route)
        self.steps_left -= 1
        self.path_length += walk.distance
        self._look(pose, succeeded)
        return Step(valid, walk)

    def finish(self, decision: object) -> Answer:
        """The checked answer. The present frame and pose are the ones scored."""
        valid = checked(decision)
        if not isinstance(valid, Answer):
            raise _answer_wanted(valid)
        return valid

    def _plan(self, target: Vec3) -> Walk:
        return plan_walk(self._world.navmesh, self.pose.position, target, self._known)

    def _cut(self, walk: Walk) -> Walk:
        """As much of the walk as `max_move` allows."""
        left = self._rules.max_move or math.inf
        for index, (start, end) in enumerate(itertools.pairwise(walk.route)):
            if (leg := math.dist(start, end)) > left:
                # Between corners a route is straight, and the stairs under it are not.
                stop = vec3(start + np.subtract(end, start) * left / leg)
                return Walk((*walk.route[: index + 1], self._world.navmesh.snap(stop) or stop))
            left -= leg
        return walk

    def _look(self, pose: Pose, succeeded: bool) -> None:
        camera = self._rules.camera
        self.pose: Pose = pose
        self.frame: Frame = self._world.render(pose, camera)
        if self._known is not None:
            self._known.see(self.frame.depth, pose, camera)
        self._shown = self.goal.boxes_seen(self.frame, pose)
        for box, shown in enumerate(self._shown):
            if shown and self.evidence_steps[box] is None:
                self.evidence_steps[box] = self.budget - 1 - self.steps_left
        truth = Observation(self.frame.rgb, self.frame.depth, pose, camera, self.steps_left, succeeded)
        self.sensed: Observation = self._sensors.sense(truth)
        """What the agent is told. `observe` gives it with arrays of its own."""
        if self._privileged:
            # Its goal is given in the world's frame.
            self.sensed = replace(self.sensed, pose=pose)


def episode_seed(seed: int, question_id: str) -> tuple[int, int]:
    """The same for a question whatever runs before it or beside it."""
    return seed, int.from_bytes(hashlib.sha256(question_id.encode(errors="replace")).digest()[:16])


def _answer_wanted(decision: Move | Action) -> ContractError:
    kind = "a Move" if isinstance(decision, Move) else "an Action"
    return ContractError(f"the agent must answer on its last step, and it returned {kind}")


def _as_meant(move: Move, believed: Pose, true: Pose) -> Move:
    """The move that lies to the true pose as `move` lies to the pose that the agent was told."""
    if believed == true:
        return move
    error = true.yaw - believed.yaw
    offset = Pose.facing((0, 0, 0), error).matrix @ np.subtract(move.position, believed.position)
    return Move(vec3(true.position + offset), move.yaw + error, move.trace)
