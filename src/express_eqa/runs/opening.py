"""Starting a run folder, or going on with one that holds the same run."""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.runs.folder import MANIFEST, QUESTIONS, RunFolder, read_record, without_actions
from express_eqa.runs.identity import differences
from express_eqa.runs.manifest import Manifest, QuestionList, Shard

_log = logging.getLogger(__name__)

_ADVICE = "Repeat the command that made it, or choose another --out."


def existing_run(path: Path, manifest: Manifest, dataset: Sequence[Question]) -> RunFolder | None:
    """The run in `path`, if there is one. One with other settings or questions is refused."""
    if not (path / MANIFEST).exists():
        _refuse_foreign_questions(path)
        return None
    run = RunFolder(path)
    if found := differences(run.manifest, manifest):
        advice = _advice(run.manifest, manifest)
        raise EqaError(
            f"{path} holds a run with other settings: {describe(found, 'there', 'here')}. {advice}"
        )
    if run.manifest.shard != manifest.shard:
        there, here = _shard_name(run.manifest.shard), _shard_name(manifest.shard)
        cause = f"it is {there}, not {here}" if there != here else f"{there} had other questions"
        raise EqaError(f"{path} holds another run: {cause}. {_ADVICE}")
    if change := question_difference(run.selection, {question.id: question for question in dataset}):
        raise EqaError(f"{path} holds a run on other questions: {change} in {manifest.dataset}. {_ADVICE}")
    return run


def open_run(
    path: Path, manifest: Manifest, selection: Sequence[Question], dataset: Sequence[Question] | None = None
) -> RunFolder:
    """The run in `path`, made or widened so that it holds `selection`, a part of `dataset`. Hold its lock."""
    dataset = selection if dataset is None else dataset
    run = existing_run(path, manifest, dataset)
    if run is None:
        return RunFolder.create(path, manifest, selection)
    began, now = (each.versions.get("express-eqa") for each in (run.manifest, manifest))
    if began != now:
        _log.warning("%s was begun with express-eqa %s, and goes on with %s.", path, began, now)
    ids = {question.id for question in (*run.selection, *selection)}
    if len(ids) == len(run.selection):
        return run
    return RunFolder.create(path, run.manifest, [question for question in dataset if question.id in ids])


def describe(found: Sequence[tuple[str, object, object]], first: str, second: str) -> str:
    return "; ".join(f"{key} is {json.dumps(a)} {first} and {json.dumps(b)} {second}" for key, a, b in found)


def question_difference(stored: Sequence[Question], offered: Mapping[str, Question]) -> str | None:
    """The first of `stored` that is absent from `offered`, or altered there."""
    for question in stored:
        if question.id not in offered:
            return f"question {question.id!r} is missing"
        other = without_actions(offered[question.id])
        if other != question:
            name = next(name for name, value in question if value != getattr(other, name))
            return f"question {question.id!r} has another {name}"
    return None


def _advice(stored: Manifest, wanted: Manifest) -> str:
    release = stored.versions.get("express-eqa")
    # Within one release, the hash differs only because a setting does.
    same_release = release == wanted.versions.get("express-eqa")
    if same_release or stored.agent != wanted.agent or stored.prompts_hash == wanted.prompts_hash:
        return _ADVICE
    return (
        f"Its episodes came from the agents of express-eqa {release}, and must not be mixed with today's. "
        "It can still be scored, compared, exported and reported. "
        "Finish it with that release, or choose another --out."
    )


def _shard_name(shard: Shard | None) -> str:
    return "a whole run" if shard is None else f"shard {shard.index}/{shard.count}"


def _refuse_foreign_questions(path: Path) -> None:
    """Ours may be left by a start that was cut short. Anyone else's would be overwritten."""
    if (path / QUESTIONS).exists():
        try:
            read_record(path / QUESTIONS, QuestionList)
        except EqaError:
            raise EqaError(
                f"{path} is not a run folder, and has a {QUESTIONS} of its own. Choose another --out."
            ) from None
