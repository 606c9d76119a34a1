"""The local judge's few coefficients, which `benchmarks/fit_judge.py` fits."""

import math
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Scale
from express_eqa.scoring.judges.marks import RIGHT

PATH = Path(__file__).with_name("fitted.json")
RELATED = 0.3
"""The least similarity of two answers that have something to do with each other."""
_AKIN, _SHORT = 0.5, math.log1p(3)
DOUBT = 2.0
"""Log odds within this of even get a second look."""


class Reading(NamedTuple):
    """A response that no rule could mark."""

    features: Mapping[str, float]
    backward: Callable[[], Mapping[str, float]]
    """Further features, which cost another call of the entailment model."""
    names_something: bool
    listed_guesses: bool


class Linear(Record):
    intercept: float
    weights: dict[str, float]

    def __call__(self, features: Mapping[str, float]) -> float:
        return self.intercept + sum(weight * features[name] for name, weight in self.weights.items())


def log_odds(reading: Reading, right: Linear, second_look: Linear) -> float:
    odds = right(reading.features)
    return second_look({"odds": odds, **reading.backward()}) if abs(odds) < DOUBT else odds


def is_right(reading: Reading, odds: float, least: float) -> bool:
    compatible = reading.features["contradicts"] < 0 and reading.features["similarity"] >= RELATED
    return odds >= (least if compatible else 0)


def grade_of(reading: Reading, grade: Linear) -> float:
    """The lowest for a short response that has nothing in common with the reference."""
    features = reading.features
    apart = not features["share of the response"] and features["similarity"] < _AKIN
    return 0.0 if apart and features["length"] <= _SHORT else grade(features)


class Cuts(Record):
    """The least log odds of a right answer, and the least grade that earns each other mark."""

    right: float
    """For a response that is related to the reference and does not contradict it. Others need even odds."""
    two: float
    three: float
    five: float


class Fitted(Record):
    source: str
    right: Linear
    """The log odds that the real judge marks the response 4 or 5."""
    second_look: Linear
    """Those odds again, from the first `odds` and from entailment the other way."""
    grade: Linear
    """Its expected mark, which tells 1 from 2 from 3, and 4 from 5."""
    cuts: dict[Scale, Cuts]

    def mark(self, reading: Reading, scale: Scale) -> tuple[int, float]:
        """The mark, and the chance that the response is right."""
        odds = log_odds(reading, self.right, self.second_look)
        grade, cuts = grade_of(reading, self.grade), self.cuts[scale]
        right = is_right(reading, odds, cuts.right)
        mark = RIGHT + (grade >= cuts.five) if right else 1 + (grade >= cuts.two) + (grade >= cuts.three)
        return mark, 1 / (1 + math.exp(-odds))


@cache
def fitted() -> Fitted:
    return Fitted.model_validate_json(PATH.read_bytes())
