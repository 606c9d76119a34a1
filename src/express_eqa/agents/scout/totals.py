"""Counting things, each once however often it was seen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, logit

from express_eqa.agents.scout.leads import Lead
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.search import Search
from express_eqa.base.geometry import Rgb
from express_eqa.perception.household import Kind, kind_of, usual_name
from express_eqa.perception.recogniser import BACKGROUND, LABELS
from express_eqa.perception.windows import enlarged
from express_eqa.text.phrases import last_noun

_FAINTEST = 0.1
_EXPECTED = 0.35
"""Who asks for a total mostly has two or more, so the first two need only this share of the probability."""
_TOUCHING, _APART = 0.25, 0.7
"""Metres within which two leads are one thing: any two, and two of a kind that does not stand in rows."""
_IN_ROWS = ("chair", "stool", "picture", "pillow", "plate", "towel")
WEIGHTS = {
    "score": 0.53, "behind the best": 0.52, "points": 0.52, "share": 0.24, "against rivals": 0.37,
    "on the floor": -0.86, "always": 0.69,
}  # fmt: skip
"""A logistic regression, fitted on 1,286 leads of 38 kinds of thing in eight generated houses."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A lead that may count."""

    lead: Lead
    search: Search
    cues: dict[str, float]
    """Empty for a thing that is not in the household table, whose lead's score must do."""

    def probability(self, weights: Mapping[str, float] = WEIGHTS) -> float:
        """That it is such a thing."""
        odds = sum(weights[name] * value for name, value in self.cues.items())
        return float(expit(odds)) if self.cues else self.lead.score


def count_things(searches: Sequence[Search], memory: Memory, least: float) -> list[Candidate]:
    return distinct([each for search in searches for each in candidates(search, memory)], WEIGHTS, least)


def candidates(search: Search, memory: Memory) -> Iterator[Candidate]:
    leads = [lead for own in search.leads_by_storey.values() for lead in own if lead.score > _FAINTEST]
    kind, best = kind_of(search.target.name or ""), max((lead.score for lead in leads), default=0)
    for lead in leads:
        for _, view in memory.best_views(lead.points)[:1]:
            if window := view.window_on(lead.points, 0.15):
                close_up = enlarged(view.observation.rgb, window)
                yield Candidate(lead, search, _cues(lead, best, kind, close_up, memory) if kind else {})


def distinct(found: Sequence[Candidate], weights: Mapping[str, float], least: float) -> list[Candidate]:
    """Those that are likely enough, and are not a likelier one seen again."""
    counted: list[Candidate] = []
    for each in sorted(found, key=lambda each: -each.probability(weights)):
        tree, search = KDTree(each.lead.points), each.search
        apart = _TOUCHING if usual_name(search.target.name or "") in _IN_ROWS else _APART
        expected = search.counts_all and len(counted) < 2
        if each.probability(weights) >= least * (_EXPECTED if expected else 1) and all(
            tree.query(other.lead.points)[0].min() > (apart if other.search is search else _TOUCHING)
            for other in counted
        ):
            counted.append(each)
    return counted


def _cues(lead: Lead, best: float, kind: Kind, picture: Rgb, memory: Memory) -> dict[str, float]:
    """A search takes a sofa for a bed if it finds no better. A count must not, so it looks closely."""
    close_up = memory.recogniser.look(picture)
    shares = np.exp(memory.recogniser.labels(close_up)[4:10, 4:10]).mean(axis=(0, 1))[len(BACKGROUND) :]
    # "Lamps" are floor lamps too, but a "floor lamp" is no other lamp.
    own = np.array([kind.name in (name, last_noun(name)) for name in LABELS[len(BACKGROUND) :]])
    odds, best_odds = logit(np.clip((lead.score, best), 0.02, 0.98))
    return {
        "score": odds,
        "behind the best": odds - best_odds,
        "points": np.log(len(lead.points)),
        "share": np.log(shares[own].sum()),
        "against rivals": np.log(shares[own].max() / shares[~own].max()),
        "on the floor": kind.place == "floor",
        "always": 1,
    }
