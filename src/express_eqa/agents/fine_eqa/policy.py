"""Fine-EQA, and the paper's three exploring baselines, each of which leaves a part of it out."""

from dataclasses import replace

import numpy as np

from express_eqa.agents.fine_eqa.frontier_walk import FrontierWalk
from express_eqa.agents.fine_eqa.memory import Memory
from express_eqa.agents.fine_eqa.random_walk import random_move
from express_eqa.agents.fine_eqa.region_visits import RegionVisits
from express_eqa.agents.fine_eqa.settings import FineEqaSettings
from express_eqa.agents.observer import SUFFICIENT, Observer
from express_eqa.agents.observer_settings import ObserverSettings
from express_eqa.base.contract import Answer, Move, Observation, Task, Trace
from express_eqa.mapping.settings import FrontierSettings, MarkerSettings


class FineEqa(Observer):
    """Explores frontiers until it finds a region that the question concerns, then searches that region."""

    Settings = FineEqaSettings
    settings: FineEqaSettings
    uses_values = True
    uses_regions = True
    uses_frontiers = True

    @classmethod
    def unread_settings(cls, settings: ObserverSettings) -> tuple[str, ...]:
        walk = [f"frontiers.{name}" for name in FrontierSettings.model_fields if name != "max_move"]
        return (
            *super().unread_settings(settings),
            *(() if cls.uses_values else ("markers", "values", "regions")),
            *(() if cls.uses_regions else ("visits",)),
            *(() if cls.uses_frontiers else walk),
        )

    @property
    def markers(self) -> MarkerSettings:
        return self.settings.markers

    def start(self, task: Task, rng: np.random.Generator) -> None:
        super().start(task, rng)
        regions = self.perception.target_regions() if self.uses_regions else []
        self._visits = RegionVisits(regions, self.settings.visits, rng)
        self._frontiers = FrontierWalk(self.settings.frontiers, rng)
        self._memory: Memory | None = None

    def act(self, observation: Observation) -> Move | Answer:
        memory = self._memory = self._memory or Memory(observation.pose.position, self.settings, self.rng)
        blank = bool((observation.depth == 0).mean() >= self.settings.blank_share)
        memory.fuse(observation, blank)
        if not blank:
            sufficiency = self.perception.sufficiency(observation.rgb, observation.depth)
            if sufficiency >= SUFFICIENT:
                trace = Trace("answer", "This view suffices.", maps=memory.layers())
                return self.reply(observation, trace, sufficiency)
            if self.uses_values:
                memory.appraise(observation, self.perception)
        move = self._visits.next_move(observation, memory) or self._explore(observation, memory)
        return replace(
            move, trace=replace(move.trace or Trace(), markers=memory.markers, maps=memory.layers())
        )

    def _explore(self, observation: Observation, memory: Memory) -> Move:
        if self.uses_frontiers:
            return self._frontiers.next_move(observation, memory)
        return random_move(memory, self.settings.frontiers.max_move, self.rng)


class FrontierOnly(FineEqa):
    """Follows frontiers, weighted by the value map, and never settles in a region."""

    uses_regions = False


class GoalOrientedOnly(FineEqa):
    """Searches the regions that the question concerns, and wanders at random until it finds one."""

    uses_frontiers = False


class RandomExplorer(GoalOrientedOnly):
    """Wanders at random until a view suffices."""

    uses_values = False
    uses_regions = False
