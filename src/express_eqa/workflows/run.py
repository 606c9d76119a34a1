"""Running an agent on a question set, or going on with a run, and scoring it."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, chdir
from dataclasses import replace
from pathlib import Path

from express_eqa.agents.registry import AgentSpec
from express_eqa.authoring.origin import origin_of
from express_eqa.authoring.review import unreviewed_notice
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.reading import questions_file
from express_eqa.benchmarks.selection import select
from express_eqa.models.hub import ModelHub
from express_eqa.models.settings import ModelSettings
from express_eqa.models.spending import Ledger, SpendingCapReached, enforce_cap
from express_eqa.runs.collecting import collect
from express_eqa.runs.executors.execution import Execution
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.identity import describe_run, with_models
from express_eqa.runs.lock import locked
from express_eqa.runs.opening import existing_run, open_run
from express_eqa.runs.preflight import check_scenes, without_missing_scenes
from express_eqa.runs.projection import project
from express_eqa.runs.question_sets import open_question_set
from express_eqa.runs.roles import roles_to_check, roles_to_place, warn_of_unused_roles
from express_eqa.runs.settings import RunSettings
from express_eqa.runs.shards import cut_shard
from express_eqa.runs.streak import FailureStreak
from express_eqa.runs.worker import Job
from express_eqa.workflows.run_result import RunResult, check_scoring, conclude

_log = logging.getLogger(__name__)


def run(
    dataset: str | Path,
    *,
    out: str | Path,
    scenes: str | Path | None = None,
    agent: object = "fine-eqa",
    settings: RunSettings | None = None,
    types: Iterable[str] | None = None,
    scene_ids: Iterable[str] | None = None,
    ids: Iterable[str] | None = None,
    limit: int | None = None,
    skip_missing: bool = False,
    shard: tuple[int, int] | None = None,
    retry_failed: bool = False,
    accept_changes: bool = False,
    workers: int | None = None,
    in_flight: int | None = None,
    ray: str | None = None,
    in_process: bool | None = None,
    score: bool = True,
) -> RunResult:
    """Run the chosen questions that the folder `out` does not hold yet, and score all that it then holds.

    The arguments are those of `eqa run`. `agent` is a name, a class or an instance, and `shard` is (index
    from 0, count). Unless `in_process` says otherwise, an agent that the calling program defines or imports
    runs in that program's process, since the two may share state, and any other in a worker.
    """
    source, path, settings = questions_file(Path(dataset)), Path(out).absolute(), settings or RunSettings()
    if notice := unreviewed_notice(source):
        _log.warning("%s", notice)
    origin = origin_of(source)
    root = Path(scenes or origin.scenes).absolute()
    settings = settings.model_copy(update={"scene": origin.scene_settings_with(settings.scene)})
    with chdir(Path.cwd()):
        spec = settings.resolve_agent(agent)
    if in_process:
        in_flight = in_flight or 1
    elif in_process is None:
        alone = ray is None and (workers or 1) == (in_flight or 1) == 1 and settings.episode_timeout is None
        in_process = alone and spec.component.is_the_callers
    execution = Execution(workers, in_flight, ray, in_process)
    opened = open_question_set(source, settings, path, spec.component.built_in)
    questions, settings = opened.questions, opened.settings
    selection = select(questions, types=types, scenes=scene_ids, ids=ids)
    selection = select(without_missing_scenes(selection, root) if skip_missing else selection, limit=limit)

    manifest, own = opened.name_in(describe_run(spec, settings, source.name)), selection
    if shard is not None:
        part = cut_shard(selection, *shard)
        manifest, own = manifest.model_copy(update={"shard": part}), _with_ids(selection, part.ids)
        settings = _with_models(settings, _share_of_cap(settings.models, part.count))
    checked, placed = roles_to_check(spec, settings.models), roles_to_place(spec, settings.models)
    stored = existing_run(path, manifest, questions, accept_changes)
    if pending := _pending(stored, own, retry_failed):
        check_scenes(pending, root, source, settings.scene)
        if score:
            check_scoring(settings, own if spec.explores else ())

    with ExitStack() as stack:
        models, unfinished = _with_stored_precision(settings.models, stored), 0
        if pending:
            executor = stack.enter_context(execution.opened(models, placed))
            models = executor.pin_precision(models, placed)
        hub = ModelHub(models)
        if pending and stored and models.spending_cap:
            # Even the check costs money.
            enforce_cap(Ledger(stored.ledger_path).add(0.0), models.spending_cap)
        if pending and ray is None:
            hub.check(checked)
        manifest = with_models(manifest, hub, {*spec.roles(), *_roles_called(stored)})
        stack.enter_context(locked(path))
        folder = open_run(path, manifest, selection, questions, accept_changes)
        # Another command may have done some of the work before the lock was ours.
        if pending := _pending(folder, pending, retry_failed):
            ledger = _open_ledger(folder, models.spending_cap, hub.spent())
            job = _job(spec, _with_models(settings, models), root, ledger, in_process, probe=ray is not None)
            streak = FailureStreak(settings.failure_streak)
            try:
                unfinished = collect(folder, executor.run(job, pending), hub, streak, len(pending), len(own))
            except SpendingCapReached:
                if projection := project([summary for _, summary in folder.episodes()], len(questions)):
                    _log.warning("%s", projection.to_text())
                raise
            warn_of_unused_roles(spec, models, folder.manifest.models)
        result = conclude(folder, settings, score, len(questions))
        return replace(result, path=Path(out), unfinished=unfinished)


def _with_ids(questions: Sequence[Question], ids: Iterable[str]) -> list[Question]:
    wanted = set(ids)
    return [question for question in questions if question.id in wanted]


def _pending(folder: RunFolder | None, questions: Sequence[Question], retry_failed: bool) -> list[Question]:
    summaries = (folder.summary(question.id) if folder else None for question in questions)
    return [
        question
        for question, summary in zip(questions, summaries, strict=True)
        if summary is None or (retry_failed and summary.failed)
    ]


def _with_models(settings: RunSettings, models: ModelSettings) -> RunSettings:
    return settings.model_copy(update={"models": models})


def _share_of_cap(models: ModelSettings, shards: int) -> ModelSettings:
    share = models.share_of_cap(shards)
    if models.spending_cap:
        _log.info("This shard's share of the $%g cap is $%g.", models.spending_cap, share.spending_cap)
    return share


def _with_stored_precision(models: ModelSettings, stored: RunFolder | None) -> ModelSettings:
    """`auto` means the precision that the run began with, whatever this machine would choose."""
    precision = stored and stored.manifest.settings.get("models.precision")
    return (
        models.model_copy(update={"precision": precision})
        if precision and models.precision == "auto"
        else models
    )


def _roles_called(stored: RunFolder | None) -> set[str]:
    if stored is None or stored.manifest.components:
        return set(stored.manifest.models if stored else ())
    # A manifest with no components lists only the roles that were declared.
    return {role for _, summary in stored.episodes() for role in summary.usage}


def _open_ledger(folder: RunFolder, cap: float | None, probes: float) -> Path | None:
    """It starts from what the stored episodes cost: they may have been merged, or run with no cap."""
    if cap is None:
        return None
    ledger, stored = Ledger(folder.ledger_path), sum(summary.cost for _, summary in folder.episodes())
    ledger.add(max(0.0, stored - ledger.add(0.0)) + probes)
    enforce_cap(ledger.add(0.0), cap)
    return folder.ledger_path


def _job(
    spec: AgentSpec, settings: RunSettings, scenes: Path, ledger: Path | None, in_process: bool, probe: bool
) -> Job:
    # Workers neither read questions nor score, and a user's judge may not be fit to send to them.
    component, settings = (
        spec.component,
        settings.model_copy(update={"judge": None, "metrics": (), "benchmark": None}),
    )
    if in_process or not component.can_be_imported:
        return Job(component, settings, scenes, ledger, probe=probe)
    return Job(component.name, settings, scenes, ledger, component.record(spec.settings).code, probe)
