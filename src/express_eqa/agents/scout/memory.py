"""The scout's memory of a home. It holds nothing of any question, so it serves the next one too."""

from express_eqa.agents.scout.storey import Storey
from express_eqa.agents.scout.surfaces import Surfaces
from express_eqa.agents.scout.views import View
from express_eqa.base.contract import Observation
from express_eqa.base.geometry import Floats
from express_eqa.perception.recogniser import Recogniser

_ON_THE_FLOOR, _SAME_STOREY = 0.45, 1.3
"""Metres of height from a storey's floor, within which a view is mapped, and is still of that storey."""


class Memory:
    def __init__(self, recogniser: Recogniser) -> None:
        self.recogniser = recogniser
        self.surfaces = Surfaces(recogniser)
        self.views: list[View] = []
        self.storeys: list[Storey] = []

    @property
    def view(self) -> View:
        """The present one."""
        return self.views[-1]

    @property
    def storey(self) -> Storey:
        """The one nearest to the agent."""
        height = self.view.observation.pose.position[1]
        return min(self.storeys, key=lambda storey: abs(storey.floor - height))

    def add(self, observation: Observation) -> None:
        if self.views and self.view.observation.pose == observation.pose:
            return
        self.views.append(View(observation, self.recogniser.look(observation.rgb)))
        self.surfaces.add(self.view)

    def map_present_view(self) -> None:
        """Add it to its storey's map, or begin a new storey. Not for a view from the stairs."""
        height = self.view.observation.pose.position[1]
        if (
            self.storeys
            and len(self.storey.views) < 3
            and _ON_THE_FLOOR / 2 < abs(self.storey.floor - height) < _SAME_STOREY
        ):
            # That was a step or a landing, and this is the floor.
            self.storeys.remove(self.storey)
        if not self.storeys or abs(self.storey.floor - height) > _SAME_STOREY:
            self.storeys.append(Storey(height, self.recogniser))
        if abs(self.storey.floor - height) < _ON_THE_FLOOR and self.view not in self.storey.views:
            self.storey.add(self.view)

    def best_views(self, points: Floats) -> list[tuple[float, View]]:
        """The views that show those points, each with its quality from 0 to 1, the best first."""
        sample = points[:: max(len(points) // 30, 1)]
        rated = [(view.quality_for(sample), view) for view in self.views]
        return sorted((pair for pair in rated if pair[0] > 0), key=lambda pair: -pair[0])
