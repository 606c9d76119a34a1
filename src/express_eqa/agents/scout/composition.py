"""What the last view should hold, by the kind of question."""

import numpy as np
from scipy.spatial import KDTree

from express_eqa.agents.scout.framing import Composition
from express_eqa.agents.scout.leads import Clues, Lead
from express_eqa.agents.scout.memory import Memory
from express_eqa.base.geometry import Floats
from express_eqa.mapping.floor_plan import cells_in_the_way
from express_eqa.perception.household import kind_of, usual_name
from express_eqa.perception.plan import Action, Target

_FELLOW, _RIVAL = 0.2, 0.6
"""The shares of a lead's score at which another may be meant as well, or instead."""
_GROUP_REACH, _RIVAL_REACH = 5.0, 3.0
_MARGIN, _SURROUNDINGS = 0.2, 0.6
_HEIGHTS = {"on": (0.0, 0.3), "above": (0.2, 1.0)}
"""How far over a landmark's top a thing lies."""
_BACKGROUND = 0.25
"""How much it matters to show what is not asked about, but may help."""
_NEIGHBOURS, _NEIGHBOURING = 0.5, 0.9
_THE_ROOM, _STANDING_BACK = 0.6, 1.8
_SMALL, _CLOSE = 0.7, 0.55
"""Metres across, below which a thing is viewed from that share of the usual distance."""
_SURELY_THERE = 0.6


def compose(action: Action, target: Target, clues: Clues, leads: list[Lead], memory: Memory) -> Composition:
    """The first of the `leads` is the one to show."""
    lead = leads[0]
    alone = action not in ("locate", "count") and not clues.by_landmark
    counts_room = action == "count" and not clues.by_landmark
    parts, margin = [(lead.points, 1.0)], _MARGIN if alone else _SURROUNDINGS
    spans_room = (counts_room or target.several) and not target.landmarks
    if spans_room and len(contents := _contents_of_room(lead, memory)):
        # Others of its kind may have gone unrecognised, so the more of the room shows, the better.
        parts, margin = [*parts, (contents, _THE_ROOM)], _SURROUNDINGS
    if heights := _HEIGHTS.get(clues.relation or ""):
        parts, margin = [(_space_over(lead.points, heights), 1.0), (lead.points, _BACKGROUND)], _MARGIN
    elif not counts_room and not alone and len(neighbours := _neighbours(lead, memory)):
        parts.append((neighbours, _NEIGHBOURS))

    small = _is_small(action, target, clues, lead)
    related = lead.related if action == "count" else lead.related[:1]
    if not (clues.by_landmark and (target.name or target.colour)):
        related = [(points, _BACKGROUND * weight) for points, weight in related]
    elif action == "check" and related and related[0][1] > _SURELY_THERE:
        return close_on(related[0][0], lead, small)
    at_each_window = usual_name(target.name or "") in ("curtains", "blinds") and not target.landmarks
    parts += related + _others(leads, counts_room or target.several or at_each_window, memory)
    return Composition(parts, lead.front, margin, _STANDING_BACK if spans_room else _CLOSE if small else 1.0)


def close_on(points: Floats, landmark: Lead, small: bool = True) -> Composition:
    parts = [(points, 1.0), (landmark.points, _BACKGROUND)]
    return Composition(parts, landmark.front, _MARGIN, _CLOSE if small else 1.0)


def _is_small(action: Action, target: Target, clues: Clues, lead: Lead) -> bool:
    """A lead's points spill over its thing's edges, so the kind of thing says more than their extent."""
    extent, kind = np.ptp(lead.points, axis=0).max(), kind_of(target.name or "")
    if action == "identify" and clues.by_landmark:
        beside_small = any(thing.is_small for _, thing, _ in clues.related)
        return bool(clues.relation == "on" or beside_small or extent < _SMALL)
    if kind and clues.by_landmark:
        return kind.place == "top"
    return bool(extent < _SMALL * (1 if kind is None or kind.place == "floor" else 2))


def _others(leads: list[Lead], all_are_meant: bool, memory: Memory) -> list[tuple[Floats, float]]:
    lead, sight = leads[0], memory.storey.sight
    least, reach = (_FELLOW, _GROUP_REACH) if all_are_meant else (_RIVAL, _RIVAL_REACH)
    others = [
        (other.points, other.score / lead.score)
        for other in leads[1:]
        if other.score > least * lead.score
        and other.is_near(lead.centre, reach)
        and not (len(other.points) < 4 and other.is_near(lead.centre, 1))
        and sight.in_room_of(lead.front, [other.front])[0]
    ]
    if all_are_meant:
        return [(points, min(share**0.5, 1)) for points, share in others]
    return [(points, _BACKGROUND * share) for points, share in others[:1]]


def _contents_of_room(lead: Lead, memory: Memory) -> Floats:
    """Points all round the lead's room, at about its own height."""
    surfaces, sight = memory.surfaces, memory.storey.sight
    level = np.abs(surfaces.points[:, 1] - max(lead.middle[1], memory.storey.floor + 0.5)) < 0.25
    near = level & (np.linalg.norm(surfaces.points[:, ::2] - lead.centre, axis=1) < _GROUP_REACH)
    return np.asarray(surfaces.points[near][sight.in_room_of(lead.front, surfaces.foregrounds[near])])


def _neighbours(lead: Lead, memory: Memory) -> Floats:
    """The points of the furniture round a lead, on its side of the walls."""
    sight, points = memory.storey.sight, memory.surfaces.points
    points = points[(points[:, 1] > memory.storey.floor + 0.1) & (points[:, 1] < memory.storey.floor + 1.3)]
    gaps = KDTree(lead.points[:, ::2]).query(points[:, ::2])[0]
    points = points[(gaps > 0.15) & (gaps < _NEIGHBOURING)]
    return np.asarray(points[cells_in_the_way(sight.grid, sight.partitions, lead.front, points[:, ::2]) == 0])


def _space_over(points: Floats, heights: tuple[float, float]) -> Floats:
    over = points.copy()
    over[:, 1] = np.quantile(points[:, 1], 0.85) + np.resize(np.linspace(*heights, 3), len(points))
    return over
