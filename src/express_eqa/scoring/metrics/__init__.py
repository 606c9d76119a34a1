"""Metrics: what each episode adds to a figure. A run's is the mean over the episodes that have a value."""

from express_eqa.scoring.metrics.episode import ScoredEpisode
from express_eqa.scoring.metrics.metric import Column, Metric
from express_eqa.scoring.metrics.registry import METRICS

__all__ = ["METRICS", "Column", "Metric", "ScoredEpisode"]
