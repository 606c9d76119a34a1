"""The protocol's motion rule: where a move ends, what it costs, and when it is refused."""

import itertools
import math
from dataclasses import dataclass

from express_eqa.base.geometry import Vec3
from express_eqa.env.known_ground import KnownGround
from express_eqa.env.rules import Refusal
from express_eqa.world.navmesh.mesh import NavMesh

__all__ = ["KnownGround", "Walk", "plan_walk", "stands_on"]

_ON_THE_SPOT = 1e-3
_OTHER_LEVEL = 0.5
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


def plan_walk(navmesh: NavMesh, start: Vec3, target: Vec3, known: KnownGround | None) -> Walk:
    """The shortest walk to the navmesh point nearest `target`. With no `known`, any ground will do."""
    if math.dist(start, target) < _ON_THE_SPOT:
        return Walk()
    end = _destination(navmesh, start, target)
    if end is not None and known is not None and not known.reaches(end):
        return Walk(refusal="unseen")
    route = None if end is None else navmesh.route(start, end)
    if route is None:
        return Walk(refusal="unreachable")
    # A glimpse of a gallery does not show the way up to it.
    elsewhere = (corner for corner in route[1:-1] if abs(corner[1] - start[1]) > _OTHER_LEVEL)
    if (
        known is not None
        and abs(route[-1][1] - start[1]) > _OTHER_LEVEL
        and not all(map(known.reaches, elsewhere))
    ):
        return Walk(refusal="unseen")
    return Walk(tuple(route))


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
