"""Put runs side by side, with paired differences."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from express_eqa.base.errors import EqaError
from express_eqa.models.settings import ModelSettings
from express_eqa.runs.folder import RunFolder
from express_eqa.scoring.comparison import Comparison, compare_runs
from express_eqa.scoring.given import GIVEN
from express_eqa.scoring.judges.marks import Grounding
from express_eqa.scoring.judges.registry import LOCAL, ConfiguredJudge, JudgeSpec
from express_eqa.scoring.judging import judge_missing
from express_eqa.scoring.judgments import Scoring, latest_scoring, note_scoring
from express_eqa.scoring.measuring import added_metrics, measure
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.workflows.score import judged


def compare(
    runs: Sequence[str | Path],
    judge: JudgeSpec | None = None,
    grounding: Grounding | None = None,
    models: ModelSettings | None = None,
    force: bool = False,
    *,
    judge_settings: Mapping[str, Any] | None = None,
    metrics: Sequence[object] = (),
    metric_settings: Mapping[str, Any] | None = None,
) -> Comparison:
    """Each run against the first, as it was last scored unless `judge` or `grounding` says otherwise.

    Runs whose protocol, judge or grounding differ are refused, unless `force` is set.
    The other arguments are those of `score`.
    """
    if not runs:
        raise EqaError("Give at least one run to compare.")
    folders = [RunFolder(path) for path in runs]
    added = added_metrics(metrics, metric_settings)
    latest = [latest_scoring(folder) for folder in folders]
    common = next((each for each in latest if each and each.judge != GIVEN), None)
    scored = []
    for folder, own in zip(folders, latest, strict=True):
        last = own or common
        chosen = grounding or (last.grounding if last else "model")
        if judge or judge_settings or last is None:
            run = judged(folder, judge, chosen, models, judge_settings)
        else:
            run = _as_scored(folder, Scoring(judge=last.judge, grounding=chosen), models)
        # So that a report finds the marks of a run that has only ever been compared.
        if own is None and run.scoring:
            note_scoring(folder, run.scoring)
        measure(run, added)
        scored.append(run)
    return compare_runs(scored, force)


def _as_scored(run: RunFolder, scoring: Scoring, models: ModelSettings | None) -> ScoredRun:
    stored = ScoredRun(run, scoring)
    # A judge that may cost money is called only when it is named.
    if scoring.judge.name != LOCAL or not any(episode.unjudged for episode in stored.episodes):
        return stored
    theirs = (models or ModelSettings()).model_copy(update=scoring.judge.models)
    local = ConfiguredJudge(LOCAL, theirs, judge_settings=scoring.judge.settings, questions=run.questions)
    if local.identity == scoring.judge:
        return judge_missing(stored, local)
    # An earlier revision cannot be run any more. Its marks stay, and a run with none gets today's.
    today = scoring.model_copy(update={"judge": local.identity})
    return stored if stored.judgments else judge_missing(ScoredRun(run, today), local)
