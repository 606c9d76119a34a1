"""Trajectories as a folder of Parquet files, written a part at a time so that it resumes and shards."""

import hashlib
import itertools
import logging
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa
from pyarrow import parquet

from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.base.files import write_atomically
from express_eqa.base.geometry import Camera
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.selection import select
from express_eqa.runs.folder import MANIFEST, RunFolder, read_record
from express_eqa.runs.question_sets import open_question_set
from express_eqa.runs.settings import RunSettings
from express_eqa.training import samples
from express_eqa.training.scenes import OpenScene, ScenePool, resized
from express_eqa.training.trajectories import expert_trajectory, run_trajectory
from express_eqa.world.settings import SceneSettings

_log = logging.getLogger(__name__)

_DESCRIPTION = "export.json"
_EPISODES_IN_A_PART = 16
_ROWS_AT_ONCE = 100


class _Description(Record):
    """`export.json`: all that decides the rows, so that one folder never mixes two exports."""

    format_version: Literal[1] = 1
    format: str
    camera: Camera
    instances: bool
    scene: SceneSettings
    source: str
    """A hash of the questions, and of the run if they are a run's."""


@dataclass
class Exported:
    """What one call did."""

    folder: Path
    episodes: int = 0
    rows: int = 0
    parts_written: int = 0
    parts_kept: int = 0
    """Those that were there already."""
    parts_waiting: int = 0
    """Those with an episode that the run has not finished."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Why, by question."""

    def __str__(self) -> str:
        lines = [f"Wrote {self.rows:,} rows of {self.episodes:,} episodes to {self.folder}."]
        if self.parts_kept:
            lines.append(f"{self.parts_kept:,} parts were there already.")
        if self.parts_waiting:
            lines.append(f"{self.parts_waiting:,} parts wait for the run. Export again when it has finished.")
        for name, cause in itertools.islice(self.skipped.items(), 1):
            lines.append(f"Skipped {len(self.skipped):,} questions, such as {name!r}: {cause}")
        return "\n".join(lines)


def export_trajectories(
    source: str | Path,
    *,
    scenes: str | Path,
    out: str | Path,
    format: str = "steps",
    size: int | None = None,
    instances: bool = False,
    settings: RunSettings | None = None,
    types: Iterable[str] | None = None,
    scene_ids: Iterable[str] | None = None,
    ids: Iterable[str] | None = None,
    limit: int | None = None,
    shard: tuple[int, int] | None = None,
) -> Exported:
    """Write the expert's walks through a question set, or a run's episodes, as `eqa trajectories` does."""
    index, count = shard or (0, 1)
    if format not in ("steps", "chat"):
        raise unknown_name("format", format, ("steps", "chat"))
    if instances and format == "chat":
        raise EqaError("Chat samples hold no instance labels. Leave them out, or use the steps format.")
    if not 0 <= index < count:
        raise EqaError(f"A shard is I/N with I from 0 to N - 1, not {index}/{count}.")
    run = RunFolder(source) if (Path(source) / MANIFEST).is_file() else None
    if run is None:
        opened = open_question_set(source, settings or RunSettings())
        everything, camera, scene = opened.questions, opened.settings.protocol.camera, opened.settings.scene
    else:
        everything, camera, scene = list(run.questions), run.manifest.protocol.camera, run.manifest.scene
    questions = select(everything, types=types, scenes=scene_ids, ids=ids, limit=limit)
    description = _Description(
        format=format,
        camera=resized(camera, 128 if size is None and format == "steps" else size),
        instances=instances,
        scene=scene,
        source=_digest(questions, run),
    )
    parts = _parts(questions)
    own = range(index * len(parts) // count, (index + 1) * len(parts) // count)
    pool = ScenePool(Path(scenes), [q for number in own for q in parts[number]], scene, 1)
    done = Exported(Path(out))
    _claim(done.folder, description)
    for number in own:
        path = done.folder / "data" / f"train-{number:05d}-of-{len(parts):05d}.parquet"
        if path.exists():
            done.parts_kept += 1
        elif run and not all(run.summary(question.id) for question in parts[number]):
            done.parts_waiting += 1
        else:
            rows = _rows(pool.open(parts[number][0].scene_id), parts[number], run, description, done)
            done.parts_written += _write(path, samples.schema(format == "chat", instances), rows)
            _log.info("Part %d of %d: %d episodes so far", number + 1, len(parts), done.episodes)
    return done


def _digest(questions: Sequence[Question], run: RunFolder | None) -> str:
    digest = hashlib.sha256(f"{run.manifest.agent} {run.manifest.created}".encode() if run else b"")
    for question in questions:
        digest.update(question.model_dump_json(exclude_defaults=True).encode())
    return digest.hexdigest()[:16]


def _parts(questions: Sequence[Question]) -> list[list[Question]]:
    """Each within one scene. They do not depend on the number of shards, and so neither do the files."""
    ordered = sorted(questions, key=lambda question: question.scene_id)
    scenes = [list(group) for _, group in itertools.groupby(ordered, lambda question: question.scene_id)]
    most = _EPISODES_IN_A_PART
    return [scene[start : start + most] for scene in scenes for start in range(0, len(scene), most)]


def _claim(folder: Path, description: _Description) -> None:
    path = folder / _DESCRIPTION
    # Listed first: another shard may claim the folder at any moment, and does so before it writes.
    in_use = folder.is_file() or any(folder.glob("[!.]*"))
    if path.exists():
        stored = read_record(path, _Description)
        if differing := [name for name, value in description if value != getattr(stored, name)]:
            raise EqaError(f"{folder} holds an export with another {differing[0]}. Choose another folder.")
    elif in_use:
        raise EqaError(f"{folder} is in use, and holds no export. Choose another folder.")
    else:
        write_atomically(path, description.model_dump_json(indent=2) + "\n")


def _rows(
    scene: OpenScene, part: Sequence[Question], run: RunFolder | None, about: _Description, done: Exported
) -> Iterator[samples.Row]:
    for question in part:
        try:
            walk = (
                run_trajectory(run, question) if run else expert_trajectory(scene.simulator.navmesh, question)
            )
        except EqaError as error:
            done.skipped[question.id] = str(error)
            continue
        if about.format == "chat":
            yield from samples.chat_rows(scene, about.camera, walk)
        else:
            yield from samples.step_rows(scene, about.camera, walk, about.instances)
        done.episodes, done.rows = done.episodes + 1, done.rows + len(walk.poses)


def _write(path: Path, schema: Any, rows: Iterator[samples.Row]) -> bool:
    """The whole part or nothing. A part with no rows gets no file, since `datasets` refuses an empty one."""
    partial, any_rows = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial"), False
    try:
        path.parent.mkdir(exist_ok=True)
        with partial.open("wb") as file:
            with parquet.ParquetWriter(file, schema) as writer:
                while batch := list(itertools.islice(rows, _ROWS_AT_ONCE)):
                    writer.write_table(pa.Table.from_pylist(batch, schema))
                    any_rows = True
            file.flush()
            os.fsync(file.fileno())
        if any_rows:
            partial.replace(path)
    except OSError as error:
        raise EqaError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        # Those of a command that was killed, too.
        for left_over in path.parent.glob(f".{path.name}.*.partial"):
            left_over.unlink(missing_ok=True)
    return any_rows
