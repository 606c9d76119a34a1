"""The harness: it shows an agent the scene, moves it, and keeps the books."""

import time
import traceback
from collections.abc import Sequence
from pathlib import Path

from express_eqa.base.contract import Answer, Move, Observation, Privileges, Task, Trace
from express_eqa.base.geometry import Frame, Pose
from express_eqa.benchmarks.question import Question
from express_eqa.env.decisions import ContractError, checked, storable
from express_eqa.env.motion import KnownGround, Walk, plan_walk
from express_eqa.env.protocol import Protocol
from express_eqa.models.calls import ModelCall, usage_by_role
from express_eqa.runs import packing
from express_eqa.runs.goal import Goal
from express_eqa.runs.packing import PackedEpisode
from express_eqa.runs.records import Ending, EpisodeSteps, EpisodeSummary, MapPlacement, StepRecord
from express_eqa.world.simulator import Simulator


class Episode:
    """One question, a step at a time: `observe`, then `move` while steps are left, and at last `finish`.

    The question may lack a goal and evidence. The result goes to `RunFolder.write`.
    """

    def __init__(
        self,
        simulator: Simulator,
        question: Question,
        protocol: Protocol,
        *,
        privileged: bool = False,
        keep_frames: bool = True,
    ) -> None:
        self.task = Task(question.question, question.choices)
        self.budget = protocol.budget(simulator.navmesh.bounds)
        self._simulator = simulator
        self._question = question
        self._camera = protocol.camera
        self._keep_frames = keep_frames
        self._goal = Goal(simulator, question, protocol.camera)
        self._known = None if privileged else KnownGround(simulator.navmesh.bounds, protocol.reach)
        self._steps: list[StepRecord] = []
        self._files: dict[str, bytes] = {}
        self._began = time.perf_counter()
        self._look(question.start)

    @property
    def steps_left(self) -> int:
        """Observations still to come after the present one."""
        return self.budget - len(self._steps) - 1

    @property
    def path_length(self) -> float:
        """Metres walked so far."""
        return sum((step.distance for step in self._steps), 0.0)

    def privileges(self) -> Privileges:
        return self._goal.privileges()

    def observe(self) -> Observation:
        """The present view. Asking again costs nothing: it is each move that uses up a step."""
        refused = bool(self._steps) and self._steps[-1].refusal is not None
        # Copies, so that nothing an agent draws on its frame reaches the judge.
        rgb, depth = self._frame.rgb.copy(), self._frame.depth.copy()
        return Observation(rgb, depth, self._pose, self._camera, self.steps_left, not refused)

    def move(self, move: Move, calls: Sequence[ModelCall] = ()) -> Observation:
        """Walk and turn, or only turn if the walk is refused. `calls` are those that led to the move."""
        decided = time.perf_counter()
        valid = checked(move)
        if not isinstance(valid, Move) or not self.steps_left:
            raise ContractError("the agent must answer on its last step, and it returned a Move")
        walk = plan_walk(self._simulator.navmesh, self._pose.position, valid.position, self._known)
        if self._known is not None:
            self._known.walk(walk.route)
        step = self._record(valid.trace, calls, decided, self._keep_frames, valid, walk)
        self._look(Pose.facing(walk.route[-1] if walk.route else self._pose.position, valid.yaw))
        self._steps.append(step)
        return self.observe()

    def finish(self, answer: Answer, calls: Sequence[ModelCall] = ()) -> PackedEpisode:
        """End with an answer. The present frame and pose are the ones scored."""
        valid = checked(answer)
        if not isinstance(valid, Answer):
            raise ContractError("the agent must answer on its last step, and it returned a Move")
        return self._end("answered" if self.steps_left else "out_of_steps", valid, calls)

    def fail(self, error: BaseException, calls: Sequence[ModelCall] = ()) -> PackedEpisode:
        """End without an answer, keeping the steps so far."""
        return self._end("failed", Answer(""), calls, error)

    def _look(self, pose: Pose) -> None:
        began = time.perf_counter()
        self._frame: Frame = self._simulator.render(pose, self._camera)
        self._pose = pose
        self._evidence_seen = self._goal.evidence_seen(self._frame, pose)
        if self._known is not None:
            self._known.see(self._frame.depth, pose, self._camera)
        self._shown = time.perf_counter()
        self._look_seconds = self._shown - began

    def _record(
        self,
        trace: Trace | None,
        calls: Sequence[ModelCall],
        decided: float,
        keep_files: bool,
        move: Move | None,
        walk: Walk,
    ) -> StepRecord:
        trace, index, maps = trace or Trace(), len(self._steps), None
        if keep_files:
            self._files[packing.frame_name(index)] = packing.encode_jpeg(self._frame.rgb)
        if keep_files and trace.maps is not None:
            self._files[packing.maps_name(index)] = packing.encode_layers(trace.maps.layers)
            origin, names = trace.maps.origin, tuple(trace.maps.layers)
            maps = MapPlacement(origin=origin, cell_size=trace.maps.cell_size, layers=names)
        return StepRecord(
            pose=self._pose,
            evidence_seen=self._evidence_seen,
            mode=trace.mode,
            reason=trace.reason,
            markers=trace.markers,
            frontiers=trace.frontiers,
            maps=maps,
            target=move.position if move else None,
            refusal=walk.refusal,
            route=walk.route,
            distance=walk.distance,
            calls=tuple(calls),
            agent_seconds=decided - self._shown,
            harness_seconds=self._look_seconds + time.perf_counter() - decided,
        )

    def _end(
        self, ending: Ending, answer: Answer, calls: Sequence[ModelCall], error: BaseException | None = None
    ) -> PackedEpisode:
        steps = (*self._steps, self._record(answer.trace, calls, time.perf_counter(), True, None, Walk()))
        summary = EpisodeSummary(
            id=self._question.id,
            ending=ending,
            error=None if error is None else describe_error(error),
            response=answer.text,
            confidence=answer.confidence,
            steps=len(steps),
            budget=self.budget,
            path_length=self.path_length,
            refused_moves=sum(step.refusal is not None for step in steps),
            final_pose=self._pose,
            usage=usage_by_role(call for step in steps for call in step.calls),
            seconds=time.perf_counter() - self._began,
        )
        replay = EpisodeSteps(steps=steps, traceback=None if error is None else _traceback(error))
        return self._goal.pack(summary, replay, self._frame, self._files)


def describe_error(error: BaseException) -> str:
    return storable(f"{type(error).__name__}: {error}")


def _traceback(error: BaseException) -> str:
    """With file names alone, since a run folder may be published."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = (f"{Path(f.filename).name}:{f.lineno} in {f.name}\n    {f.line}\n" for f in frames)
    return storable("".join(lines)) + describe_error(error)
