"""A person's way through a run's questions. Every move is on disk at once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from express_eqa.base.contract import Answer, Move, Trace
from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.base.files import write_atomically
from express_eqa.base.geometry import Pose, Vec3
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question
from express_eqa.runs.episode import Episode
from express_eqa.runs.folder import RunFolder, read_record
from express_eqa.runs.packing import safe_name
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator


class _StoredMove(Record):
    position: Vec3
    yaw: float
    mode: str
    reason: str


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
        self.total = len(questions)
        self._pending = [question for question in questions if run.summary(question.id) is None]
        self._loaded: tuple[str, Simulator] | None = None
        self._episode: Episode | None = None
        self._moves: tuple[_StoredMove, ...] = ()
        self.trail: list[Pose] = []
        """Where each of the present episode's views was seen from."""

    @property
    def answered(self) -> int:
        return self.total - len(self._pending)

    @property
    def finished(self) -> bool:
        return not self._pending

    @property
    def episode(self) -> Episode:
        """The one under way, begun or resumed if need be."""
        if self.finished:
            raise EqaError("Every question has been answered.")
        self._episode = self._episode or self._begin(self._pending[0])
        return self._episode

    def move(self, move: Move) -> None:
        episode, trace = self.episode, move.trace or Trace()
        if not episode.steps_left:
            raise EqaError("No steps are left. Give your answer.")
        stored = _StoredMove(position=move.position, yaw=move.yaw, mode=trace.mode, reason=trace.reason)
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

    def _begin(self, question: Question) -> Episode:
        if self._loaded is None or self._loaded[0] != question.scene_id:
            self._loaded = None
            self._loaded = question.scene_id, Simulator.open(locate_scene(self._scenes, question.scene_id))
        episode = Episode(
            self._loaded[1], question, self._run.manifest.protocol, keep_frames=self._keep_frames
        )
        self._moves = read_record(self._walk_path, _Walk).moves if self._walk_path.exists() else ()
        self.trail = [question.start]
        for each in self._moves[: episode.steps_left]:
            self.trail.append(episode.move(Move(each.position, each.yaw, Trace(each.mode, each.reason))).pose)
        return episode
