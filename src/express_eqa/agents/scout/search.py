"""The search for one of a plan's targets."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from express_eqa.agents.scout.leads import Clues, Lead, find_leads
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.room_search import RoomSearch
from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.agents.scout.storey import Storey
from express_eqa.agents.scout.vantage import Vantages
from express_eqa.agents.scout.views import View
from express_eqa.agents.scout.zoom import Zoom
from express_eqa.base.geometry import Floats, Vec3
from express_eqa.mapping.grid import Point
from express_eqa.perception.household import usual_rooms
from express_eqa.perception.plan import Plan, Target
from express_eqa.perception.spotting import Sought

PRESENT = 0.25
"""The score below which a lead's thing may not be there."""
_MOST_LEADS, _MOST_COUNTED = 8, 20
_SAME_LEAD = 0.7
_ZOOM_BELOW = 0.3
_HALF_GAIN, _HALF_AREA = 1.5, 0.4
"""With these square metres of interest, and of the right room, left to see, half the conviction will do."""
_FROM_AFAR = 0.65
_GOOD_ROOM_VIEW = 0.4


@dataclass(frozen=True, eq=False)
class Finding:
    """The view to answer from."""

    view: View
    storey: Storey
    lead: Lead | None
    confidence: float
    cues: dict[str, float] = field(default_factory=dict)
    """What the confidence was worked out from."""


