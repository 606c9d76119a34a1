"""How a run stands when a command ends."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from express_eqa.benchmarks.question import Question
from express_eqa.models.calls import Usage
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.projection import Projection, project
from express_eqa.runs.settings import RunSettings
from express_eqa.scoring.scores import Scores
from express_eqa.scoring.tables import format_scores
from express_eqa.workflows import score as scoring


@dataclass(frozen=True)
class RunResult:
    path: Path
    episodes: int
    """Finished ones, the failed included."""
    failed: int
    usage: dict[str, Usage]
    """The agent's model calls in those episodes, by role."""
    scores: Scores | None
    """None if scoring was not asked for."""
    unfinished: int = 0
    """Episodes that a server's fault cut short. They are not stored, and the same call runs them again."""
    projection: Projection | None = None
    """For the whole question set, where the folder holds a part of it."""
    imported: bool = False

    @property
    def succeeded(self) -> bool:
        """No episode failed, was cut short or went unjudged."""
        return not self.failed and not self.unfinished and not (self.scores and self.scores.unjudged)

    def to_json(self) -> dict[str, Any]:
        scores = self.scores.model_dump(mode="json") if self.scores else {}
        usage = {role: usage.model_dump() for role, usage in self.usage.items()}
        projection = self.projection and asdict(self.projection)
        counts = {"episodes": self.episodes, "failed": self.failed}
        return {**counts, **scores, "unfinished": self.unfinished, "usage": usage, "projection": projection}

    def to_text(self) -> str:
        retry = " `eqa run --retry-failed` tries those again." if self.failed and not self.imported else ""
        parts = [f"{self.path} holds {self.episodes:,} episodes, {self.failed:,} failed.{retry}"]
        if self.unfinished:
            parts[0] += (
                f" {self.unfinished:,} more stay unfinished through a server's fault: repeat the command."
            )
        parts += [_usage_table(self.usage)] if self.usage else []
        parts += [format_scores(self.scores)] if self.scores else []
        parts += [self.projection.to_text()] if self.projection else []
        return "\n\n".join(parts)


def scoring_options(settings: RunSettings) -> dict[str, Any]:
    """The keywords of `score` and `compare`."""
    return {
        "judge": settings.judge,
        "grounding": settings.grounding or "model",
        "models": settings.models,
        "judge_settings": settings.judge_settings,
        "metrics": settings.metrics,
        "metric_settings": settings.metric_settings,
    }


def check_scoring(settings: RunSettings, questions: Sequence[Question]) -> None:
    scoring.check_scoring(questions, **scoring_options(settings))


def conclude(run: RunFolder, settings: RunSettings, score: bool, whole_set: int = 0) -> RunResult:
    summaries = [summary for _, summary in run.episodes()]
    usage: dict[str, Usage] = {}
    for summary in summaries:
        usage |= {role: usage.get(role, Usage()) + used for role, used in summary.usage.items()}
    scores = scoring.score(run.path, **scoring_options(settings)) if score and summaries else None
    failed = sum(summary.failed for summary in summaries)
    projection, imported = project(summaries, whole_set), run.manifest.protocol_name == "imported"
    return RunResult(
        run.path, len(summaries), failed, usage, scores, projection=projection, imported=imported
    )


def _usage_table(usage: dict[str, Usage]) -> str:
    rows = [("role", "calls", "cached", "tokens in", "tokens out", "cost")]
    for role, used in (*usage.items(), ("all", sum(usage.values(), Usage()))):
        calls, cached, read, written = (
            f"{n:,}" for n in (used.calls, used.cached, used.input_tokens, used.output_tokens)
        )
        rows.append((role, calls, cached, read, written, f"${used.cost:,.4f}" if used.cost else "-"))
    return "\n".join(f"{role:<12}" + "".join(f"{cell:>13}" for cell in cells) for role, *cells in rows)
