"""The search for the room that the question concerns: where it is, and what of it is left to see."""

import math

import numpy as np
from scipy import ndimage

from express_eqa.agents.scout.room_belief import PRIOR, RoomBelief
from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.agents.scout.vantage import Interest, Vantages
from express_eqa.base.contract import MapLayers, Observation
from express_eqa.base.geometry import Floats, Pose
from express_eqa.mapping.sight_map import SightMap
from express_eqa.perception.inquiry import Inquiry
from express_eqa.perception.windows import STRIPS, centre_columns
from express_eqa.text.rooms import lookalikes

_SURELY_THE_ROOM = 0.55
_RIGHT_ROOM, _GUESSED_ROOM = 12.0, 4.0
"""How much more there is to gain in the named room, or in a likely one, than in an unknown one."""
_SECOND_LOOK = 0.6
"""The share of its interest that furniture keeps until it has been seen well."""
_STUDIED = 0.9
"""The clear views after which it has none left."""
_SMALLEST_ROOM = 3.0
"""Square metres."""
_PASSAGE = "hallway"
_REPEATED_ROOMS = ("bedroom", "bathroom", "hallway", "entryway")


class RoomSearch:
    def __init__(
        self, sight: SightMap, inquiry: Inquiry, region: str | None, settings: ScoutSettings
    ) -> None:
        self.region = region
        self._sight = sight
        self._inquiry = inquiry
        self._settings = settings
        self._evidence = RoomBelief()
        self._belief = self._evidence.on(sight)
        self.in_doubt = False
        """Set when the belief has led nowhere. Every room is then worth a search."""
        self._best = 0.0
        """The belief in the likeliest room."""
        self._views: list[tuple[float, Pose]] = []

    def take_in(self, observation: Observation) -> None:
        """After the sight map has taken the same observation."""
        openness = min(float(np.median(observation.depth)) / 3, 1)
        match = 0.45 if self.region is None else self._recognise(observation, self.region)
        self._views.append((match * openness, observation.pose))
        sight = self._sight
        self._belief = self._evidence.on(sight)
        inside = self._belief[sight.seen & ~sight.partitions]
        cells = round(_SMALLEST_ROOM / sight.grid.cell_size**2)
        self._best = float(np.partition(inside, -cells)[-cells]) if len(inside) > cells else 0.0

    @property
    def is_found(self) -> bool:
        return self._best > _SURELY_THE_ROOM

    def interest(self) -> Interest:
        sight = self._sight
        most = _RIGHT_ROOM if self._inquiry.reading.named_region else _GUESSED_ROOM
        worth = np.interp(self._belief, (0.05, PRIOR, 0.8), (0, self._unknown_worth(), most))
        if self.in_doubt:
            worth = np.maximum(worth, 1)
        # Outside the right room, furniture deserves another look mainly if it was seen only from afar.
        elsewhere = np.minimum(worth, 1) * np.clip(1 - 2 * sight.scrutiny, 0, 1) + self._settings.curiosity
        again = self._unstudied() * (np.maximum(worth - 1, 0) + elsewhere)
        doors = self._settings.curiosity * (1 if self.is_found else 3)
        # Whatever the room, its doorways lead to another.
        beyond = np.where(sight.partitions, self._unknown_worth(), worth + doors)
        return Interest(np.where(sight.seen, again, np.nan), beyond)

    def area_left(self, vantages: Vantages) -> float:
        """Square metres of the room that one more look round could show; infinity until it is found."""
        sight, room = self._sight, self._belief > _SURELY_THE_ROOM
        if not self.is_found:
            return math.inf
        again = room * self._unstudied()
        onward = (self._belief > PRIOR + 0.05) & ~sight.partitions & ndimage.maximum_filter(room, 21)
        return vantages.most_in_sight(Interest(np.where(sight.seen, again, np.nan), onward.astype(float)))

    def fills(self, observation: Observation) -> bool:
        """Whether the frame is an open view of the room, or of any room when in doubt."""
        points = observation.camera.unproject(observation.pose, observation.depth, 32)
        in_room = self._sight.grid.sample(self._belief, points[..., ::2]) > 0.9 * self._sure_belief()
        return bool((self.in_doubt or in_room.mean() > 0.3) and np.median(observation.depth) > 1.2)

    def credit(self, points: Floats) -> Floats:
        """From 0 to 1: how far a thing at each of the (..., 2) points can be the one in the named room."""
        if self._inquiry.reading.named_region is None or not self._settings.room_belief:
            return np.ones(points.shape[:-1])
        belief = self._sight.grid.sample(self._belief, points) / self._sure_belief()
        credit = np.interp(belief, (0, 0.55, 1), (0.08, 0.42, 1))
        return np.asarray(np.sqrt(credit) if self.in_doubt and not self.is_found else credit)

    def best_view(self) -> tuple[float, Pose]:
        """How well, from 0 to 1, any view has shown the room, and the pose of that view."""
        return max(self._views, key=lambda view: view[0])

    def layers(self) -> MapLayers:
        sight = self._sight
        layers = {"free": sight.walkable, "explored": sight.seen.copy(), "value": self._belief * sight.seen}
        return MapLayers(sight.grid.origin, sight.grid.cell_size, layers)

    def _sure_belief(self) -> float:
        """A place must be about as likely as the likeliest room to pass for the right one."""
        return max(0.85 * self._best, _SURELY_THE_ROOM)

    def _unknown_worth(self) -> float:
        """Once the named room is found, a room not yet seen matters only if it may be another of its kind."""
        reading = self._inquiry.reading
        if not (self.is_found and reading.named_region):
            return 1.0
        return 0.8 if self.region in _REPEATED_ROOMS or reading.room_mark else 0.25

    def _unstudied(self) -> Floats:
        left: Floats = np.clip(1 - self._sight.scrutiny / _STUDIED, 0, 1)
        return _SECOND_LOOK * self._sight.cluttered * left

    def _recognise(self, observation: Observation, region: str) -> float:
        view, recogniser = self._inquiry.embed(observation.rgb), self._inquiry.recogniser
        if self._settings.room_belief:
            match = recogniser.region_match(view.strips, region)
            # A passage is not the room, but it is how one gets there.
            if region not in lookalikes(_PASSAGE):
                match = match + PRIOR * recogniser.region_match(view.strips, _PASSAGE)
            columns = np.array(centre_columns(STRIPS))
            self._evidence.add(observation, columns, match, recogniser.certainty(view.strips))
        return float(recogniser.region_match(view.whole, region)[0])
