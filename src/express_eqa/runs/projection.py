"""What a whole question set would take, going by a part of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from express_eqa.models.calls import Usage
from express_eqa.runs.records import EpisodeSummary


@dataclass(frozen=True)
class Projection:
    questions: int
    """In the whole set."""
    seconds: float
    """Of episodes, one after another."""
    cost: float | None
    """Dollars for the agent's calls. None where none had a price."""

    def to_text(self) -> str:
        cost = "" if self.cost is None else f", and cost ${self.cost:,.2f} before judging"
        time = timedelta(seconds=round(self.seconds))
        return (
            f"Projected for all {self.questions:,} questions: they take {time} "
            f"one at a time, or less with workers and episodes in flight{cost}."
        )


def project(summaries: Sequence[EpisodeSummary], questions: int) -> Projection | None:
    """None where there is no more to do, or nothing to go by."""
    sample = [summary for summary in summaries if not summary.failed]
    if not sample or len(summaries) >= questions:
        return None
    seconds, cost = sum(summary.seconds for summary in sample), 0.0
    for role in {role for summary in sample for role in summary.usage}:
        used = sum((summary.usage.get(role, Usage()) for summary in sample), Usage())
        if used.calls and role != "embedding":
            # Other questions will not find their calls in the cache.
            seconds += used.seconds * used.cached / used.calls
        cost += used.cost * (1 + used.cached / (used.calls or 1))
    scale = questions / len(sample)
    return Projection(questions, seconds * scale, cost * scale or None)
