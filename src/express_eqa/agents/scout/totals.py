"""Counting things, each once however often it was seen."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, logit

from express_eqa.agents.scout.leads import Lead
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.search import Search
from express_eqa.perception.household import kind_of, usual_name
from express_eqa.perception.recogniser import BACKGROUND, LABELS
from express_eqa.perception.windows import enlarged
from express_eqa.text.phrases import last_noun

_FAINTEST = 0.1
_EXPECTED = 0.35
"""Who asks for a total mostly has two or more, so the first two need only this share of the probability."""
_TOUCHING, _APART = 0.25, 0.7
"""Metres within which two leads are one thing: any two, and two of a kind that does not stand in rows."""
_IN_ROWS = ("chair", "stool", "picture", "pillow", "plate", "towel")
_WEIGHTS = {
    "score": 0.53, "behind the best": 0.52, "points": 0.52, "share": 0.24, "against rivals": 0.37,
    "on the floor": -0.86, "always": 0.69,
}  # fmt: skip
"""A logistic regression, fitted on 1,286 leads of 38 kinds of thing in eight generated houses."""


def count_things(searches: Sequence[Search], memory: Memory, least: float) -> list[tuple[Lead, float]]:
    """The leads that count, each with the probability that it is such a thing."""
    found = []
    for search in searches:
        leads = [lead for own in search.leads_by_storey.values() for lead in own if lead.score > _FAINTEST]
        best = max((lead.score for lead in leads), default=0)
        found += [(lead, _probability(lead, best, search, memory), search) for lead in leads]
    counted: list[tuple[Lead, float, Search]] = []
    for lead, probability, search in sorted(found, key=lambda each: -each[1]):
        tree, in_rows = KDTree(lead.points), usual_name(search.target.name or "") in _IN_ROWS
        expected = search.counts_all and len(counted) < 2
        if probability >= least * (_EXPECTED if expected else 1) and all(
            tree.query(other.points)[0].min() > (_APART if own is search and not in_rows else _TOUCHING)
            for other, _, own in counted
        ):
            counted.append((lead, probability, search))
    return [(lead, probability) for lead, probability, _ in counted]


def _probability(lead: Lead, best: float, search: Search, memory: Memory) -> float:
    """A search takes a sofa for a bed if it finds no better. A count must not, so it looks closely."""
    kind, rated = kind_of(search.target.name or ""), memory.best_views(lead.points)
    window = rated[0][1].window_on(lead.points, 0.15) if rated else None
    if kind is None or window is None:
        return lead.score if window else 0.0
    close_up = memory.recogniser.look(enlarged(rated[0][1].observation.rgb, window))
    shares = np.exp(memory.recogniser.labels(close_up)[4:10, 4:10]).mean(axis=(0, 1))[len(BACKGROUND) :]
    # "Lamps" are floor lamps too, but a "floor lamp" is no other lamp.
    own = np.array([kind.name in (name, last_noun(name)) for name in LABELS[len(BACKGROUND) :]])
    odds, best_odds = logit(np.clip((lead.score, best), 0.02, 0.98))
    features = {
        "score": odds,
        "behind the best": odds - best_odds,
        "points": np.log(len(lead.points)),
        "share": np.log(shares[own].sum()),
        "against rivals": np.log(shares[own].max() / shares[~own].max()),
        "on the floor": kind.place == "floor",
        "always": 1,
    }
    return float(expit(sum(_WEIGHTS[name] * value for name, value in features.items())))
