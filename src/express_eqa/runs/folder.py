"""The run folder: the one place where a run is written and read."""

import json
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from express_eqa.base.contract import MapLayers
from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically
from express_eqa.base.geometry import Frame, Rgb
from express_eqa.benchmarks.question import Question
from express_eqa.runs import packing
from express_eqa.runs.manifest import Manifest, QuestionList
from express_eqa.runs.packing import PackedEpisode
from express_eqa.runs.records import EpisodeSteps, EpisodeSummary, FloorPlacement, MapPlacement

MANIFEST = "run.json"
QUESTIONS = "questions.json"
_SUMMARY = "summary.json"
_Stored = TypeVar("_Stored", bound=BaseModel)


class RunFolder:
    """A stored run. It needs neither the dataset nor the scenes, and may be moved.

    Reading is safe while a run is being written. Writers hold `runs.lock.locked`.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not (self.path / MANIFEST).is_file():
            raise EqaError(f"{self.path} is not a run folder: it has no {MANIFEST}. `eqa run` makes one.")
        self.manifest = read_record(self.path / MANIFEST, Manifest)

    @classmethod
    def create(cls, path: str | Path, manifest: Manifest, questions: Sequence[Question]) -> "RunFolder":
        """Write the manifest and the questions. Episodes already there stay."""
        listed = QuestionList(questions=tuple(without_actions(question) for question in questions))
        write_atomically(Path(path) / QUESTIONS, listed.model_dump_json())
        write_atomically(Path(path) / MANIFEST, manifest.model_dump_json(indent=2) + "\n")
        return cls(path)

    def rewrite_manifest(self, manifest: Manifest) -> None:
        if manifest != self.manifest:
            write_atomically(self.path / MANIFEST, manifest.model_dump_json(indent=2) + "\n")
            self.manifest = manifest

    @cached_property
    def selection(self) -> tuple[Question, ...]:
        """The questions of the whole run, those of other shards included."""
        return read_record(self.path / QUESTIONS, QuestionList).questions

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        """The questions that this folder is to answer, finished or not, in the dataset's order."""
        if self.manifest.shard is None:
            return self.selection
        own = set(self.manifest.shard.ids)
        return tuple(question for question in self.selection if question.id in own)

    @property
    def judgments_path(self) -> Path:
        """Where judges keep their marks. It may not exist yet."""
        return self.path / "judgments"

    @property
    def ledger_path(self) -> Path:
        """The dollars spent so far, kept while there is a spending cap."""
        return self.path / "spent.txt"

    def episode_path(self, question_id: str) -> Path:
        return self.path / "episodes" / packing.safe_name(question_id)

    def episodes(self) -> Iterator[tuple[Question, EpisodeSummary]]:
        """The finished episodes, failed ones included, in the dataset's order."""
        for question in self.questions:
            if summary := self.summary(question.id):
                yield question, summary

    def summary(self, question_id: str) -> EpisodeSummary | None:
        """None while the episode is unfinished."""
        path = self.episode_path(question_id) / _SUMMARY
        try:
            return read_record(path, EpisodeSummary) if path.exists() else None
        except EqaError as error:
            raise EqaError(
                f"{error} Without that file, question {question_id!r} counts as unfinished."
            ) from error

    def steps(self, question_id: str) -> EpisodeSteps:
        return read_record(self.episode_path(question_id) / packing.STEPS, EpisodeSteps)

    def last_rgb(self, question_id: str) -> Rgb:
        """The scored view, bit for bit. It exists where the summary has a `frame_hash`."""
        with _reading(self.episode_path(question_id) / packing.LAST_RGB) as path:
            return packing.read_rgb(path)

    def last_frame(self, question_id: str) -> Frame:
        """The scored view with its depth, bit for bit."""
        with _reading(self.episode_path(question_id) / packing.LAST_DEPTH) as path:
            return Frame(self.last_rgb(question_id), packing.read_depth(path))

    def frame_path(self, question_id: str, step: int) -> Path | None:
        """A step's JPEG, counting from 0. None where it was not kept; the last step's always is."""
        return _existing(self.episode_path(question_id) / packing.frame_name(step))

    def picture_path(self, question_id: str, name: str) -> Path | None:
        """A picture that a step's trace or a model call names."""
        return _existing(self.episode_path(question_id) / Path(name).name)

    def goal_view_path(self, question_id: str) -> Path | None:
        return _existing(self.episode_path(question_id) / packing.GOAL_VIEW)

    def maps(self, question_id: str, step: int, placement: MapPlacement) -> MapLayers:
        """The layers of a step whose record has `maps`, which is the placement to give."""
        with _reading(self.episode_path(question_id) / packing.maps_name(step)) as path:
            layers = packing.read_layers(path, placement.layers)
        return MapLayers(placement.origin, placement.cell_size, layers)

    def floor(self, name: str) -> tuple[Path, FloorPlacement]:
        """The top-down JPEG that `EpisodeSteps.floor` names, and where it lies."""
        stem = self.path / "floors" / Path(name).name
        return Path(f"{stem}.jpg"), read_record(Path(f"{stem}.json"), FloorPlacement)

    def write(self, episode: PackedEpisode) -> None:
        """Store an episode, in place of any other of its question. The summary comes last."""
        for name, content in episode.floors.items():
            if not (self.path / "floors" / name).exists():
                write_atomically(self.path / "floors" / name, content)
        folder = self.episode_path(episode.summary.id)
        with suppress(OSError):
            (folder / _SUMMARY).unlink()
        shutil.rmtree(folder, ignore_errors=True)
        for name, content in episode.files.items():
            write_atomically(folder / name, content)
        write_atomically(folder / _SUMMARY, episode.summary.model_dump_json())

    def read(self, summary: EpisodeSummary) -> PackedEpisode:
        """An episode as `write` takes it, to copy it to another folder."""
        replay = self.steps(summary.id)
        floors = {name for name in (replay.floor, *(step.floor for step in replay.steps)) if name}
        with _reading(self.episode_path(summary.id)) as folder:
            files = {p.name: p.read_bytes() for p in folder.glob("[!.]*") if p.name != _SUMMARY}
            pictures = [self.floor(name)[0] for name in floors]
            paths = (*pictures, *(picture.with_suffix(".json") for picture in pictures))
            return PackedEpisode(summary, files, {path.name: path.read_bytes() for path in paths})


def without_actions(question: Question) -> Question:
    """The question as a run stores it. Recorded actions are most of a dataset's size, and no score's need."""
    return question.model_copy(update={"actions": ()}) if question.actions else question


def read_record(path: Path, kind: type[_Stored]) -> _Stored:
    """Read one of our versioned JSON files, or raise an EqaError that names it."""
    with _reading(path):
        content = path.read_bytes()
    try:
        return kind.model_validate_json(content)
    except ValidationError as error:
        problems = error.errors()
        if any(problem["loc"] == ("format_version",) for problem in problems):
            version = json.loads(content).get("format_version")
            raise EqaError(
                f"{path} has format version {version}, and this express-eqa reads version 1. Upgrade it."
            ) from None
        where = ".".join(map(str, problems[0]["loc"]))
        raise EqaError(f"{path} is damaged: {where + ': ' if where else ''}{problems[0]['msg']}.") from None


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise EqaError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def _existing(path: Path) -> Path | None:
    return path if path.is_file() else None
