"""Counting things over the whole home, each once however often it was seen."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from express_eqa.agents.scout.leads import Lead
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.search import Search
from express_eqa.agents.scout.storey import Storey
from express_eqa.perception.household import kind_of
from express_eqa.perception.recogniser import BACKGROUND, LABELS
from express_eqa.perception.windows import enlarged
from express_eqa.text.phrases import last_noun

_TOUCHING = 0.25
_OF_THE_BEST = 0.45
_CERTAIN = 0.9
_LEAST_SHARE = 0.6
"""Of the likeliest thing's probability, which a lead's own kind must have in a close-up."""


def count_things(searches: Sequence[Search], memory: Memory, least: float) -> list[Lead]:
    found = [
        (lead, search, storey)
        for search in searches
        for storey, leads in search.leads_by_storey.items()
        for lead in leads
        if lead.score >= max(least, _OF_THE_BEST * leads[0].score)
    ]
    counted: list[Lead] = []
    for lead, search, storey in sorted(found, key=lambda each: -each[0].score):
        tree = KDTree(lead.points)
        is_new = all(tree.query(other.points)[0].min() > _TOUCHING for other in counted)
        if is_new and (lead.score > _CERTAIN or _holds_up(lead, search, storey, memory)):
            counted.append(lead)
    return counted


def _holds_up(lead: Lead, search: Search, storey: Storey, memory: Memory) -> bool:
    """A search takes a sofa for a bed if it finds no better. A count must not."""
    kind, rated = kind_of(search.target.name or ""), memory.best_views(lead.points)
    window = rated[0][1].window_on(lead.points, 0.15) if rated else None
    if kind is None or window is None:
        return window is not None
    if kind.rooms in (("bedroom",), ("bathroom",)) and storey.room_at(lead.front) not in (None, *kind.rooms):
        return False
    close_up = memory.recogniser.look(enlarged(rated[0][1].observation.rgb, window))
    shares = np.exp(memory.recogniser.labels(close_up)[4:10, 4:10]).mean(axis=(0, 1))
    # "Lamps" are floor lamps too, but a "floor lamp" is no other lamp.
    own = [kind.name in (name, last_noun(name)) for name in LABELS]
    return bool(shares[own].max() >= _LEAST_SHARE * shares[len(BACKGROUND) :].max())
