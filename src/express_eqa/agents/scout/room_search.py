"""The search for a target's room: where it is, and what of it is left to see."""

import math

import numpy as np
from scipy import ndimage

from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.agents.scout.storey import Storey
from express_eqa.agents.scout.vantage import Interest, Vantages
from express_eqa.agents.scout.views import View
from express_eqa.base.contract import MapLayers
from express_eqa.base.geometry import Floats
from express_eqa.base.regions import REGIONS, UNKNOWN_REGION
from express_eqa.perception.colours import colour_weights
from express_eqa.perception.plan import Target
from express_eqa.text.rooms import lookalikes

_PRIOR, _PRIOR_WEIGHT = 0.3, 0.4
_SURELY_THE_ROOM = 0.55
_SECOND_LOOK = 0.6
"""The share of its interest that furniture keeps until it has been seen well."""
_STUDIED = 0.9
"""The clear views after which it has none left."""
_SMALLEST_ROOM = 3.0
"""Square metres."""
_REPEATED_ROOMS = ("bedroom", "bathroom", "hallway", "entryway")


class RoomSearch:
    """`rooms` says, from 0 to 1, how well each kind of room would do. The state is that of one moment."""

    def __init__(
        self,
        storey: Storey,
        target: Target,
        rooms: dict[str, float],
        settings: ScoutSettings,
        *,
        in_doubt: bool = False,
        taken: Floats | None = None,
    ) -> None:
        """`in_doubt` makes every room worth a search. `taken` is a place whose room is another target's."""
        self._storey, self._sight = storey, storey.sight
        self._target, self._rooms, self._settings = target, rooms, settings
        self._named = bool(target.room or target.room_colour)
        self._in_doubt = in_doubt
        self.belief = self._believe(taken)
        """For each cell, the probability that it is in the right room."""
        inside = self.belief[self._sight.seen & ~self._sight.partitions]
        cells = round(_SMALLEST_ROOM / self._sight.grid.cell_size**2)
        self._best = float(np.partition(inside, -cells)[-cells]) if len(inside) > cells else 0.0

    @property
    def is_found(self) -> bool:
        return self._best > _SURELY_THE_ROOM

    def interest(self) -> Interest:
        sight, settings = self._sight, self._settings
        most = settings.named_room if self._named else settings.likely_room
        worth = np.interp(self.belief, (0.05, _PRIOR, 0.8), (0, self._unknown_worth(), most))
        if self._in_doubt:
            worth = np.maximum(worth, 1)
        # Outside the right room, furniture deserves another look mainly if it was seen only from afar.
        elsewhere = np.minimum(worth, 1) * np.clip(1 - 2 * sight.scrutiny, 0, 1) + settings.curiosity
        again = self._unstudied() * (np.maximum(worth - 1, 0) + elsewhere)
        doors = settings.curiosity * (1 if self.is_found else 3)
        # Whatever the room, its doorways lead to another.
        beyond = np.where(sight.partitions, self._unknown_worth(), worth + doors)
        return Interest(np.where(sight.seen, again, np.nan), beyond)

    def area_left(self, vantages: Vantages) -> float:
        """Square metres of the room that one more look round could show; infinity until it is found."""
        sight, room = self._sight, self.belief > _SURELY_THE_ROOM
        if not self.is_found:
            return math.inf
        again = room * self._unstudied()
        onward = (self.belief > _PRIOR + 0.05) & ~sight.partitions & ndimage.maximum_filter(room, 21)
        return vantages.most_in_sight(Interest(np.where(sight.seen, again, np.nan), onward.astype(float)))

    def share_of(self, view: View) -> float:
        """How much of the view is an open one of the room, or of any room when in doubt."""
        belief = self._sight.grid.sample(self.belief, view.points[::4, ::4, ::2])
        share = 1.0 if self._in_doubt or not self._rooms else (belief > 0.9 * _SURELY_THE_ROOM).mean()
        return float(share * min(float(np.median(view.depth)) / 3, 1))

    def credit(self, points: Floats) -> Floats:
        """From 0 to 1: how far a thing at each of the (..., 2) points is in the right room."""
        if not (self._rooms and self._settings.room_belief):
            return np.ones(points.shape[:-1])
        belief = self._sight.grid.sample(self.belief, points)
        if not self._named:
            return np.asarray(np.interp(belief, (0, _PRIOR), (0.3 if len(self._rooms) == 1 else 0.6, 1)))
        # A place must be about as likely as the likeliest room to pass for the right one.
        credit = np.interp(belief / max(0.85 * self._best, _SURELY_THE_ROOM), (0, 0.55, 1), (0.08, 0.42, 1))
        return np.asarray(np.sqrt(credit) if self._in_doubt and not self.is_found else credit)

    def layers(self) -> MapLayers:
        sight = self._sight
        layers = {"free": sight.walkable, "explored": sight.seen.copy(), "value": self.belief * sight.seen}
        return MapLayers(sight.grid.origin, sight.grid.cell_size, layers)

    def _believe(self, taken: Floats | None) -> Floats:
        storey, sight = self._storey, self._sight
        if not (self._rooms and self._settings.room_belief):
            return np.full(sight.grid.shape, _PRIOR)
        # A passage is not the room, but it is how one gets there.
        weights = dict.fromkeys(lookalikes("hallway"), _PRIOR)
        for room, weight in sorted(self._rooms.items(), key=lambda item: item[1]):
            weights |= dict.fromkeys(lookalikes(room), weight)
        odds = storey.room_evidence([self._target.room] if self._target.room else list(self._rooms)[:1])
        evidence = [
            odds @ [weights.get(room, 0) for room in REGIONS],
            odds @ [room != UNKNOWN_REGION for room in REGIONS],
        ]
        colour = self._target.room_colour if self._settings.descriptions else None
        if colour and (passing := colour_weights(colour)) is not None:
            evidence += [storey.wall_evidence() @ passing, storey.wall_evidence().sum(axis=1)]
        match, certainty, *walls = np.moveaxis(storey.spread(np.column_stack(evidence)), 2, 0)
        if walls:
            match = match * np.interp((walls[0] + 0.3) / (walls[1] + 0.6), (0.1, 0.45), (0.1, 1))
        if taken is not None:
            inside = np.argwhere(sight.seen)
            same = inside[sight.in_room_of((taken[0], taken[1]), sight.grid.points(inside))]
            match[tuple(same.T)] = 0
        return np.asarray((match + _PRIOR * _PRIOR_WEIGHT) / (certainty + _PRIOR_WEIGHT))

    def _unknown_worth(self) -> float:
        """Once the named room is found, a room not yet seen matters only if it may be another of its kind."""
        if not (self.is_found and self._named):
            return 1.0
        return 0.8 if self._target.room in _REPEATED_ROOMS or self._target.room_thing else 0.25

    def _unstudied(self) -> Floats:
        left: Floats = np.clip(1 - self._sight.scrutiny / _STUDIED, 0, 1)
        return _SECOND_LOOK * self._sight.cluttered * left
