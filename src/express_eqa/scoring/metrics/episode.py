"""One episode with its marks: what a metric is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.registry import rules_of
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.records import EpisodeSummary, StepRecord
from express_eqa.scoring.metrics.registry import usual_metrics


@dataclass(frozen=True)
class ScoredEpisode:
    question: Question
    summary: EpisodeSummary
    explores: bool = True
    correctness: int | None = None
    """1 to 5. None for a failed episode, and for one that is not judged yet."""
    grounding: float | None = None
    """0, 0.5 or 1. None also where the agent, the question set or an imported file has no grounding."""
    reason: str = ""
    """The judge's, or why it gave no mark."""
    unjudged: bool = False
    """A mark that the scores need is missing."""
    run: RunFolder | None = field(default=None, repr=False, compare=False)
    added: Mapping[str, float] = field(default_factory=dict)
    """Its values under the metrics that were asked for besides its benchmark's."""

    @property
    def cluster(self) -> tuple[str, str]:
        return self.question.scene_id, self.question.trajectory_id

    @property
    def steps(self) -> tuple[StepRecord, ...]:
        """Each observation's pose, move, trace and model calls, read from the run's folder."""
        return self.run.steps(self.question.id).steps if self.run else ()

    @cached_property
    def values(self) -> dict[str, float]:
        """By metric key, leaving out those that this episode cannot support."""
        usual = {
            metric.key: metric.measure(self) for metric in usual_metrics(rules_of(self.question).metrics)
        }
        return {key: value for key, value in usual.items() if value is not None} | dict(self.added)
