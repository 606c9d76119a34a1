"""What one episode adds to each metric. A run's figure is the mean over the episodes that have a value."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from express_eqa.benchmarks.question import Question
from express_eqa.runs.records import EpisodeSummary
from express_eqa.scoring.judges.marks import RIGHT


class Metric(NamedTuple):
    label: str
    decimals: int = 1
    maximum: float = 100.0
    headline: bool = True
    """Tables show its interval, and comparisons its difference."""


METRICS = {
    "C": Metric("C"),
    "C_star": Metric("C*"),
    "E_path": Metric("E_path"),
    "accuracy": Metric("Accuracy"),
    "llm_match": Metric("LLM-Match"),
    "efficiency": Metric("Efficiency"),
    "d_T": Metric("d_T", 2, math.inf),
    "d_T_unmoved": Metric("d_T unmoved", 2, math.inf, headline=False),
    "right_not_grounded": Metric("Right, not grounded %", 0, headline=False),
    "path_length": Metric("Path", 1, math.inf, headline=False),
    "steps": Metric("Steps", 1, math.inf, headline=False),
    "model_calls": Metric("Calls", 1, math.inf, headline=False),
}
"""By JSON key, in the order of a table's columns."""


@dataclass(frozen=True)
class ScoredEpisode:
    question: Question
    summary: EpisodeSummary
    explores: bool = True
    correctness: int | None = None
    """1 to 5. None for a failed episode, and for one that is not judged yet."""
    grounding: float | None = None
    """0, 0.5 or 1. None also where the agent or the question set has no grounding."""
    reason: str = ""
    """The judge's, or why it gave no mark."""
    unjudged: bool = False
    """A mark that the scores need is missing."""

    @property
    def cluster(self) -> tuple[str, str]:
        return self.question.scene_id, self.question.trajectory_id

    @cached_property
    def values(self) -> dict[str, float]:
        """By the keys of `METRICS`, leaving out those that this episode cannot support."""
        summary = self.summary
        values = self._marks()
        if summary.usage or summary.seconds:
            values["model_calls"] = sum(usage.calls + usage.cached for usage in summary.usage.values())
        if self.explores:
            values |= {"steps": summary.steps, "path_length": summary.path_length}
            values |= {"d_T": summary.final_distance, "d_T_unmoved": summary.start_distance}
        return {key: float(value) for key, value in values.items() if value is not None}

    def _marks(self) -> dict[str, float | None]:
        failed = self.summary.failed
        correctness = 0 if failed else self.correctness
        if correctness is None:
            return {}
        if self.question.benchmark == "hm-eqa":
            return {"accuracy": 100.0 * (correctness >= RIGHT)}
        if self.question.benchmark == "a-eqa":
            match = 25.0 * max(correctness - 1, 0)
            return {"llm_match": match, "efficiency": self._by_path(match)}
        grounding = 0.0 if failed else self.grounding
        if grounding is None or not self.explores:
            return {"C_star": 20.0 * correctness}
        score = 20.0 * correctness * grounding
        return {
            "C": score,
            "C_star": 20.0 * correctness,
            "E_path": self._by_path(score),
            "right_not_grounded": 100.0 * (grounding == 0) if correctness >= RIGHT else None,
        }

    def _by_path(self, score: float) -> float | None:
        """`score` times l / max(p, l), for the reference length l and the length walked p."""
        reference, walked = self.question.geodesic_distance, self.summary.path_length
        if reference is None:
            reference = self.summary.start_distance
        if not self.explores or reference is None:
            return None
        if self.summary.failed:
            return 0.0
        if walked is None:
            return None
        return score if walked <= reference else score * reference / walked