class Search:
    def __init__(self, plan: Plan, target: Target, memory: Memory, settings: ScoutSettings) -> None:
        self.target = target
        self.clues = Clues.of(target, plan.action, plan.question, settings.descriptions)
        self.rooms = usual_rooms(target)
        self.finding: Finding | None = None
        self.leads: list[Lead] = []
        """On the present storey, the best first."""
        self.leads_by_storey: dict[Storey, list[Lead]] = {}
        self.doubted: set[Storey] = set()
        """The storeys on which the room belief has led nowhere, so that every room is worth a search."""
        self.taken: Finding | None = None
        """That of a target of the same kind, which this one must not find again."""
        self.elsewhere = False
        """Set while the target may be on another storey, so that what is here does not count."""
        self.counts_all = plan.whole_home
        self.approached: list[Point] = []
        self.focus: tuple[Point, Floats] | None = None
        """A landmark's centre, and the points of the unknown thing that was made out beside it."""
        self.plan, self._memory, self._settings = plan, memory, settings
        self._opinions: list[tuple[Vec3, bool]] = []
        self._zoom = Zoom(memory)

    @property
    def lead(self) -> Lead | None:
        return next(iter(self.leads), None)

    @property
    def score(self) -> float:
        return self.leads[0].score if self.leads else 0.0

    @property
    def title(self) -> str:
        """What the leads are of, such as "the green mug"."""
        anchor = self.clues.anchor or Sought(("room",))
        return " ".join(filter(None, ("the", anchor.colour, " or ".join(anchor.names) or "thing needed")))

    @property
    def description(self) -> str:
        """The title, with what tells it from others."""
        marks = [mark for mark in self.target.landmarks if mark.name not in self.title]
        placed = [f"{mark.relation} the {' '.join(filter(None, (mark.colour, mark.name)))}" for mark in marks]
        named = self.target.room or self.target.room_colour or self.target.room_thing
        return " ".join([self.title, *placed, *([f"in {self.target.room_text}"] if named else [])])

    @property
    def room_can_answer(self) -> bool:
        """Whether a good view of the room will do when no lead is found."""
        return self.clues.anchor is None or (self.plan.action == "check" and not self.clues.by_landmark)

    def update(self, *, effort: int = 1) -> None:
        """Weigh all that is remembered. `effort` multiplies the enlarged views that it may search."""
        storey, settings, taken = self._memory.storey, self._settings, self.taken
        in_other_room = taken and taken.storey is storey and self.target.room
        self.room = RoomSearch(
            storey, self.target, self.rooms, settings,
            in_doubt=storey in self.doubted or self.counts_all,
            taken=np.array(taken.lead.front) if taken and taken.lead and in_other_room else None,
        )  # fmt: skip
        self._rank()
        anchor, zoom = None if self.elsewhere else self.clues.anchor, self._zoom
        # One small thing that is found does not show that the others can be seen.
        wanting = self.score < _ZOOM_BELOW or (self.plan.combine == "sum" and anchor and anchor.is_small)
        if anchor and settings.zoom and wanting and zoom.on_room(self.room, 2 * effort):
            self._rank()
        if anchor and settings.close_ups:
            spots = zoom.on_spots(anchor, 2 * effort) if self.score < settings.conviction else False
            doubtful = self.leads if self.counts_all else self.leads[: effort + 1]
            if zoom.on_leads(doubtful, effort + self.counts_all) or spots:
                self._rank()

    def approaches_to(self, lead: Lead) -> int:
        return sum(lead.is_near(point, 1.0) for point in self.approached)

    def note_opinion(self, lead: Lead, is_right: bool) -> None:
        """A capable model's. It weighs heavily, but it may be wrong."""
        self._opinions.append((lead.middle, is_right))
        self._rank()

    def opinions_of(self, lead: Lead) -> list[bool]:
        return [is_right for at, is_right in self._opinions if math.dist(at, lead.middle) < _SAME_LEAD]

    def is_ready(self, vantages: Vantages, gain: float, walk: float, spent: float) -> bool:
        """The less there is left to find a better lead in, and the more is `spent`, the less will do."""
        settings, named = self._settings, bool(self.target.room or self.target.room_colour)
        if self.elsewhere or self.counts_all:
            return False
        if self.clues.anchor is None:
            return self.best_room_view()[0] > _GOOD_ROOM_VIEW and (self.room.is_found or not self.rooms)
        area_left = (
            self.room.area_left(vantages) if named or self.score > settings.least_conviction else math.inf
        )
        if named and area_left < settings.searched_area and self.room_can_answer:
            return True
        spans_room = not self.target.landmarks and (self.plan.action == "count" or self.target.several)
        if spans_room and settings.searched_area < area_left < math.inf and not self.approached:
            return False
        here = 1 if area_left == math.inf else area_left / (area_left + _HALF_AREA)
        doubt = max(here if named else 0, gain / (gain + _HALF_GAIN))
        if self.room.is_found or not self.rooms:
            # To search on from afar may mean walking there and back.
            doubt *= float(np.interp(walk, (1, 5), (1, _FROM_AFAR)))
        elif len(self.rooms) == 1:
            doubt = math.sqrt(doubt)
        return self.score >= max(settings.conviction * doubt * (1 - spent / 2), settings.least_conviction)

    def best_room_view(self) -> tuple[float, View]:
        """How well, from 0 to 1, any view has shown the room, and that view."""
        recogniser, views = self._memory.recogniser, self._memory.storey.views
        wholes = np.concatenate([view.embedded.whole for view in views])
        match = (
            recogniser.region_match(wholes, next(iter(self.rooms)))
            if self.rooms
            else np.full(len(views), 0.45)
        )
        quality = match * [min(np.median(view.depth) / 3, 1) for view in views]
        return float(quality.max()), views[int(quality.argmax())]

    def _rank(self) -> None:
        target, room_thing = self.target, None
        if target.room_thing and self._settings.descriptions:
            room_thing = Sought((target.room_thing,), target.room_thing_colour)
        most = _MOST_COUNTED if self.counts_all else _MOST_LEADS
        leads = find_leads(self.clues, room_thing, self._memory, self.room, self._settings, most)
        leads = [lead for lead in leads if not self._is_taken(lead)]
        self.leads = sorted(map(self._with_opinions, leads), key=lambda lead: -lead.score)
        self.leads_by_storey[self._memory.storey] = [] if self.elsewhere else self.leads

    def _is_taken(self, lead: Lead) -> bool:
        taken, storey = self.taken, self._memory.storey
        if not (taken and taken.lead and taken.storey is storey):
            return False
        same_room = self.target.room and storey.sight.in_room_of(taken.lead.front, [lead.front])[0]
        return bool(same_room or lead.is_near(taken.lead.centre, 1.2))

    def _with_opinions(self, lead: Lead) -> Lead:
        opinions = self.opinions_of(lead)
        odds = lead.score / max(1 - lead.score, 0.05) * 12.0 ** (2 * sum(opinions) - len(opinions))
        return replace(lead, score=odds / (1 + odds)) if opinions else lead
