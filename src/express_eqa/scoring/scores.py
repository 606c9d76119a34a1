"""A run's figures: overall and by question type, beside the rules that they were earned under."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import ConfigDict, Field

from express_eqa.base.components import ComponentRecord
from express_eqa.base.schema import Record
from express_eqa.scoring.judges.marks import Grounding, JudgeIdentity
from express_eqa.scoring.metrics import METRICS, Column, ScoredEpisode
from express_eqa.scoring.statistics import Estimate, clustered_mean


class Figures(Record):
    """Means over some episodes. What the question set or the agent cannot support is None.

    A metric that was added is an attribute too, under its key.
    """

    model_config = ConfigDict(extra="allow")

    episodes: int
    """Finished ones, failed and unjudged included."""
    failed: int
    """They score zero, and stay in the means."""
    unjudged: int
    """They lack a mark, and are left out of the means that need it."""
    C: float | None = None
    """100 x mean(grounding x correctness / 5)."""
    C_star: float | None = None
    """100 x mean(correctness / 5)."""
    E_path: float | None = None
    """C, with each episode weighted by l / max(p, l) for the shortest path l and the path walked p."""
    d_T: float | None = None
    """Geodesic metres from the final position to the goal."""
    d_T_unmoved: float | None = None
    """The d_T of an agent that stays at the start."""
    accuracy: float | None = None
    """HM-EQA: per cent."""
    normalised_steps: float | None = None
    """HM-EQA: steps as a share of the budget, from 0 to 1."""
    llm_match: float | None = None
    """OpenEQA and A-EQA: 100 x mean((correctness - 1) / 4)."""
    efficiency: float | None = None
    """A-EQA: LLM-Match, weighted as in E_path."""
    right_not_grounded: float | None = None
    """Per cent of the right answers whose grounding is 0."""
    evidence_seen: float | None = None
    """Per cent of the episodes with evidence boxes that pass the evidence rule."""
    path_length: float | None = None
    steps: float | None = None
    model_calls: float | None = None
    """The agent's, in an episode, cached ones included."""
    intervals: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """95%, clustered by trajectory, by metric key."""

    def estimate(self, key: str) -> Estimate | None:
        mean = getattr(self, key, None)
        return None if mean is None else Estimate(mean, self.intervals.get(key))


class Scores(Figures):
    """A whole run."""

    unfinished: int
    """Questions that have no episode yet. They are in no mean."""
    run: str
    """The folder's name."""
    agent: str
    privileged: bool
    models: dict[str, str]
    """Those that the agent really called, by role."""
    perception: str | None
    protocol: str
    seed: int | None = None
    components: dict[str, ComponentRecord] = Field(default_factory=dict)
    """By kind, and an added metric under `metric.KEY`."""
    multiple_choice: bool = False
    """Every answer was marked by the option chosen, with no judge."""
    judge: JudgeIdentity | None
    """None for a run that was never scored."""
    grounding: Grounding | None
    judge_calls: int
    judge_cost: float
    """Dollars; 0 where no price is given."""
    by_type: dict[str, Figures]
    columns: dict[str, Column] = Field(default_factory=dict)
    """The metrics that it has a figure for, by key, in the order of a table's columns."""
    notes: tuple[str, ...]
    """What a reader must know before quoting the figures."""


def columns_of(runs: Iterable[Scores]) -> dict[str, Column]:
    """The metrics that any of them has a figure for: headline ones first, and ours before added ones."""
    present = {key: column for scores in runs for key, column in scores.columns.items()}
    return in_table_order(present)


def in_table_order(columns: Mapping[str, Column]) -> dict[str, Column]:
    keys = [key for key in METRICS | dict(columns) if key in columns]
    return {key: columns[key] for key in sorted(keys, key=lambda key: not columns[key].headline)}


def summarise(episodes: Sequence[ScoredEpisode], columns: Mapping[str, Column] = METRICS) -> Figures:
    means: dict[str, float | None] = dict.fromkeys(columns)
    intervals: dict[str, tuple[float, float]] = {}
    for key, column in columns.items():
        if counted := supporting(episodes, key):
            samples = [(episode.cluster, episode.values[key]) for episode in counted]
            means[key], interval = clustered_mean(samples, (column.minimum, column.maximum))
            intervals |= {key: interval} if interval else {}
    return Figures(
        episodes=len(episodes),
        failed=sum(episode.summary.failed for episode in episodes),
        unjudged=sum(episode.unjudged for episode in episodes),
        intervals=intervals,
        **means,
    )


def supporting(episodes: Sequence[ScoredEpisode], key: str) -> list[ScoredEpisode]:
    """The episodes in a metric's mean. The zeros of failures do not make up a metric that the rest lack."""
    counted = [episode for episode in episodes if key in episode.values]
    only_failures = key in METRICS and all(episode.summary.failed for episode in counted)
    return [] if only_failures and not all(episode.summary.failed for episode in episodes) else counted
