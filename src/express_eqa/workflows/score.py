"""Score a stored run, judging only what has not been judged."""

import logging
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.registry import rules_of
from express_eqa.models.settings import ModelSettings
from express_eqa.runs.folder import RunFolder
from express_eqa.scoring.formats import Number
from express_eqa.scoring.given import GIVEN, has_given_marks
from express_eqa.scoring.judges.marks import Grounding, JudgeIdentity
from express_eqa.scoring.judges.registry import LOCAL, ConfiguredJudge, JudgeSpec
from express_eqa.scoring.judging import judge_missing
from express_eqa.scoring.judgments import Scoring, latest_scoring, note_scoring, stored_judge, stored_judges
from express_eqa.scoring.measuring import added_metrics, measure
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.scoring.scores import Scores

_log = logging.getLogger(__name__)


def score(
    run: str | Path,
    judge: JudgeSpec | None = None,
    grounding: Grounding = "model",
    models: ModelSettings | None = None,
    *,
    judge_settings: Mapping[str, Any] | None = None,
    metrics: Sequence[object] = (),
    metric_settings: Mapping[str, Any] | None = None,
) -> Scores:
    """The run's metrics. New marks are stored in its folder, so that no episode is judged twice.

    `judge` and each of `metrics` is a name, `module:Class`, a class or an object. A judge may also be a model
    that applies the paper's rubric: `openai:MODEL` or `hf:REPO_OR_FOLDER`. Left out, it is the model that
    `models` names for the judge's role, or the marks that were imported with the run, or else `local`.
    The keys of `metric_settings` are `NAME.KEY`.
    """
    folder = RunFolder(run)
    added = added_metrics(metrics, metric_settings)
    scored = judged(folder, judge, grounding, models, judge_settings)
    measure(scored, added)
    if scored.scoring:
        earlier = latest_scoring(folder)
        note_scoring(folder, scored.scoring)
        if earlier and earlier != scored.scoring:
            _say_what_changed(scored, earlier)
    return scored.scores


def judged(
    run: RunFolder,
    judge: JudgeSpec | None,
    grounding: Grounding,
    models: ModelSettings | None,
    judge_settings: Mapping[str, Any] | None = None,
) -> ScoredRun:
    """The run once the judge has tried every episode that lacked a mark."""
    _check_grounding(run.questions if run.manifest.explores else (), grounding)
    unnamed = judge is None and not judge_settings and not (models and models.judge.model)
    if judge == GIVEN.name or (unnamed and has_given_marks(run)):
        if not has_given_marks(run):
            raise EqaError(f"{run.path} has no given marks. `eqa import --marks FILE` brings them in.")
        return ScoredRun(run, Scoring(judge=GIVEN, grounding=grounding))
    if earlier := stored_judge(run, judge):
        return ScoredRun(run, Scoring(judge=earlier, grounding=grounding))
    configured = ConfiguredJudge(
        judge, models, run.ledger_path, judge_settings=judge_settings, questions=run.questions
    )
    scoring = Scoring(judge=configured.identity, grounding=grounding)
    return judge_missing(ScoredRun(run, scoring), configured)


def check_scoring(
    questions: Sequence[Question],
    judge: JudgeSpec | None,
    grounding: Grounding,
    models: ModelSettings | None,
    *,
    judge_settings: Mapping[str, Any] | None = None,
    metrics: Sequence[object] = (),
    metric_settings: Mapping[str, Any] | None = None,
) -> None:
    """Raise before a run the EqaError that scoring would raise after it."""
    _check_grounding(questions, grounding)
    added_metrics(metrics, metric_settings)
    if judge != GIVEN.name:
        ConfiguredJudge(judge, models, judge_settings=judge_settings, questions=questions).check()


def _check_grounding(questions: Sequence[Question], grounding: Grounding) -> None:
    if grounding not in get_args(Grounding):
        raise unknown_name("grounding", grounding, get_args(Grounding))
    grounded = [question for question in questions if rules_of(question).grounded]
    if grounding == "evidence" and grounded and not any(question.evidence for question in grounded):
        raise EqaError(
            "Evidence grounding needs `evidence` boxes, and none of these questions has any. "
            "Use --grounding model."
        )


def _say_what_changed(scored: ScoredRun, earlier: Scoring) -> None:
    """Reports and comparisons follow the scoring used last, so their figures have just changed."""
    finished = [(episode.question, episode.summary) for episode in scored.episodes]
    before, now = ScoredRun(scored.run, earlier, finished).scores, scored.scores
    if now.multiple_choice or (before.judge == now.judge and before.C is None and now.C is None):
        return
    moved = [
        f"{column.label} was {Number(old.mean, column.decimals)} and is {Number(new.mean, column.decimals)}"
        for key, column in now.columns.items()
        if column.headline and (old := before.estimate(key)) and (new := now.estimate(key)) and old != new
    ]
    back = ["eqa", "score", str(scored.run.path), "--grounding", earlier.grounding]
    back += _judge_options(scored, earlier.judge)
    _log.warning(
        "Reports and comparisons of this run now use %s, not %s as before%s. "
        "The earlier marks are kept, and `%s` brings them back.",
        _difference(now, before),
        _difference(before, now),
        f": {'; '.join(moved)}" if moved else "",
        shlex.join(back),
    )


def _judge_options(scored: ScoredRun, judge: JudgeIdentity) -> list[str]:
    """What chooses `judge` on the command line, if it is not the default."""
    if judge == GIVEN:
        return ["--judge", GIVEN.name]
    unchanged = scored.scoring is not None and scored.scoring.judge == judge
    if unchanged and judge.name == LOCAL and not judge.settings and not has_given_marks(scored.run):
        return []
    stored = f"{judge.name}@{judge.revision}"
    if judge in stored_judges(scored.run) and stored_judge(scored.run, stored) == judge:
        return ["--judge", stored]
    settings = (part for key, value in judge.settings.items() for part in ("--set", f"judge.{key}={value}"))
    return ["--judge", judge.name, *settings]


def _difference(own: Scores, other: Scores) -> str:
    judge = [f"the judge {own.judge}"] if own.judge != other.judge else []
    return " with ".join(judge + ([f"{own.grounding} grounding"] if own.grounding != other.grounding else []))
