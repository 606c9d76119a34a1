"""Finding metrics, ours and users' alike, and making them with their settings."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError
from pydantic.alias_generators import to_snake

from express_eqa.base.components import Component, Kind
from express_eqa.base.dotted import flatten
from express_eqa.base.errors import EqaError
from express_eqa.scoring.metrics.metric import Column

if TYPE_CHECKING:
    from express_eqa.scoring.metrics.episode import ScoredEpisode

# In the order of a table's columns.
_CLASSES = {
    "C": "GroundedCorrectness",
    "C_star": "Correctness",
    "E_path": "PathEfficiency",
    "accuracy": "Accuracy",
    "normalised_steps": "NormalisedSteps",
    "llm_match": "LlmMatch",
    "efficiency": "Efficiency",
    "d_T": "FinalDistance",
    "d_T_unmoved": "StartDistance",
    "right_not_grounded": "RightNotGrounded",
    "evidence_seen": "EvidenceSeen",
    "path_length": "PathLength",
    "steps": "Steps",
    "model_calls": "ModelCalls",
}
_OF_EVERY_BENCHMARK = ("d_T", "d_T_unmoved", "evidence_seen", "path_length", "steps", "model_calls")
METRIC_KIND = Kind(
    "metric",
    methods=("measure",),
    built_in={key: f"express_eqa.scoring.metrics.built_in:{name}" for key, name in _CLASSES.items()},
)


class ConfiguredMetric:
    """A metric with its settings."""

    def __init__(self, spec: object, settings: Mapping[str, Any] | None = None) -> None:
        component = METRIC_KIND.resolve(spec)
        self.key = _key(component)
        self.built_in = component.built_in
        configured = component.configure(settings, f"metric.{self.key}.")
        self.record = component.record(configured)
        self._made = component.create(configured)
        stated = {name: getattr(self._made, name, None) for name in Column.model_fields}
        known = {name: value for name, value in stated.items() if value is not None}
        try:
            self.column = Column(**{"label": self.key} | known)
        except ValidationError as error:
            problem = error.errors()[0]
            raise EqaError(f"{problem['loc'][0]} of the metric {self.key}: {problem['msg']}.") from None

    def measure(self, episode: "ScoredEpisode") -> float | None:
        """NaN counts as no value."""
        try:
            given = self._made.measure(episode)
            value = math.nan if given is None else float(given)
            if math.isinf(value):
                raise ValueError("a mean cannot hold infinity")
        except Exception as error:
            unmarked = " It has no marks, so its correctness is None." if episode.correctness is None else ""
            raise EqaError(
                f"The metric {self.key} fails on question {episode.question.id!r}: "
                f"{type(error).__name__}: {str(error).rstrip('.')}.{unmarked}"
            ) from error
        return None if math.isnan(value) else value


def configured_metrics(specs: Iterable[object], settings: Mapping[str, Any] | None) -> list[ConfiguredMetric]:
    """Each of `specs` once. The keys of `settings` are `NAME.KEY`, by a metric's JSON key or its spec."""
    unclaimed = flatten(settings or {})
    found: dict[str, tuple[Component, ConfiguredMetric]] = {}
    for component in map(METRIC_KIND.resolve, specs):
        key = _key(component)
        if key in found and found[key][0].source is component.source:
            continue
        if key in found:
            raise EqaError(f"Two metrics have the key {key!r}. Give one of them another `name`.")
        own = {
            given.removeprefix(prefix): unclaimed.pop(given)
            for prefix in (f"{key}.", f"{component.name}.")
            for given in list(unclaimed)
            if given.startswith(prefix)
        }
        found[key] = component, ConfiguredMetric(component, own)
    if unclaimed:
        raise EqaError(
            f"metric.{next(iter(unclaimed))} belongs to no metric in use. The keys are metric.NAME.KEY, "
            f"for a NAME among: {', '.join(found) or 'none, since no --metric is given'}."
        )
    return [metric for _, metric in found.values()]


def _key(component: Component) -> str:
    named = component.name if ":" not in component.name else to_snake(component.cls.__name__).strip("_")
    key = getattr(component.source, "name", None) or named
    if not isinstance(key, str) or not re.fullmatch(r"[^\W_][\w@-]*", key):
        raise EqaError(
            f"The metric {component.name} needs a `name` of letters, digits, _ and -, not {key!r}."
        )
    if key in _CLASSES and not component.built_in:
        raise EqaError(
            f"The metric {component.name} has the key {key!r}, which is ours. Give it another `name`."
        )
    return key


_BUILT_IN = {key: ConfiguredMetric(key) for key in _CLASSES}
METRICS = {key: metric.column for key, metric in _BUILT_IN.items()}
"""The built-in metrics' columns, by JSON key. `Scores.columns` has those of a run."""


@cache
def usual_metrics(named: tuple[str, ...]) -> list[ConfiguredMetric]:
    """The built-in ones that a benchmark names, and those that every benchmark has."""
    return [metric for key, metric in _BUILT_IN.items() if key in named or key in _OF_EVERY_BENCHMARK]
