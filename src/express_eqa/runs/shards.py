"""Cutting a run into shards for a job array, and joining them again."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.runs.folder import MANIFEST, RunFolder
from express_eqa.runs.grouping import by_scene
from express_eqa.runs.identity import Difference, differences
from express_eqa.runs.lock import locked
from express_eqa.runs.manifest import Shard
from express_eqa.runs.opening import describe, open_run, question_difference

_MOST_LISTED = 20


@dataclass(frozen=True)
class Merged:
    episodes: int
    """Finished ones, in the joined run."""
    failed: int
    missing_shards: tuple[int, ...]
    unfinished: tuple[str, ...]
    """The ids of the questions that have no episode."""

    def __str__(self) -> str:
        lines = [f"{self.episodes:,} episodes, {self.failed:,} failed."]
        if self.missing_shards:
            lines.append(f"Missing shards: {_listed(self.missing_shards)}.")
        if self.unfinished:
            lines.append(f"Questions with no episode: {_listed(self.unfinished)}.")
            lines.append("Merge again when their shards have finished, or use `eqa run` on this folder.")
        return "\n".join(lines)


def _listed(items: Sequence[object]) -> str:
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(map(str, items[:_MOST_LISTED])) + more


def cut_shard(questions: Sequence[Question], index: int, count: int) -> Shard:
    """An equal slice of the questions sorted by scene, so that few scenes are loaded by two shards."""
    if not 0 <= index < count:
        raise EqaError(f"A shard is I/N with I from 0 to N - 1, not {index}/{count}.")
    ids = [question.id for question in itertools.chain(*by_scene(questions).values())]
    own = ids[index * len(ids) // count : (index + 1) * len(ids) // count]
    return Shard(index=index, count=count, ids=tuple(own))


def merge_shards(runs: Sequence[RunFolder], out: Path) -> Merged:
    """Copy the shards of one run into `out`, where they replace nothing but failed episodes."""
    indices, count = _check_shards(runs)
    with locked(out):
        for run in runs:
            # Each shard may have had a server of its own, or have called a model that the others did not.
            manifest = run.manifest.model_copy(update={"shard": None})
            alike = (out / MANIFEST).exists() and not _differing(RunFolder(out), run)
            whole = open_run(out, manifest, run.selection, accept_changes=alike)
            for question, summary in run.episodes():
                present = whole.summary(question.id)
                if present is None or (present.failed and not summary.failed):
                    whole.write(run.read(summary))
        finished = {question.id: summary for question, summary in whole.episodes()}
    return Merged(
        episodes=len(finished),
        failed=sum(summary.failed for summary in finished.values()),
        missing_shards=tuple(index for index in range(count) if index not in indices),
        unfinished=tuple(question.id for question in whole.questions if question.id not in finished),
    )


def _check_shards(runs: Sequence[RunFolder]) -> tuple[set[int], int]:
    """The indices that are present, and how many there should be."""
    if not runs:
        raise EqaError("Name at least one shard to merge.")
    first = runs[0]
    count = _shard(first).count
    seen: dict[int, Path] = {}
    for run in runs:
        if cause := _mismatch(first, run):
            raise EqaError(f"{first.path} and {run.path} are not shards of one run: {cause}.")
        if (index := _shard(run).index) in seen:
            raise EqaError(f"{seen[index]} and {run.path} are both shard {index}/{count}.")
        seen[index] = run.path
    return set(seen), count


def _mismatch(first: RunFolder, second: RunFolder) -> str | None:
    found: list[tuple[str, object, object]] = [*_differing(first, second)]
    for name, a, b in (
        ("the number of shards", _shard(first).count, _shard(second).count),
        ("the number of questions", len(first.selection), len(second.selection)),
    ):
        found += [(name, a, b)] * (a != b)
    if found:
        return describe(found, "in the first", "in the second")
    cause = question_difference(first.selection, {question.id: question for question in second.selection})
    return cause and f"{cause} in the second"


def _differing(first: RunFolder, second: RunFolder) -> list[Difference]:
    return [each for each in differences(first.manifest, second.manifest) if not each.key.endswith(".server")]


def _shard(run: RunFolder) -> Shard:
    if run.manifest.shard is None:
        raise EqaError(f"{run.path} is a whole run, not a shard. `eqa run --shard I/N` makes shards.")
    return run.manifest.shard
