"""Measuring a scored run by the metrics that a user or a benchmark adds."""

from collections.abc import Mapping, Sequence
from typing import Any

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.registry import rules_of
from express_eqa.scoring.metrics.registry import (
    METRIC_KIND,
    ConfiguredMetric,
    configured_metrics,
    usual_metrics,
)
from express_eqa.scoring.metrics.stored import Measurement, add_measurements, basis_of
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.scoring.scores import Scores


def added_metrics(specs: Sequence[object], settings: Mapping[str, Any] | None) -> list[ConfiguredMetric]:
    """Found and checked, or an EqaError. `specs` may also be a single one."""
    metrics = configured_metrics(specs if isinstance(specs, list | tuple) else [specs], settings)
    for metric in metrics:
        if not metric.built_in and (metric.key in Scores.model_fields or hasattr(Scores, metric.key)):
            raise EqaError(
                f"The metric {metric.record.name} has the key {metric.key!r}, which scores use for "
                "something else. Give it another `name`."
            )
    return metrics


def measure(scored: ScoredRun, metrics: Sequence[ConfiguredMetric]) -> None:
    """Add the values of `metrics` to `scored`, and store them. Outdated installed ones are measured again."""
    # A `module:Class` that only the run's folder names is not imported: the folder may be someone else's.
    wanted = {
        key: ConfiguredMetric(old.component.name, old.component.settings)
        for key, old in scored.outdated.items()
        if old.component.name in METRIC_KIND.names()
    }
    rules = {rules_of(episode.question).metrics for episode in scored.episodes}
    usual = {metric.key for named in rules for metric in usual_metrics(named)}
    wanted |= {metric.key: metric for metric in metrics if metric.key not in usual}
    if not wanted:
        return
    basis = basis_of(scored.episodes)
    measurements = [
        Measurement(
            key=key,
            component=metric.record,
            column=metric.column,
            basis=basis,
            values=_values(scored, metric),
        )
        for key, metric in wanted.items()
    ]
    add_measurements(scored.run, measurements)
    scored.take(measurements)


def _values(scored: ScoredRun, metric: ConfiguredMetric) -> dict[str, float]:
    values = {episode.question.id: metric.measure(episode) for episode in scored.episodes}
    return {question_id: value for question_id, value in values.items() if value is not None}
