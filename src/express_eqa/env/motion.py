"""The protocol's motion rule: where a move ends, what it costs, and when it is refused."""

import itertools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from express_eqa.base.geometry import Camera, Depth, Floats, Pose, Vec3
from express_eqa.world.navmesh.mesh import NavMesh

Refusal = Literal["unreachable", "unseen"]

_ON_THE_SPOT = 1e-3
_CELL = 0.05
_SAMPLES_ACROSS = 170
_OWN_ISLAND_RADIUS = 1.0
_OWN_ISLAND_HEIGHT = 1.5
_START_RADIUS = 0.1
_START_HEIGHT = 0.5


@dataclass(frozen=True)
class Walk:
    route: tuple[Vec3, ...] = ()
    """Both ends included. Empty when the agent stays where it is."""
    refusal: Refusal | None = None

    @property
    def distance(self) -> float:
        return sum(itertools.starmap(math.dist, itertools.pairwise(self.route)), 0.0)


class KnownGround:
    """Everything seen or walked so far, in plan, on a 5 cm grid."""

    def __init__(self, bounds: tuple[Vec3, Vec3], reach: float) -> None:
        low, high = np.array(bounds)[:, ::2]
        self._reach = reach
        self._origin = low - reach
        self._known = np.zeros(np.ceil((high + reach - self._origin) / _CELL).astype(int) + 1, bool)

    def see(self, depth: Depth, pose: Pose, camera: Camera) -> None:
        stride = max(1, min(depth.shape) // _SAMPLES_ACROSS)
        # Pixels without depth land on the camera, which is known ground too.
        self._mark(camera.unproject(pose, depth, stride).reshape(-1, 3))
        self._mark(np.array([pose.position]))

    def walk(self, route: tuple[Vec3, ...]) -> None:
        for start, end in itertools.pairwise(route):
            self._mark(np.linspace(start, end, math.ceil(math.dist(start, end) / _CELL) + 1))

    def reaches(self, point: Vec3) -> bool:
        centre = (np.array(point[::2]) - self._origin) / _CELL
        radius = self._reach / _CELL
        low = np.maximum(centre - radius, 0).astype(int)
        high = np.maximum(centre + radius + 1, 0).astype(int)
        cells = np.argwhere(self._known[low[0] : high[0], low[1] : high[1]]) + low + 0.5
        return bool((np.linalg.norm(cells - centre, axis=1) <= radius).any())

    def _mark(self, points: Floats) -> None:
        x = (points[:, 0] - self._origin[0]) / _CELL
        z = (points[:, 2] - self._origin[1]) / _CELL
        inside = (x >= 0) & (z >= 0) & (x < self._known.shape[0]) & (z < self._known.shape[1])
        self._known[x[inside].astype(np.intp), z[inside].astype(np.intp)] = True


def plan_walk(navmesh: NavMesh, start: Vec3, target: Vec3, known: KnownGround | None) -> Walk:
    """The shortest walk to the navmesh point nearest `target`. With no `known`, any ground will do."""
    if math.dist(start, target) < _ON_THE_SPOT:
        return Walk()
    end = _destination(navmesh, start, target)
    if end is not None and known is not None and not known.reaches(end):
        return Walk(refusal="unseen")
    route = None if end is None else navmesh.route(start, end)
    return Walk(refusal="unreachable") if route is None else Walk(tuple(route))


def stands_on(navmesh: NavMesh, position: Vec3) -> bool:
    """Whether an episode can start here, allowing for another navmesh build's slightly different edge."""
    return _is_close(navmesh.snap(position), position, _START_RADIUS, _START_HEIGHT)


def _destination(navmesh: NavMesh, start: Vec3, target: Vec3) -> Vec3 | None:
    """Table tops and beds are islands of their own: an agent that aims at one means the floor beside it."""
    nearest = navmesh.snap(target)
    own_island = navmesh.island(start)
    if nearest is None or navmesh.island(nearest) == own_island:
        return nearest
    beside = navmesh.snap(target, island=own_island)
    return beside if _is_close(beside, target, _OWN_ISLAND_RADIUS, _OWN_ISLAND_HEIGHT) else None


def _is_close(point: Vec3 | None, to: Vec3, radius: float, height: float) -> bool:
    return point is not None and math.dist(point[::2], to[::2]) <= radius and abs(point[1] - to[1]) <= height
