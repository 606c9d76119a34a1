"""Where a built set keeps its parts, and how far its building has got."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question
from express_eqa.runs.folder import read_record

FilterName = Literal["malformed", "duplicate", "not answerable", "answerable without looking", "ambiguous"]


class Rejection(Record):
    filter: FilterName
    reason: str


class Candidate(Record):
    """A written question, and what the automatic filters made of it."""

    question: Question
    rejection: Rejection | None = None
    note: str | None = None
    """What a filter changed in it."""


class SceneProgress(Record):
    format_version: Literal[1] = 1
    trajectories: int = 0
    """How many have been recorded, written about and filtered."""
    complete: bool = False
    candidates: tuple[Candidate, ...] = ()


class _Recipe(Record):
    format_version: Literal[1] = 1
    settings: dict[str, Any]
    scenes_root: Path
    """Only a hint for the review: a build may resume with its scenes moved."""


@dataclass(frozen=True)
class BuildFolder:
    """The files beside a set's question file."""

    questions: Path

    @property
    def episodes(self) -> Path:
        return self.questions.parent / "episode"

    @property
    def work(self) -> Path:
        return self.questions.with_suffix(".build")

    @property
    def scenes_root(self) -> Path | None:
        """Where the scenes were when the build started. None for a set that was not built here."""
        return read_record(self._recipe_path, _Recipe).scenes_root if self._recipe_path.exists() else None

    @property
    def _recipe_path(self) -> Path:
        return self.work / "settings.json"

    def claim(self, settings: dict[str, Any], scenes_root: Path) -> None:
        """Start a build here, or check that the one which is here has these settings."""
        path = self._recipe_path
        if path.exists():
            stored = read_record(path, _Recipe).settings
            for name in sorted(stored.keys() | settings.keys()):
                if stored.get(name) != settings.get(name):
                    raise EqaError(
                        f"{self.questions} was started with {name} = {stored.get(name)!r}, not "
                        f"{settings.get(name)!r}. Repeat its settings to resume it, or build somewhere else."
                    )
            return
        for other in (self.questions, self.episodes):
            if other.exists():
                raise EqaError(f"{other} exists and belongs to another set. Build in a folder of its own.")
        write_atomically(
            path, _Recipe(settings=settings, scenes_root=scenes_root.resolve()).model_dump_json(indent=2)
        )

    def progress(self, scene: int) -> SceneProgress:
        path = self._progress_path(scene)
        return read_record(path, SceneProgress) if path.exists() else SceneProgress()

    def save(self, scene: int, progress: SceneProgress) -> None:
        write_atomically(self._progress_path(scene), progress.model_dump_json(exclude_none=True))

    def candidates(self) -> list[Candidate]:
        """All that were written so far, rejected ones included. Empty for a set that was not built here."""
        paths = sorted(self.work.glob("scene-*.json"))
        return [candidate for path in paths for candidate in read_record(path, SceneProgress).candidates]

    def _progress_path(self, scene: int) -> Path:
        return self.work / f"scene-{scene:05d}.json"
