"""A person's way through a run's questions. Every move is on disk at once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from express_eqa.base.contract import Action, ActionName, Answer, Move, Trace
from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.base.files import write_atomically
from express_eqa.base.geometry import Pose, Vec3
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question
from express_eqa.runs.episode import RecordedEpisode
from express_eqa.runs.folder import RunFolder, read_record
from express_eqa.runs.packing import safe_name
from express_eqa.runs.preflight import open_scene
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator


class _StoredMove(Record):
    position: Vec3 = (0.0, 0.0, 0.0)
    yaw: float = 0.0
    action: ActionName | None = None
    """In place of those two, under discrete actions."""
    mode: str
    reason: str

    @property
    def decision(self) -> Move | Action:
        trace = Trace(self.mode, self.reason)
        return Action(self.action, trace) if self.action else Move(self.position, self.yaw, trace)


class _Walk(Record):
    """The moves of an episode under way. Without them a restart would hand out a fresh budget."""

    format_version: Literal[1] = 1
    moves: tuple[_StoredMove, ...] = ()


class Session:
    """Plays those of `questions` that `run` does not hold yet. One thread at a time may use it."""

    def __init__(
        self, run: RunFolder, questions: Sequence[Question], scenes: Path, keep_frames: bool
    ) -> None:
        self._run, self._scenes, self._keep_frames = run, scenes, keep_frames
        self.discrete = run.manifest.protocol.actions == "discrete"
        self.total = len(questions)
        self._pending = [question for question in questions if run.summary(question.id) is None]
        self._loaded: tuple[str, Simulator] | None = None
        self._episode: RecordedEpisode | None = None
        self._moves: tuple[_StoredMove, ...] = ()
        self.trail: list[Pose] = []
        """Where each of the present episode's views was seen from, as the sensors tell it."""

    @property
    def answered(self) -> int:
        return self.total - len(self._pending)

    @property
    def finished(self) -> bool:
        return not self._pending

    @property
    def question(self) -> Question:
        """The one under way. Most of it is secret."""
        return self._pending[0]

    @property
    def episode(self) -> RecordedEpisode:
        """The one under way, begun or resumed if need be."""
        if self.finished:
            raise EqaError("Every question has been answered.")
        self._episode = self._episode or self._begin(self._pending[0])
        return self._episode

    def move(self, move: Move | Action) -> None:
        episode, trace = self.episode, move.trace or Trace()
        if not episode.steps_left:
            raise EqaError("No steps are left. Give your answer.")
        asked = (
            {"action": move.name}
            if isinstance(move, Action)
            else {"position": move.position, "yaw": move.yaw}
        )
        stored = _StoredMove.model_validate(asked | {"mode": trace.mode, "reason": trace.reason})
        write_atomically(self._walk_path, _Walk(moves=(*self._moves, stored)).model_dump_json())
        self._moves += (stored,)
        self.trail.append(episode.move(move).pose)

    def answer(self, text: str) -> None:
        episode = self.episode
        if not text.strip():
            raise EqaError("Type an answer first.")
        if episode.task.choices and text not in episode.task.choices:
            raise unknown_name("choice", text, episode.task.choices)
        self._run.write(episode.finish(Answer(text.strip(), Trace("answer"))))
        self._walk_path.unlink(missing_ok=True)
        self._pending, self._episode = self._pending[1:], None

    @property
    def _walk_path(self) -> Path:
        return self._run.path / "playing" / f"{safe_name(self._pending[0].id)}.json"

    def _begin(self, question: Question) -> RecordedEpisode:
        if self._loaded is None or self._loaded[0] != question.scene_id:
            self._loaded = None
            own = [each for each in self._run.questions if each.scene_id == question.scene_id]
            files = locate_scene(self._scenes, question.scene_id)
            self._loaded = question.scene_id, open_scene(files, own, self._run.manifest.scene)
        manifest = self._run.manifest
        episode = RecordedEpisode(
            self._loaded[1],
            question,
            manifest.protocol,
            seed=manifest.seed or 0,
            keep_frames=self._keep_frames,
        )
        self._moves = read_record(self._walk_path, _Walk).moves if self._walk_path.exists() else ()
        self.trail = [episode.observe().pose]
        self.trail += [episode.move(each.decision).pose for each in self._moves[: episode.steps_left]]
        return episode
