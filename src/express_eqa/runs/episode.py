"""The recorder round an episode: it keeps each step's frame, trace, model calls and times."""

import time
import traceback
from collections.abc import Sequence
from pathlib import Path

from express_eqa.base.contract import Answer, Move, Observation, Privileges, Trace
from express_eqa.base.geometry import Frame, Pose, Rgb
from express_eqa.benchmarks.question import Question
from express_eqa.env.decisions import storable
from express_eqa.env.episode import Episode
from express_eqa.env.rules import EpisodeRules
from express_eqa.models.calls import ModelCall, usage_by_role
from express_eqa.runs import packing
from express_eqa.runs.goal import pack_with_goal
from express_eqa.runs.packing import PackedEpisode
from express_eqa.runs.records import Ending, EpisodeSteps, EpisodeSummary, MapPlacement, StepRecord
from express_eqa.world.simulator import Simulator


class RecordedEpisode:
    """One question, a step at a time: `observe`, then `move` while steps are left, and at last `finish`.

    The result goes to `RunFolder.write`. Without `keep_frames`, only the last step's pictures and maps are
    kept. The other arguments are those of `env.episode.Episode`.
    """

    def __init__(
        self,
        simulator: Simulator,
        question: Question,
        rules: EpisodeRules,
        *,
        seed: int = 0,
        privileged: bool = False,
        keep_frames: bool = True,
        after: "RecordedEpisode | None" = None,
    ) -> None:
        self._began = time.perf_counter()
        earlier = None if after is None else after._episode
        self._episode: Episode = Episode(
            simulator, question, rules, seed=seed, privileged=privileged, after=earlier
        )
        self.task, self.budget = self._episode.task, self._episode.budget
        self._simulator = simulator
        self._keep_frames = keep_frames
        self._steps: list[StepRecord] = []
        self._files: dict[str, bytes] = {}
        self._picture_files: dict[str, str] = {}
        """The file that holds each picture, by `packing.picture_name`."""
        self._shown = time.perf_counter()
        self._look_seconds = self._shown - self._began

    @property
    def steps_left(self) -> int:
        """Observations still to come after the present one."""
        return self._episode.steps_left

    @property
    def path_length(self) -> float:
        """Metres walked so far."""
        return self._episode.path_length

    @property
    def pose(self) -> Pose:
        """The true one, whatever the sensors tell the agent."""
        return self._episode.pose

    def privileges(self) -> Privileges:
        return self._episode.goal.privileges()

    def observe(self) -> Observation:
        """The present view. Asking again costs nothing: it is each move that uses up a step."""
        return self._episode.observe()

    def move(self, move: object, calls: Sequence[ModelCall] = ()) -> Observation:
        """Carry out a Move or an Action, or raise a ContractError. `calls` are those that led to it."""
        decided, frame = time.perf_counter(), self._episode.frame
        begun = self._begin_record(decided)
        step = self._episode.step(move)
        self._look_seconds = time.perf_counter() - decided
        decision, walk = step.decision, step.walk
        asked = {"target": decision.position} if isinstance(decision, Move) else {"action": decision.name}
        walked = {"refusal": walk.refusal, "route": walk.route, "distance": walk.distance}
        self._record(begun.model_copy(update=asked | walked), frame, decision.trace, calls, self._keep_frames)
        self._shown = time.perf_counter()
        return self.observe()

    def finish(self, answer: object, calls: Sequence[ModelCall] = ()) -> PackedEpisode:
        """End with an answer. The present frame and pose are the ones scored."""
        valid = self._episode.finish(answer)
        return self._end("answered" if self.steps_left else "out_of_steps", valid, calls)

    def fail(self, error: BaseException, calls: Sequence[ModelCall] = ()) -> PackedEpisode:
        """End without an answer, keeping the steps so far."""
        return self._end("failed", Answer(""), calls, error)

    def _begin_record(self, decided: float) -> StepRecord:
        return StepRecord(
            pose=self._episode.pose,
            evidence_seen=self._episode.evidence_seen,
            agent_seconds=decided - self._shown,
            harness_seconds=self._look_seconds,
        )

    def _record(
        self, begun: StepRecord, frame: Frame, trace: Trace | None, calls: Sequence[ModelCall], keep: bool
    ) -> None:
        began, index = time.perf_counter(), len(self._steps)
        trace, maps = trace or Trace(), None
        if keep:
            self._files[packing.frame_name(index)] = packing.encode_jpeg(frame.rgb)
            self._picture_files[packing.picture_name(frame.rgb)] = packing.frame_name(index)
        if keep and trace.maps is not None:
            self._files[packing.maps_name(index)] = packing.encode_layers(trace.maps.layers)
            origin, names = trace.maps.origin, tuple(trace.maps.layers)
            maps = MapPlacement(origin=origin, cell_size=trace.maps.cell_size, layers=names)
        traced = {
            "mode": trace.mode,
            "reason": trace.reason,
            "markers": trace.markers,
            "frontiers": trace.frontiers,
            "maps": maps,
            "numbers": dict(trace.numbers),
            "pictures": {title: self._store(rgb) for title, rgb in trace.pictures.items() if keep},
            "calls": tuple(self._filed(call, keep) for call in calls),
            "harness_seconds": begun.harness_seconds + time.perf_counter() - began,
        }
        self._steps.append(begun.model_copy(update=traced))

    def _filed(self, call: ModelCall, keep: bool) -> ModelCall:
        names = tuple(self._store(rgb) for rgb in call.pictures if keep)
        return call.model_copy(update={"pictures": (), "picture_files": names})

    def _store(self, rgb: Rgb) -> str:
        """The name of the picture's file, which is a step's own frame where they are the same."""
        name = packing.picture_name(rgb)
        if name not in self._picture_files:
            self._files[name] = packing.encode_jpeg(rgb)
        return self._picture_files.setdefault(name, name)

    def _end(
        self, ending: Ending, answer: Answer, calls: Sequence[ModelCall], error: BaseException | None = None
    ) -> PackedEpisode:
        played = self._episode
        self._record(self._begin_record(time.perf_counter()), played.frame, answer.trace, calls, True)
        steps = tuple(self._steps)
        summary = EpisodeSummary(
            id=played.question.id,
            ending=ending,
            error=None if error is None else describe_error(error),
            response=answer.text,
            confidence=answer.confidence,
            steps=len(steps),
            budget=self.budget,
            path_length=self.path_length,
            refused_moves=sum(step.refusal is not None for step in steps),
            final_pose=played.pose,
            evidence_steps=tuple(played.evidence_steps) or None,
            usage=usage_by_role(call for step in steps for call in step.calls),
            seconds=time.perf_counter() - self._began,
        )
        replay = EpisodeSteps(steps=steps, traceback=None if error is None else _traceback(error))
        try:
            return pack_with_goal(self._simulator, played.goal, summary, replay, played.frame, self._files)
        finally:
            # If packing failed, `fail` may follow, and must not count this step twice.
            self._steps.pop()


def describe_error(error: BaseException) -> str:
    return storable(f"{type(error).__name__}: {error}")


def _traceback(error: BaseException) -> str:
    """With file names alone, since a run folder may be published."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = (f"{Path(f.filename).name}:{f.lineno} in {f.name}\n    {f.line}\n" for f in frames)
    return storable("".join(lines)) + describe_error(error)
