"""The search for the subject: its leads, weighed by their room and by what stands near them."""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, logit

from express_eqa.agents.scout.evidence import COMPANION, ROOM_MARK, TARGET, Evidence
from express_eqa.agents.scout.leads import Lead, Peak, find_peaks
from express_eqa.agents.scout.room_search import RoomSearch
from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.base.contract import Observation
from express_eqa.base.geometry import Floats
from express_eqa.mapping.floor_plan import cells_in_the_way, nearest_cell
from express_eqa.mapping.grid import Point
from express_eqa.mapping.sight_map import SightMap
from express_eqa.perception.inquiry import Inquiry

_BESIDE, _NEIGHBOURING = 1.2, 0.9
_FAINTEST_COMPANION = -1.5
_COMPANION_SHARE = 0.35
"""Of a lead's score, where the question places its subject by another thing."""
_WITHOUT_MARK = 0.6
_ZOOM_BELOW = 0.3
_HALVES = ((0.0, 0.3, 0.55, 0.85), (0.45, 0.3, 1.0, 0.85))
"""A small thing is lost in a whole frame. These squares cover the band in which furniture is seen."""


class SubjectSearch:
    def __init__(self, sight: SightMap, room: RoomSearch, inquiry: Inquiry, settings: ScoutSettings) -> None:
        self.evidence = Evidence(inquiry)
        self.leads: list[Lead] = []
        """The best first."""
        self._sight = sight
        self._room = room
        self._reading = inquiry.reading
        self._least = float(logit(settings.least_lead))
        self._zoom = settings.zoom

    def take_in(self, observation: Observation) -> None:
        """After the room search has taken the same observation."""
        self.evidence.add(observation)
        self._rank()
        weak = not self.leads or self.leads[0].score < _ZOOM_BELOW
        if self._zoom and weak and self._reading.seeks_a_thing and self._room.fills(observation):
            for part in _HALVES:
                self.evidence.add(observation, part)
            self._rank()

    def roommates(self, lead: Lead) -> list[Lead]:
        others = (other for other in self.leads if other is not lead)
        return [other for other in others if self._sight.in_room_of(lead.front, [other.front])[0]]

    def neighbours(self, lead: Lead, floor: float) -> Floats:
        """The points of the furniture round a lead, on its side of the walls."""
        sight, points = self._sight, self.evidence.points
        gaps = KDTree(lead.points[:, ::2]).query(points[:, ::2])[0]
        standing = (points[:, 1] > floor + 0.1) & (points[:, 1] < floor + 1.3)
        points = points[standing & (gaps > 0.15) & (gaps < _NEIGHBOURING)]
        walls = cells_in_the_way(sight.grid, sight.partitions, lead.front, points[:, ::2])
        return np.asarray(points[walls == 0])

    def _rank(self) -> None:
        points, odds, foregrounds = self.evidence.points, self.evidence.odds, self.evidence.foregrounds
        companions = find_peaks(points, odds[:, COMPANION], _FAINTEST_COMPANION)
        marks = [self._front(foregrounds[peak.members]) for peak in find_peaks(points, odds[:, ROOM_MARK], 0)]
        self.leads = []
        # The wrong rooms must not crowd the right one out of the list.
        for peak in find_peaks(points, odds[:, TARGET] + np.log(self._room.credit(foregrounds)), self._least):
            own, front = points[peak.members], self._front(foregrounds[peak.members])
            beside = [other for other in companions if _gap(own, points[other.top]) < _BESIDE]
            score = self._match(peak, beside, odds) * float(self._room.credit(np.array(front)))
            if self._reading.room_mark and not self._sight.in_room_of(front, marks).any():
                score *= _WITHOUT_MARK
            company = [
                (points[other.members], float(expit(odds[other.top, COMPANION] + 1))) for other in beside
            ]
            self.leads.append(Lead(own, front, score, company))
        self.leads.sort(key=lambda lead: -lead.score)

    def _match(self, peak: Peak, beside: list[Peak], odds: Floats) -> float:
        match = float(expit(odds[peak.top, TARGET]))
        if not self._reading.companion or self._reading.may_be_absent:
            return match
        company = expit(odds[beside[0].top, COMPANION] if beside else _FAINTEST_COMPANION)
        return float(match ** (1 - _COMPANION_SHARE) * company**_COMPANION_SHARE)

    def _front(self, foregrounds: Floats) -> Point:
        grid = self._sight.grid
        x, z = np.median(foregrounds, axis=0)
        return grid.point(nearest_cell(self._sight.open_space, grid.cell((x, z))))


def _gap(points: Floats, point: Floats) -> float:
    return float(np.linalg.norm(points[:, ::2] - point[::2], axis=1).min())
