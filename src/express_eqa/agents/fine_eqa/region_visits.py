"""Goal-oriented exploration: visit the most valued places of the regions that the question concerns."""

import math
from dataclasses import dataclass, field

import numpy as np

from express_eqa.agents.fine_eqa.memory import Memory
from express_eqa.agents.fine_eqa.settings import VisitSettings
from express_eqa.base.contract import Move, Observation, Trace
from express_eqa.base.geometry import yaw_towards
from express_eqa.mapping.grid import Point


@dataclass
class _Target:
    region: str
    queue: list[Point] = field(default_factory=list)
    """Representative points that have not been visited."""
    visits: int = 0


class RegionVisits:
    def __init__(self, regions: list[str], settings: VisitSettings, rng: np.random.Generator) -> None:
        self._targets = [_Target(region) for region in regions[: settings.max_regions]]
        self._settings = settings
        self._rng = rng
        self._active: _Target | None = None
        self._visited: list[Point] = []
        self._turns_left = 0

    def next_move(self, observation: Observation, memory: Memory) -> Move | None:
        """None when no target region has been found, or all that have been are exhausted."""
        self._enqueue(memory)
        if self._active and not observation.move_succeeded:
            self._active.visits -= 1
            self._turns_left = 0
        target = next(filter(self._wants_attention, self._targets), None)
        if target is not self._active:
            self._active, self._turns_left = target, 0
        if target is None:
            return None
        if self._turns_left:
            self._turns_left -= 1
            yaw = observation.pose.yaw + math.tau / self._settings.looks
            return Move(observation.pose.position, yaw, Trace("look", f"Looking round the {target.region}."))
        return self._visit(target, observation, memory)

    def _enqueue(self, memory: Memory) -> None:
        for target in self._targets:
            if memory.representative and memory.representative[0] == target.region:
                target.queue.append(memory.representative[1])
            target.queue = [point for point in target.queue if self._is_new(point)]

    def _is_new(self, point: Point) -> bool:
        return all(math.dist(point, visited) >= self._settings.visited_radius for visited in self._visited)

    def _wants_attention(self, target: _Target) -> bool:
        below_limit = target.visits < self._settings.per_region
        if target is self._active:
            return below_limit or self._turns_left > 0
        return below_limit and bool(target.queue)

    def _visit(self, target: _Target, observation: Observation, memory: Memory) -> Move | None:
        point = self._select(target, memory)
        if point is None:
            self._active = None
            return None
        self._visited.append(point)
        target.visits += 1
        self._turns_left = self._settings.looks - 1
        x, z = memory.plan.here
        yaw = yaw_towards(point[0] - x, point[1] - z) if point != (x, z) else observation.pose.yaw
        reason = f"Visit {target.visits} of {self._settings.per_region} in the {target.region}."
        return Move(memory.plan.lift(point), yaw, Trace("goal-oriented", reason))

    def _select(self, target: _Target, memory: Memory) -> Point | None:
        """The queued point of highest masked value, or else the masked map's peak away from past visits."""
        grid = memory.plan.grid
        inside = memory.regions.mask(grid, target.region)
        masked = memory.values.blur(memory.smoothed_values * inside)
        if target.queue:
            return target.queue.pop(int(grid.sample(masked, target.queue).argmax()))
        unvisited = np.ones_like(inside)
        for point in self._visited:
            unvisited &= ~grid.disc(point, self._settings.visited_radius)
        lowered = memory.values.blur(masked * unvisited) * (unvisited & memory.plan.island)
        if lowered.max() <= 0:
            return None
        row, column = self._rng.choice(np.argwhere(lowered == lowered.max()))
        return grid.point((row, column))
