"""Runs as a row for each episode, for a user's own analysis."""

import io
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from express_eqa.base.errors import EqaError
from express_eqa.runs.folder import RunFolder
from express_eqa.scoring.comparison import distinct_names
from express_eqa.scoring.metrics import ScoredEpisode
from express_eqa.scoring.scored_run import ScoredRun

if TYPE_CHECKING:
    import pandas

Runs = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_TYPES = {
    **dict.fromkeys(("run", "id", "type", "question", "reference", "response"), "string"),
    "correctness": "Int64",
    "grounding": "float64",
    "confidence": "float64",
    "evidence_seen": "boolean",
    "path_length": "float64",
    "steps": "Int64",
    **dict.fromkeys(("agent", "scene", "trajectory", "ending", "judge", "reason"), "string"),
    "seed": "Int64",
}


def results(runs: Runs) -> list[dict[str, Any]]:
    """A row for each finished episode, as its run was last scored. What is not known is None.

    Every row has the same keys. The last are the episode's values under each metric.
    """
    paths = [runs] if isinstance(runs, str | os.PathLike) else list(runs)
    if not paths:
        raise EqaError("Give at least one run.")
    scored = [ScoredRun(RunFolder(os.fspath(path))) for path in paths]
    metrics = dict.fromkeys(key for run in scored for key in run.scores.columns)
    return [
        _row(name, run, episode, metrics)
        for name, run in zip(distinct_names(scored), scored, strict=True)
        for episode in run.episodes
    ]


def results_frame(runs: Runs) -> "pandas.DataFrame":
    """`results` as a data frame."""
    import pandas

    rows = results(runs)
    frame = pandas.DataFrame(rows, columns=list(rows[0] if rows else _TYPES))
    return frame.astype({name: _TYPES.get(name, "float64") for name in frame.columns})


def results_parquet(runs: Runs) -> bytes:
    buffer = io.BytesIO()
    results_frame(runs).to_parquet(buffer, index=False)
    return buffer.getvalue()


def _row(name: str, run: ScoredRun, episode: ScoredEpisode, metrics: Iterable[str]) -> dict[str, Any]:
    question, summary, manifest = episode.question, episode.summary, run.run.manifest
    row = {
        "run": name,
        "id": question.id,
        "type": question.type,
        "question": question.question,
        "reference": question.answer or None,
        "response": None if summary.failed else summary.response,
        "correctness": episode.correctness,
        "grounding": episode.grounding,
        "confidence": summary.confidence,
        "evidence_seen": summary.evidence_seen,
        "path_length": summary.path_length,
        "steps": summary.steps,
        "agent": manifest.agent,
        "scene": question.scene_id,
        "trajectory": question.trajectory_id,
        "ending": summary.ending,
        "judge": str(run.scoring.judge) if run.scoring else None,
        "reason": episode.reason or None,
        "seed": manifest.seed,
    }
    for key in metrics:
        if key not in row or key in run.measurements:
            row[f"metric.{key}" if key in row else key] = episode.values.get(key)
    return row
