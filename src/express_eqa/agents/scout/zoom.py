"""Searching enlarged parts of remembered views, which costs an embedding each but no step and no walk."""

import math
from collections.abc import Sequence

import numpy as np

from express_eqa.agents.scout.leads import Lead
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.room_search import RoomSearch
from express_eqa.base.geometry import Floats
from express_eqa.perception.household import kind_of
from express_eqa.perception.spotting import Sought

_HALVES = ((0.0, 0.35, 0.55, 0.9), (0.45, 0.35, 1.0, 0.9))
"""A small thing is lost in a whole frame. These parts cover the band in which furniture is seen."""
_LEAST_OF_ROOM, _LEAST_NEW = 0.17, 0.12
_DOUBTFUL = 0.08, 0.7
"""The scores between which a lead is worth a close-up."""
_SAME_PLACE = 0.5
_BETTER = 0.25
"""How much better a view must show a place to be worth another close-up of it."""


class Zoom:
    """Each method searches at most `most` parts, and says whether it searched any."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._done: list[tuple[Floats, float]] = []
        self._spots: list[Floats] = []
        self._views_spotted = 0

    def on_room(self, room: RoomSearch, most: int) -> bool:
        """The parts of the room's views that show something new, the latest first."""
        surfaces, left = self._memory.surfaces, most
        for view in reversed(self._memory.storey.views):
            parts = [part for part in _HALVES if part not in view.enlarged]
            for part in parts if left and parts and room.share_of(view) > _LEAST_OF_ROOM else ():
                if left and surfaces.not_yet_enlarged(view, part) > _LEAST_NEW:
                    surfaces.add(view, part)
                    left -= 1
                elif left:
                    view.enlarged.append(part)
        return left < most

    def on_leads(self, leads: Sequence[Lead], most: int) -> bool:
        return self._close_ups(
            [lead.points for lead in leads if _DOUBTFUL[0] < lead.score < _DOUBTFUL[1]], 0.25, most
        )

    def on_spots(self, sought: Sought, most: int) -> bool:
        """Pixels find a small thing of a given colour from much further than an embedding does."""
        kind = kind_of(sought.names[0]) if sought.names else None
        if not sought.colour or (kind and kind.place != "top"):
            return False
        for view in self._memory.views[self._views_spotted :]:
            self._spots += view.spots_of(sought.colour)
        self._views_spotted = len(self._memory.views)
        spots, self._spots = sorted(self._spots, key=len, reverse=True)[: 4 * most], []
        return self._close_ups(spots, 0.15, most)

    def _close_ups(self, things: Sequence[Floats], smallest: float, most: int) -> bool:
        left = most
        for points in things:
            middle, rated = np.median(points, axis=0), self._memory.best_views(points) if left else []
            before = max(
                (quality for at, quality in self._done if math.dist(at, middle) < _SAME_PLACE), default=0
            )
            if not rated or rated[0][0] < before + _BETTER:
                continue
            quality, view = rated[0]
            window = view.window_on(points, smallest)
            if window and window[2] - window[0] < 0.7:
                self._done.append((middle, quality))
                self._memory.surfaces.add(view, window)
                left -= 1
        return left < most
