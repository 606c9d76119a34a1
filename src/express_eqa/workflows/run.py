"""Running an agent on a question set, or going on with a run, and scoring it."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.reading import questions_file, read_questions
from express_eqa.benchmarks.selection import select
from express_eqa.models.hub import ModelHub
from express_eqa.models.spending import enforce_cap
from express_eqa.runs.executors.execution import Execution
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.identity import describe_run
from express_eqa.runs.lock import locked
from express_eqa.runs.opening import existing_run, open_run
from express_eqa.runs.preflight import check_scenes, without_missing_scenes
from express_eqa.runs.progress import episode_progress
from express_eqa.runs.settings import RunSettings
from express_eqa.runs.shards import cut_shard
from express_eqa.runs.worker import Job
from express_eqa.workflows.run_result import RunResult, check_scoring, conclude

_log = logging.getLogger(__name__)


def run(
    dataset: str | Path,
    *,
    scenes: str | Path,
    out: str | Path,
    agent: str = "fine-eqa",
    settings: RunSettings | None = None,
    types: Iterable[str] | None = None,
    scene_ids: Iterable[str] | None = None,
    ids: Iterable[str] | None = None,
    limit: int | None = None,
    skip_missing: bool = False,
    shard: tuple[int, int] | None = None,
    retry_failed: bool = False,
    workers: int | None = None,
    in_flight: int | None = None,
    ray: str | None = None,
    score: bool = True,
) -> RunResult:
    """Run the chosen questions that the folder `out` does not hold yet, and score all that it then holds.

    The arguments are those of `eqa run`. `shard` is (index from 0, count).
    """
    source, root, out = questions_file(Path(dataset)), Path(scenes).absolute(), Path(out)
    settings = settings or RunSettings()
    execution, spec = Execution(workers, in_flight, ray), settings.resolve_agent(agent)
    questions = read_questions(source)
    selection = select(questions, types=types, scenes=scene_ids, ids=ids)
    selection = select(without_missing_scenes(selection, root) if skip_missing else selection, limit=limit)

    roles = spec.roles()
    pinned = settings.model_copy(update={"models": execution.pin_precision(settings.models, roles)})
    manifest = describe_run(spec, pinned, source.name)
    own = selection
    if shard is not None:
        part = cut_shard(selection, *shard)
        manifest, own = manifest.model_copy(update={"shard": part}), _with_ids(selection, part.ids)

    if pending := _pending(existing_run(out, manifest, questions), own, retry_failed):
        check_scenes(pending, root, source)
        if score:
            check_scoring(settings, own if spec.explores else ())
        if ray is None:
            ModelHub(pinned.models).check(roles)
    with locked(out):
        folder = open_run(out, manifest, selection, questions)
        # Another command may have done some of the work before the lock was ours.
        if pending := _pending(folder, pending, retry_failed):
            ledger = None if ray else folder.ledger_path.absolute()
            _run_episodes(folder, execution, Job(agent, pinned, root, ledger), roles, pending, len(own))
        return conclude(folder, settings, score)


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


def _run_episodes(
    folder: RunFolder,
    execution: Execution,
    job: Job,
    roles: Sequence[str],
    pending: Sequence[Question],
    total: int,
) -> None:
    done = total - len(pending)
    _log.info("Running %s: %d of %d episodes to go, in %s", job.agent, len(pending), total, folder.path)
    # Workers on other machines share no ledger, so the cap is kept here, as their episodes come back.
    cap = None if job.ledger else job.settings.models.spending_cap
    spent = sum(summary.cost for _, summary in folder.episodes()) if cap else 0.0
    enforce_cap(spent, cap)
    try:
        with (
            episode_progress(done, total) as advance,
            closing(execution.run(job, roles, pending)) as episodes,
        ):
            for episode in episodes:
                folder.write(episode)
                advance(episode.summary)
                done, spent = done + 1, spent + episode.summary.cost
                enforce_cap(spent, cap if done < total else None)
    finally:
        if done < total:
            _log.warning(
                "Stopped with %d of %d episodes stored. The same command goes on from there.", done, total
            )
