"""What the last view should hold, by the kind of question."""

import numpy as np

from express_eqa.agents.scout.framing import Scene
from express_eqa.agents.scout.leads import Lead
from express_eqa.base.geometry import Floats
from express_eqa.perception.reading import Reading

_FELLOW, _RIVAL = 0.3, 0.6
"""The shares of a lead's score at which another may be meant as well, or instead."""
_GROUP_REACH, _RIVAL_REACH = 5.0, 3.0
_MARGIN, _SURROUNDINGS = 0.2, 0.6
_HEIGHTS = {"on": (0.0, 0.3), "above": (0.2, 1.0)}
"""How far over a landmark's top a thing lies."""
_BACKGROUND = 0.25
"""How much it matters to show what is not asked about, but may help."""
_NEIGHBOURS = 0.5
_SURELY_THERE = 0.6


def compose(reading: Reading, lead: Lead, roommates: list[Lead], neighbours: Floats) -> Scene:
    """`roommates` are the other leads in its room, the best first. `neighbours` are points round it."""
    parts, margin = [(lead.points, 1.0)], _MARGIN if reading.is_about_target_alone else _SURROUNDINGS
    if reading.target != reading.subject and reading.relation in _HEIGHTS:
        over = _space_over(lead.points, _HEIGHTS[reading.relation])
        parts, margin = [(over, 1.0), (lead.points, _BACKGROUND)], _MARGIN
    elif len(neighbours) and not reading.spans_room and not reading.is_about_target_alone:
        parts.append((neighbours, _NEIGHBOURS))

    company = lead.company if reading.counts else lead.company[:1]
    if reading.companion != reading.subject:
        company = [(points, _BACKGROUND * weight) for points, weight in company]
    elif reading.may_be_absent and company and company[0][1] > _SURELY_THERE:
        return Scene([(company[0][0], 1.0), (lead.points, _BACKGROUND)], lead.front, _MARGIN)
    return Scene(parts + company + _others(reading, lead, roommates), lead.front, margin)


def _others(reading: Reading, lead: Lead, roommates: list[Lead]) -> list[tuple[Floats, float]]:
    least, reach = (_FELLOW, _GROUP_REACH) if reading.spans_room else (_RIVAL, _RIVAL_REACH)
    others = [
        (other.points, other.score / lead.score)
        for other in roommates
        if other.score > least * lead.score and other.is_near(lead.centre, reach)
    ]
    if reading.spans_room:
        return [(points, min(1.3 * share, 1)) for points, share in others]
    return [(points, _BACKGROUND * share) for points, share in others[:1]]


def _space_over(points: Floats, heights: tuple[float, float]) -> Floats:
    over = points.copy()
    over[:, 1] = np.quantile(points[:, 1], 0.85) + np.resize(np.linspace(*heights, 3), len(points))
    return over
