"""Frontier-based exploration: sample a frontier by its weight, and walk to where it can be seen."""

import math

import numpy as np

from express_eqa.agents.fine_eqa.memory import Memory
from express_eqa.base.contract import Move, Observation, Trace
from express_eqa.base.geometry import yaw_towards
from express_eqa.mapping.floor_plan import nearest_cell
from express_eqa.mapping.frontiers import Frontiers, find_frontiers, frontier_probabilities, viewpoint
from express_eqa.mapping.grid import Point
from express_eqa.mapping.paths import walk_to, walking_distances
from express_eqa.mapping.settings import FrontierSettings


class FrontierWalk:
    def __init__(self, settings: FrontierSettings, rng: np.random.Generator) -> None:
        self._settings = settings
        self._rng = rng
        self._heading_for: tuple[Point, Point] | None = None
        """A viewpoint that is several moves away, and its frontier."""
        self._last_step = 0

    def next_move(self, observation: Observation, memory: Memory) -> Move:
        plan = memory.plan
        frontiers = find_frontiers(plan, self._settings, self._rng)
        shown = tuple(plan.lift((float(x), float(z))) for x, z in frontiers.points)
        interrupted = memory.steps != self._last_step + 1 or not observation.move_succeeded
        self._last_step = memory.steps
        if interrupted or self._heading_for is None:
            self._heading_for = self._sample(frontiers, observation.pose.yaw, memory)
        if self._heading_for is None:
            trace = Trace("frontier", "No frontier can be reached: turning at random.", frontiers=shown)
            return Move(plan.position, self._rng.uniform(-math.pi, math.pi), trace)
        goal, frontier = self._heading_for
        stop = self._leg_towards(goal, memory)
        reason = "On the way to a distant frontier."
        if stop == goal:
            self._heading_for, reason = None, f"Looking past one of {len(shown)} frontiers."
        yaw = yaw_towards(frontier[0] - stop[0], frontier[1] - stop[1])
        return Move(plan.lift(stop), yaw, Trace("frontier", reason, frontiers=shown))

    def _sample(self, frontiers: Frontiers, yaw: float, memory: Memory) -> tuple[Point, Point] | None:
        if len(frontiers.points) == 0:
            return None
        plan, settings, values = memory.plan, self._settings, memory.smoothed_values
        if memory.steps <= settings.steps_without_value:
            values = np.zeros_like(values)
        odds = frontier_probabilities(plan, frontiers, values, yaw, settings)
        for index in self._rng.choice(len(odds), settings.max_draws, p=odds):
            point, normal = frontiers.points[index], frontiers.normals[index]
            if stand := viewpoint(plan, point, normal, settings.standoff):
                x, z = point + normal * plan.grid.cell_size
                return stand, (float(x), float(z))
        return None

    def _leg_towards(self, goal: Point, memory: Memory) -> Point:
        plan, reach = memory.plan, self._settings.max_move
        if math.dist(goal, plan.here) <= reach:
            return goal
        end = nearest_cell(plan.island, plan.grid.cell(goal))
        cells = walk_to(walking_distances(plan.island, plan.agent_cell, end), end)
        count = round(reach / plan.grid.cell_size)
        return plan.grid.point(cells[count]) if count < len(cells) - 1 else goal
