"""The places where a target may be, each checked against its description, its landmarks and its room."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, logit

from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.peaks import Peak, find_peaks
from express_eqa.agents.scout.room_search import RoomSearch
from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.base.geometry import Floats, Vec3, vec3
from express_eqa.mapping.floor_plan import nearest_cell
from express_eqa.mapping.grid import Point
from express_eqa.perception.household import kind_of
from express_eqa.perception.plan import REVERSED, Action, Relation, Target
from express_eqa.perception.spotting import Sought

_BESIDE = 1.0
_FAINTEST_RELATED = -1.5
_RELATED_SHARE = 0.35
"""Of a lead's score, where the question places its target by other things."""
_COLOUR_CREDIT = (0.01, 0.1), (0.2, 1.0)
"""By the share of a lead that has the colour asked for."""
_WITHOUT_ROOM_THING = 0.5
_STOREY_HEIGHTS = (-0.5, 2.55)


@dataclass(frozen=True, eq=False)
class Lead:
    points: Floats
    """(n, 3) on its surface."""
    front: Point
    """The open floor nearest to it, on the side that it was seen from."""
    score: float
    """From 0 to 1: how likely it is to be what the question means."""
    related: list[tuple[Floats, float]]
    """The points of each thing beside it that may be the question's other thing, and how likely that is."""

    @property
    def centre(self) -> Point:
        x, z = np.median(self.points[:, ::2], axis=0)
        return float(x), float(z)

    @property
    def middle(self) -> Vec3:
        return vec3(np.median(self.points, axis=0))

    def is_near(self, point: Point, distance: float) -> bool:
        return math.dist(self.centre, point) < distance


@dataclass(frozen=True)
class Clues:
    """What is searched for: the target, or its landmark where the target is unknown or may not be there."""

    anchor: Sought | None
    related: tuple[tuple[Relation, Sought, bool], ...] = ()
    """Other things: where the anchor is from each, and whether it is sure to be there."""
    relation: Relation | None = None
    """Where the target is from the anchor, if that is a landmark."""

    @property
    def by_landmark(self) -> bool:
        return self.relation is not None

    @classmethod
    def of(cls, target: Target, action: Action, question: str, descriptions: bool) -> "Clues":
        def sought(thing: Sought) -> Sought:
            return thing if descriptions else Sought(thing.names)

        own = sought(Sought.of(target))
        marks = [(mark.relation, sought(Sought.of(mark)), True) for mark in target.landmarks]
        if kind_of(target.name or "") and not any(kind_of(mark.name) for mark in target.landmarks):
            # A thing that is known is easier to find than a landmark that is not.
            marks = []
        if marks and (action in ("check", "count") or not own.names):
            # Furniture is easier to find than what lies on it.
            (relation, anchor, _), *others = sorted(marks, key=lambda mark: mark[1].is_small)
            subject = [(REVERSED[relation], own, action != "check")] if own.names or own.colour else []
            return cls(anchor, (*subject, *(("near", thing, True) for _, thing, _ in others)), relation)
        if action == "suggest" and not own.names:
            return cls(Sought(need=question))
        return cls(own if own.names or own.colour else None, tuple(marks if descriptions else ()))


def find_leads(
    clues: Clues,
    room_thing: Sought | None,
    memory: Memory,
    room: RoomSearch,
    settings: ScoutSettings,
    most: int,
) -> list[Lead]:
    """On the present storey, the best first."""
    if clues.anchor is None:
        return []
    surfaces, sight = memory.surfaces, memory.storey.sight
    height = surfaces.points[:, 1] - memory.storey.floor
    here = (height > _STOREY_HEIGHTS[0]) & (height < _STOREY_HEIGHTS[1])
    points, foregrounds = surfaces.points[here], surfaces.foregrounds[here]

    def peaks_of(thing: Sought, least: float) -> list[tuple[Peak, float]]:
        odds = surfaces.odds(thing)[here]
        return [(peak, odds[peak.top]) for peak in find_peaks(points, odds, least)]

    def front_of(peak: Peak) -> Point:
        x, z = np.median(foregrounds[peak.members], axis=0)
        return sight.grid.point(nearest_cell(sight.open_space, sight.grid.cell((x, z))))

    others = [peaks_of(thing, _FAINTEST_RELATED) for _, thing, _ in clues.related]
    marks = [front_of(peak) for peak, _ in peaks_of(room_thing, 0)] if room_thing else []
    odds, leads = surfaces.odds(clues.anchor)[here], []
    coloured = surfaces.share_of_colour(clues.anchor)[here]
    # The wrong rooms must not crowd the right one out of the list.
    for peak in find_peaks(points, odds + np.log(room.credit(foregrounds)), logit(settings.least_lead), most):
        own, front = points[peak.members], front_of(peak)
        beside = [
            [
                (points[other.members], match)
                for other, match in found
                if _fits(own, relation, points[other.members], points[other.top])
            ]
            for (relation, _, _), found in zip(clues.related, others, strict=True)
        ]
        score = float(expit(odds[peak.top]))
        if support := [
            expit(b[0][1] if b else _FAINTEST_RELATED - 0.5)
            for b, r in zip(beside, clues.related, strict=True)
            if r[2]
        ]:
            score = score ** (1 - _RELATED_SHARE) * float(np.mean(support)) ** _RELATED_SHARE
        score *= float(room.credit(np.array(front)))
        core = peak.members[odds[peak.members] >= np.median(odds[peak.members])]
        score *= float(np.interp(np.quantile(coloured[core], 0.85), *_COLOUR_CREDIT))
        if room_thing and not sight.in_room_of(front, marks).any():
            score *= _WITHOUT_ROOM_THING
        related = [(at, float(expit(match + 1))) for at, match in (beside[0] if beside else [])]
        leads.append(Lead(own, front, score, related))
    return sorted(leads, key=lambda lead: -lead.score)


def _fits(own: Floats, relation: Relation, other: Floats, other_peak: Floats) -> bool:
    """Whether a thing with the points `own` stands so from the `other`."""
    gap = KDTree(own[:, ::2]).query(other[:, ::2])[0].min()
    if gap > (_BESIDE if relation in ("near", "above") else _BESIDE / 2):
        return False
    rise = np.median(own[:, 1]) - other_peak[1]
    return bool(relation == "near" or (rise < 0.3 if relation == "under" else rise > -0.3))
