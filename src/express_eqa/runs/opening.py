"""Starting a run folder, or going on with one that holds the same run."""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.runs.folder import MANIFEST, QUESTIONS, RunFolder, read_record, without_actions
from express_eqa.runs.identity import Difference, differences
from express_eqa.runs.manifest import Change, Manifest, QuestionList, Shard

_log = logging.getLogger(__name__)

_ADVICE = "Repeat the command that made it, or choose another --out."


def existing_run(
    path: Path, manifest: Manifest, dataset: Sequence[Question], accept_changes: bool = False
) -> RunFolder | None:
    """The run in `path`, if there is one. One with other settings or questions is refused."""
    if not (path / MANIFEST).exists():
        _refuse_foreign_questions(path)
        return None
    run = RunFolder(path)
    found = differences(run.manifest, manifest)
    if firm := [each for each in found if not each.may_be_harmless]:
        advice = _advice(run.manifest, manifest, firm)
        raise EqaError(f"{path} holds a run with other settings: {describe(firm, 'there', 'here')}. {advice}")
    if found and not accept_changes:
        raise EqaError(
            f"{path} holds a run with other code or models: {'; '.join(map(_in_words, found))}. Choose "
            "another --out. Or, if that cannot change the results, add --accept-changes: the run records it."
        )
    if run.manifest.shard != manifest.shard:
        there, here = _shard_name(run.manifest.shard), _shard_name(manifest.shard)
        cause = f"it is {there}, not {here}" if there != here else f"{there} had other questions"
        raise EqaError(f"{path} holds another run: {cause}. {_ADVICE}")
    if change := question_difference(run.selection, {question.id: question for question in dataset}):
        raise EqaError(f"{path} holds a run on other questions: {change} in {manifest.dataset}. {_ADVICE}")
    return run


def open_run(
    path: Path,
    manifest: Manifest,
    selection: Sequence[Question],
    dataset: Sequence[Question] | None = None,
    accept_changes: bool = False,
) -> RunFolder:
    """The run in `path`, made or widened so that it holds `selection`, a part of `dataset`. Hold its lock."""
    dataset = selection if dataset is None else dataset
    run = existing_run(path, manifest, dataset, accept_changes)
    if run is None:
        return RunFolder.create(path, manifest, selection)
    ids = {question.id for question in (*run.selection, *selection)}
    if len(ids) > len(run.selection):
        run = RunFolder.create(path, run.manifest, [question for question in dataset if question.id in ids])
    if any(run.summary(question.id) is None for question in run.questions) or accept_changes:
        _go_on_as(run, manifest)
    return run


def _go_on_as(run: RunFolder, now: Manifest) -> None:
    """Store what is new in `now`, and record what has changed."""
    stored, found = run.manifest, differences(run.manifest, now)
    last = next((each.after for each in reversed(stored.changes) if each.key == "release"), stored.release)
    if last != now.release:
        _log.warning("%s was begun with express-eqa %s, and goes on with %s.", run.path, last, now.release)
        found.append(Difference("release", last, now.release))
        if stored.settings.get("agent.answering") == "guided" and now.prompts_hash:
            _log.warning("Guided answering differs between them. For figures to publish, start afresh.")
    episodes = sum(1 for _ in run.episodes()) if found else 0
    changes = [Change(key=key, before=a, after=b, episodes=episodes, date=now.created) for key, a, b in found]
    update = {
        "components": stored.components | now.components,
        "models": stored.models | now.models,
        "settings": stored.settings | now.settings,
        "changes": tuple(dict.fromkeys((*stored.changes, *now.changes, *changes))),
    }
    run.rewrite_manifest(stored.model_copy(update=update))


def _in_words(difference: Difference) -> str:
    owner, _, what = difference.key.partition(".")[2].rpartition(".")
    if what == "code":
        return f"the code of the {owner} has been edited"
    if what == "server":
        return f"the {owner} model is on another server"
    return f"the {owner} model's weights are {difference.first} there and {difference.second} here"


def describe(found: Sequence[tuple[str, object, object]], first: str, second: str) -> str:
    return "; ".join(f"{key} is {json.dumps(a)} {first} and {json.dumps(b)} {second}" for key, a, b in found)


def question_difference(stored: Sequence[Question], offered: Mapping[str, Question]) -> str | None:
    """The first of `stored` that is absent from `offered`, or altered there."""
    for question in stored:
        if question.id not in offered:
            return f"question {question.id!r} is missing"
        other = without_actions(offered[question.id])
        if question.presented is None:
            # Runs from before benchmarks presented their questions do not store this.
            other = other.model_copy(update={"presented": None})
        if other != question:
            name = next(name for name, value in question if value != getattr(other, name))
            return f"question {question.id!r} has another {name}"
    return None


def _advice(stored: Manifest, wanted: Manifest, found: Sequence[Difference]) -> str:
    # Within one release, the prompts differ only because a setting does.
    rewritten = any(each.key in ("prompts_hash", "components.agent.version") for each in found)
    if stored.release == wanted.release or not rewritten:
        return _ADVICE
    return (
        f"Its episodes came from the {stored.agent} agent of express-eqa {stored.release}, and must not be "
        "mixed with today's. It can still be scored, compared, exported and reported. "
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
