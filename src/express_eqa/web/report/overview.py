"""What the first page shows: figures, outcomes, and the differences between runs."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from express_eqa.base.errors import EqaError
from express_eqa.models.calls import Usage
from express_eqa.scoring.comparison import Pairing, compare_runs
from express_eqa.scoring.metrics import Column
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.scoring.scores import Scores, columns_of
from express_eqa.web.outcomes import OUTCOMES
from express_eqa.web.report.entries import Attempt, Entry, Standing


class Axis(NamedTuple):
    """Of a chart, in four equal parts."""

    low: float
    high: float

    @property
    def ticks(self) -> list[float]:
        return [round(self.low + (self.high - self.low) * part / 4, 12) for part in range(5)]

    def span(self, *ends: float) -> str:
        """The CSS that places a bar between two values."""
        left, right = (min(max((end - self.low) / (self.high - self.low), 0), 1) for end in sorted(ends))
        return f"left: {left:.1%}; right: {1 - right:.1%}"


def overview_values(runs: Sequence[ScoredRun], entries: Sequence[Entry]) -> dict[str, Any]:
    scores = [scored.scores for scored in runs]
    columns = columns_of(scores)
    headline = [key for key, column in columns.items() if column.headline]
    tally = Counter((attempt.outcome, attempt.number) for entry in entries for attempt in entry.attempts)
    counts = {key: [tally[key, number] for number in range(len(runs))] for key in OUTCOMES}
    outcomes = [key for key in OUTCOMES if any(counts[key])]
    causes = [key for key in outcomes if OUTCOMES[key].wrong]
    pairings, mismatches = _pairings(runs)
    return {
        "runs": runs,
        "headline": headline,
        "others": [key for key in columns if key not in headline],
        "columns": columns,
        "types": sorted({name for each in scores for name in each.by_type}),
        "axes": {key: _axis(scores, key, columns[key]) for key in headline},
        "outcomes": outcomes,
        "causes": causes,
        "wrong_counts": [sum(counts[key][number] for key in causes) for number in range(len(runs))],
        "counts": counts,
        "pairings": pairings,
        "mismatches": [*_other_questions(runs, entries), *mismatches],
        "standings": _standings(entries),
        "entries": entries,
    }


def total_usage(scored: ScoredRun) -> Usage:
    """Of the agent's models, over all episodes."""
    return sum((usage for each in scored.episodes for usage in each.summary.usage.values()), Usage())


def _other_questions(runs: Sequence[ScoredRun], entries: Sequence[Entry]) -> list[str]:
    shared = sum(len(entry.attempts) == len(runs) for entry in entries)
    if shared == len(entries):
        return []
    sizes = ", ".join(f"{scored.scores.run} has {len(scored.run.questions):,}" for scored in runs)
    return [
        f"These runs are over different questions: {sizes}, and they share {shared:,}. Each run's figures "
        "are over its own questions, so compare only the paired differences."
    ]


def _standings(entries: Sequence[Entry]) -> dict[int, dict[Standing, list[tuple[Entry, Attempt]]]]:
    """For each later run, its questions by how it fared against the baseline."""
    found: dict[int, dict[Standing, list[tuple[Entry, Attempt]]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        for attempt in entry.attempts:
            if standing := entry.standing(attempt):
                found[attempt.number][standing].append((entry, attempt))
    return dict(sorted(found.items()))


def _pairings(runs: Sequence[ScoredRun]) -> tuple[list[Pairing], list[str]]:
    pairings: list[Pairing] = []
    mismatches: list[str] = []
    for scored in runs[1:]:
        try:
            comparison = compare_runs([runs[0], scored], force=True)
        except EqaError as nothing_shared:
            mismatches.append(str(nothing_shared))
        else:
            pairings += comparison.differences
            mismatches += (f"Not like for like: {mismatch}." for mismatch in comparison.mismatches)
    return pairings, mismatches


def _axis(scores: Sequence[Scores], key: str, column: Column) -> Axis:
    """The metric's own range, or else round numbers that hold zero and every bar."""
    if math.isfinite(column.maximum - column.minimum) and column.minimum < column.maximum:
        return Axis(column.minimum, column.maximum)
    estimates = (figures.estimate(key) for each in scores for figures in each.by_type.values())
    ends = [0.0, *(1.2 * each.mean for each in estimates if each)]
    low, high = min(ends), max(ends)
    least = (high - low or 1) / (3 if low < 0 < high else 4)
    unit = 10.0 ** math.floor(math.log10(least))
    part = next(unit * times for times in (1, 2, 3, 5, 10) if unit * times >= least)
    first = math.floor(low / part) * part
    return Axis(first, first + 4 * part)
