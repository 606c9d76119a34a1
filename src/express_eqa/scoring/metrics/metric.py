"""What a metric is, and how tables show it."""

import math
from typing import TYPE_CHECKING, Any

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from express_eqa.base.schema import Record

if TYPE_CHECKING:
    from express_eqa.scoring.metrics.episode import ScoredEpisode


class Metric:
    """Only `measure` is needed."""

    version = "1"
    name: str | None = None
    """Its key in JSON. Unless set, its entry point's name, or else the class's name in snake case."""
    label: str | None = None
    """Its column's heading. Unless set, the key."""
    meaning = ""
    """One line, with the unit."""
    decimals = 2
    minimum = -math.inf
    maximum = math.inf
    """Intervals are held within these two."""
    headline = True
    """Tables show its interval, and comparisons its difference."""

    def measure(self, episode: "ScoredEpisode") -> float | None:
        """None leaves the episode out of the mean. Failed and unjudged episodes come here too."""
        raise NotImplementedError


class Column(Record):
    """A metric as tables and pages need it, with none of its code."""

    label: str
    meaning: str = ""
    decimals: int = Field(2, ge=0, le=12)
    minimum: float = Field(-math.inf, allow_inf_nan=True)
    maximum: float = Field(math.inf, allow_inf_nan=True)
    headline: bool = True

    @model_serializer(mode="wrap")
    def _without_infinities(self, usual: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """JSON has none."""
        unbounded = [name for name in ("minimum", "maximum") if math.isinf(getattr(self, name))]
        return {name: value for name, value in usual(self).items() if name not in unbounded}
