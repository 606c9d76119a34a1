"""Where a built set keeps its parts, and how far its building has got."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.writing import official_record
from express_eqa.runs.folder import read_record

FilterName = Literal["malformed", "duplicate", "not answerable", "answerable without looking", "ambiguous"]

_USUAL_EPISODES = "episode"
_MAY_GROW = ("trajectories", "scenes")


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
    """It has as many as were asked for, or as there is room for."""
    candidates: tuple[Candidate, ...] = ()


class Recipe(Record):
    format_version: Literal[1] = 1
    settings: dict[str, Any]
    """Its `scenes` are in the order in which they joined the set, which numbers their progress files."""
    scenes_root: Path
    """Only a hint for other commands: a build may resume with its scenes moved."""
    episodes: str = _USUAL_EPISODES
    """The folder of recordings, beside the question file."""
    published: int | None = None
    """Candidates with lower ids have been in the question file. None: all of them, if there is a file."""


@dataclass(frozen=True)
class BuildFolder:
    """The files beside a set's question file."""

    questions: Path

    @property
    def episodes(self) -> Path:
        recipe = self.recipe()
        return self.questions.parent / (recipe.episodes if recipe else _USUAL_EPISODES)

    @property
    def work(self) -> Path:
        return self.questions.with_suffix(".build")

    def recipe(self) -> Recipe | None:
        """None for a set that was not built here."""
        path = self.work / "settings.json"
        return read_record(path, Recipe) if path.exists() else None

    def check(self, settings: dict[str, Any], scenes_root: Path) -> None:
        """Refuse to build over another set, or to go on with this one under other settings."""
        if (recipe := self.recipe()) is None:
            if self.questions.exists():
                raise EqaError(f"{self.questions} exists and belongs to another set. Choose another --out.")
            return
        stored: dict[str, Any] = {"scene": {}} | recipe.settings
        # The models are named only once a scene needs them.
        for name in sorted(stored.keys() & settings.keys()):
            if name not in _MAY_GROW and stored[name] != settings[name]:
                raise EqaError(
                    f"{self.questions} was started with {name} = {stored[name]!r}, not {settings[name]!r}. "
                    "Repeat its settings to resume it or add to it, or build somewhere else."
                )
        if lost := [scene for scene in stored["scenes"] if scene not in settings["scenes"]]:
            raise EqaError(
                f"{self.questions} was built on the scene {lost[0]}, which is not under {scenes_root}. "
                "Give a folder with its scenes as well as the new ones, or build somewhere else."
            )

    def claim(self, settings: dict[str, Any], scenes_root: Path) -> Recipe:
        """Start a build here, or widen the one that is here to more trajectories or scenes. Hold its lock."""
        self.check(settings, scenes_root)
        recipe = self.recipe() or Recipe(
            settings=settings, scenes_root=scenes_root, episodes=self._free_episodes(), published=0
        )
        known, published = recipe.settings["scenes"], recipe.published
        if published is None:
            published = _after(self._candidate_ids()) if self.questions.exists() else 0
        if settings["trajectories"] > recipe.settings["trajectories"]:
            for index in range(len(known)):
                self.save(index, self.progress(index).model_copy(update={"complete": False}))
        widened = recipe.settings | settings | {"scenes": list(dict.fromkeys([*known, *settings["scenes"]]))}
        return self._note(recipe, settings=widened, scenes_root=scenes_root.resolve(), published=published)

    def progress(self, scene: int) -> SceneProgress:
        path = self._progress_path(scene)
        return read_record(path, SceneProgress) if path.exists() else SceneProgress()

    def save(self, scene: int, progress: SceneProgress) -> None:
        write_atomically(self._progress_path(scene), progress.model_dump_json(exclude_none=True))

    def progress_paths(self) -> list[Path]:
        return sorted(self.work.glob("scene-*.json"))

    def candidates(self) -> list[Candidate]:
        """All that were written so far, rejected ones included. Empty for a set that was not built here."""
        return [
            each for path in self.progress_paths() for each in read_record(path, SceneProgress).candidates
        ]

    def next_id(self) -> int:
        """Past every candidate, and past any question that a person has added to the file."""
        return _after([*self._candidate_ids(), *self._listed()])

    def publish(self, recipe: Recipe) -> None:
        """Add the new questions that passed to the question file. What a person changed there stays."""
        listed, candidates = self._listed(), self.candidates()
        first = (recipe.published or 0) if self.questions.exists() else 0
        passed = sorted((each.question for each in candidates if not each.rejection), key=lambda q: int(q.id))
        new = [official_record(each) for each in passed if int(each.id) >= first and each.id not in listed]
        if new or not self.questions.exists():
            lines = (json.dumps(record, ensure_ascii=False) for record in (*listed.values(), *new))
            write_atomically(self.questions, "[\n" + ",\n".join(lines) + "\n]\n")
        self._note(recipe, published=_after([each.question.id for each in candidates]))

    def _listed(self) -> dict[str, Any]:
        """The question file's records by id, with whatever fields a person gave them."""
        if not self.questions.exists() or self.questions.read_bytes().split() == [b"[", b"]"]:
            return {}
        ids = [question.id for question in read_questions(self.questions)]
        with suppress(ValueError):
            if isinstance(records := json.loads(self.questions.read_bytes()), list):
                return dict(zip(ids, records, strict=True))
        raise EqaError(f"{self.questions} is no longer a plain JSON list, so nothing can be added to it.")

    def _candidate_ids(self) -> list[str]:
        return [each.question.id for each in self.candidates()]

    def _free_episodes(self) -> str:
        """A second set in a folder gets recordings of its own."""
        folder = self.questions.parent
        taken = (folder / _USUAL_EPISODES).exists() or any(folder.glob("*.build/settings.json"))
        return f"{self.questions.stem}.{_USUAL_EPISODES}" if taken else _USUAL_EPISODES

    def _note(self, recipe: Recipe, **changes: Any) -> Recipe:
        recipe = recipe.model_copy(update=changes)
        write_atomically(self.work / "settings.json", recipe.model_dump_json(indent=2))
        return recipe

    def _progress_path(self, scene: int) -> Path:
        return self.work / f"scene-{scene:05d}.json"


def _after(ids: list[str]) -> int:
    return max((int(each) + 1 for each in ids if each.isdecimal()), default=0)
