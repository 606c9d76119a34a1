"""Score a stored run, judging only what has not been judged."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.benchmarks.question import Question
from express_eqa.models.settings import ModelSettings
from express_eqa.runs.folder import RunFolder
from express_eqa.scoring.judges.marks import Grounding
from express_eqa.scoring.judging import ConfiguredJudge, judge_missing
from express_eqa.scoring.judgments import Scoring, note_scoring
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.scoring.scores import Scores


def score(
    run: str | Path,
    judge: str | None = None,
    grounding: Grounding = "model",
    models: ModelSettings | None = None,
) -> Scores:
    """The run's metrics. New marks are stored in its folder, so that no episode is judged twice.

    `judge` is `local`, or a model that applies the paper's rubric: `openai:MODEL` or `hf:REPO_OR_FOLDER`.
    Left out, it is the model that `models` names for the judge's role, or else `local`.
    """
    scored = judged(RunFolder(run), judge, grounding, models)
    if scored.scoring:
        note_scoring(scored.run, scored.scoring)
    return scored.scores


def judged(
    run: RunFolder, judge: str | None, grounding: Grounding, models: ModelSettings | None
) -> ScoredRun:
    """The run once the judge has tried every episode that lacked a mark."""
    _check_grounding(run.questions if run.manifest.explores else (), grounding)
    configured = ConfiguredJudge(judge, models, ledger=run.ledger_path)
    scoring = Scoring(judge=configured.judge.identity, grounding=grounding)
    return judge_missing(ScoredRun(run, scoring), configured)


def check_scoring(
    questions: Sequence[Question], judge: str | None, grounding: Grounding, models: ModelSettings | None
) -> None:
    """Raise before a run the EqaError that scoring would raise after it."""
    _check_grounding(questions, grounding)
    ConfiguredJudge(judge, models).check()


def _check_grounding(questions: Sequence[Question], grounding: Grounding) -> None:
    if grounding not in get_args(Grounding):
        raise unknown_name("grounding", grounding, get_args(Grounding))
    grounded = [question for question in questions if question.benchmark == "express-bench"]
    if grounding == "evidence" and grounded and not any(question.evidence for question in grounded):
        raise EqaError(
            "Evidence grounding needs `evidence` boxes, and none of these questions has any. "
            "Use --grounding model."
        )
