"""How a run stands when a command ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from express_eqa.benchmarks.question import Question
from express_eqa.models.calls import Usage
from express_eqa.runs.folder import RunFolder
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

    @property
    def succeeded(self) -> bool:
        """No episode failed or went unjudged."""
        return not self.failed and not (self.scores and self.scores.unjudged)

    def to_json(self) -> dict[str, Any]:
        scores = self.scores.model_dump(mode="json") if self.scores else {}
        usage = {role: usage.model_dump() for role, usage in self.usage.items()}
        return {"episodes": self.episodes, "failed": self.failed, **scores, "usage": usage}

    def to_text(self) -> str:
        retry = " `eqa run --retry-failed` tries those again." if self.failed else ""
        parts = [f"{self.path} holds {self.episodes:,} episodes, {self.failed:,} failed.{retry}"]
        parts += [_usage_table(self.usage)] if self.usage else []
        parts += [format_scores(self.scores)] if self.scores else []
        return "\n\n".join(parts)


def check_scoring(settings: RunSettings, questions: Sequence[Question]) -> None:
    scoring.check_scoring(questions, settings.judge, settings.grounding or "model", settings.models)


def conclude(run: RunFolder, settings: RunSettings, score: bool) -> RunResult:
    episodes = failed = 0
    usage: dict[str, Usage] = {}
    for _, summary in run.episodes():
        episodes, failed = episodes + 1, failed + summary.failed
        usage |= {role: usage.get(role, Usage()) + used for role, used in summary.usage.items()}
    scores = None
    if score and episodes:
        scores = scoring.score(run.path, settings.judge, settings.grounding or "model", settings.models)
    return RunResult(run.path, episodes, failed, usage, scores)


def _usage_table(usage: dict[str, Usage]) -> str:
    rows = [("role", "calls", "cached", "tokens in", "tokens out", "cost")]
    for role, used in {**usage, "all": sum(usage.values(), Usage())}.items():
        calls, cached, read, written = (
            f"{n:,}" for n in (used.calls, used.cached, used.input_tokens, used.output_tokens)
        )
        rows.append((role, calls, cached, read, written, f"${used.cost:,.4f}" if used.cost else "-"))
    return "\n".join(f"{role:<12}" + "".join(f"{cell:>13}" for cell in cells) for role, *cells in rows)
