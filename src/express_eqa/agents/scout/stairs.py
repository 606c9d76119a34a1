"""Finding the way to another storey, and taking it."""

import math
from collections.abc import Sequence

import numpy as np

from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.peaks import find_peaks
from express_eqa.agents.scout.storey import Storey
from express_eqa.agents.scout.views import View
from express_eqa.base.contract import Move, Trace
from express_eqa.base.geometry import Floats, Vec3, vec3, yaw_towards
from express_eqa.perception.spotting import Sought

UP, DOWN = 1, -1
_STAIRS = Sought(("stairs",))
_LEAST_ODDS = -0.5
_LOWEST_STOREY, _USUAL_STOREY, _HIGHEST_STOREY = 1.9, 2.4, 3.8
_AT_ITS_HEIGHT = 0.3
_DROP = 0.5
_NEAR = 6.0
_MOST_TURNS = 4
_TRIED = 0.8


class Stairs:
    """Stairs up are seen as such. Of stairs down, a level camera sees only the well that they stand in."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._tried: list[Vec3] = []
        self._left: Storey | None = None
        """The storey that it is leaving, while it is on the stairs."""
        self._direction = UP
        self._height = 0.0
        self._turns = 0
        self._turn = math.tau / 3

    def ways(self, again: Sequence[Storey] = ()) -> dict[int, Vec3]:
        """By direction, a place to aim at for a storey that is not yet mapped, or else is one of `again`."""
        storey = self._memory.storey
        known = {np.sign(other.floor - storey.floor) for other in self._memory.storeys}
        aims = {UP: self._top_of_flight(storey.floor), DOWN: self._drop(storey.floor, storey.views)}
        ways = {direction: aim for direction, aim in aims.items() if aim and direction not in known}
        others = (other for other in again if other is not storey)
        return {
            UP if other.floor > storey.floor else DOWN: other.poses[0].position for other in others
        } | ways

    def take(self, direction: int, aim: Vec3) -> Move:
        self._left, self._direction, self._turns = self._memory.storey, direction, 0
        return self._towards(aim)

    def go_on(self) -> Move | None:
        """The next move of a climb. None when there is none, because it has arrived or given up."""
        if self._left is None:
            return None
        view = self._memory.view
        pose = view.observation.pose
        height = pose.position[1]
        climbed, gained = ((height - start) * self._direction for start in (self._left.floor, self._height))
        floor = self._other_floor(view, self._left.floor)
        on_it = abs((floor or self._tried[-1])[1] - height) < _AT_ITS_HEIGHT
        arrived = climbed > _LOWEST_STOREY and (
            (on_it and (floor or climbed > _USUAL_STOREY)) or self._turns > 1
        )
        if arrived or self._turns >= _MOST_TURNS or (climbed < 0.1 and self._turns):
            self._left = None
            return None
        self._turns = 0 if gained > 0.1 else self._turns + 1
        onward = (
            self._top_of_flight(height)
            if self._direction == UP
            else self._drop(height, self._memory.views[-3:])
        )
        if aim := next((aim for aim in (floor, onward) if aim and self._is_new(aim, 0.3)), None):
            return self._towards(aim)
        self._height = height
        return Move(
            pose.position,
            pose.yaw + self._turn_to_the_open(view),
            Trace("stairs", "Looking for the next flight."),
        )

    def _towards(self, aim: Vec3) -> Move:
        position = self._memory.view.observation.pose.position
        self._tried.append(aim)
        self._height = position[1]
        reason = f"Taking the stairs {'up' if self._direction == UP else 'down'}."
        return Move(aim, yaw_towards(aim[0] - position[0], aim[2] - position[2]), Trace("stairs", reason))

    def _top_of_flight(self, height: float) -> Vec3 | None:
        """The highest part of what looks like stairs, and rises like them from about that height."""
        surfaces = self._memory.surfaces
        rise = surfaces.points[:, 1] - height
        chosen = (rise > -0.2) & (rise < _HIGHEST_STOREY)
        points = surfaces.points[chosen]
        for peak in find_peaks(points, surfaces.odds(_STAIRS)[chosen], _LEAST_ODDS, 3):
            own = points[peak.members]
            if len(own) < 12 or np.ptp(own[:, 1]) < 0.6:
                continue
            centred = own - own.mean(axis=0)
            run = centred[:, ::2].T @ centred[:, 1]
            along = centred[:, ::2] @ run / max(np.linalg.norm(run), 1e-9)
            if along.std() < 0.1 or np.corrcoef(along, own[:, 1])[0, 1] < 0.4:
                continue
            aim = vec3(np.median(own[along >= np.quantile(along, 0.8)], axis=0))
            if aim[1] > height + 0.3 and self._is_new(aim):
                return aim
        return None

    def _drop(self, height: float, views: list[View]) -> Vec3 | None:
        """The lowest place nearby that has been seen well below that height."""
        for view in reversed(views):
            fall = height - view.points[..., 1]
            below = (fall > _DROP) & (fall < _HIGHEST_STOREY) & (view.depth > 0) & (view.depth < _NEAR)
            if below.sum() < 4:
                continue
            level = below & view.level
            points = view.points[level if level.sum() >= 4 else below]
            aim = np.median(points[points[:, 1] <= np.quantile(points[:, 1], 0.3)], axis=0)
            if level.sum() < 4:
                # It is the well's wall, and the steps are before it and below it.
                back = np.subtract(view.observation.pose.position, aim) * (1, 0, 1)
                aim += 0.4 * back / np.linalg.norm(back) - (0, 0.5, 0)
            if self._is_new(vec3(aim)):
                return vec3(aim)
        return None

    def _other_floor(self, view: View, left: float) -> Vec3 | None:
        """A near part of the widest level surface in view that is a storey away from the one left."""
        away = (view.points[..., 1] - left) * self._direction
        below_eye = (
            view.points[..., 1] < view.observation.pose.position[1] + view.observation.camera.mount_height
        )
        chosen = (
            view.level & below_eye & (away > _LOWEST_STOREY) & (away < _HIGHEST_STOREY) & (view.depth < _NEAR)
        )
        if chosen.sum() < 12:
            return None
        points: Floats = view.points[chosen]
        levels = np.round(points[:, 1] / 0.1).astype(int)
        points = points[np.abs(levels - (np.bincount(levels - levels.min()).argmax() + levels.min())) <= 0]
        if np.ptp(points[:, ::2], axis=0).min() < 0.5:
            return None
        gaps = np.linalg.norm(points - view.observation.pose.position, axis=1)
        return vec3(np.median(points[gaps <= np.median(gaps)], axis=0))

    def _is_new(self, aim: Vec3, distance: float = _TRIED) -> bool:
        return all(math.dist(aim, tried) > distance for tried in self._tried)

    def _turn_to_the_open(self, view: View) -> float:
        """It keeps to the side that it first chose, and so turns full circle."""
        if self._turns == 0:
            left, right = np.array_split(view.depth[len(view.depth) // 2], 2)
            self._turn = math.copysign(self._turn, left.mean() - right.mean())
        return self._turn
