"""Where to stand: to see the most that is worth seeing, or to see one thing whole."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from express_eqa.agents.scout.framing import Composition, rate_views
from express_eqa.agents.scout.storey import Storey
from express_eqa.base.contract import Move, Trace
from express_eqa.base.geometry import Camera, Floats, Pose, wrap_angle
from express_eqa.mapping.floor_plan import nearest_cell
from express_eqa.mapping.grid import Point
from express_eqa.mapping.paths import walk_to, walking_distances
from express_eqa.mapping.rays import value_in_sight

_RAYS = 72
_SIGHT_CELLS = 45
_PAST_UNSEEN = 0.96
_PAST_WALL = 0.55
"""The chances of seeing past one unseen cell, and past one in line with a wall."""
_DIMINISHING = 0.7
"""Half a room tells nearly as much as all of it."""
_NEGLIGIBLE = 0.1
_SHORT_WALK, _FAIR_PART = 1.5, 0.25
_APART = 2.5
_DETOUR = 8.0
_LATTICE_CELLS = 3
_FURTHEST_VIEW = 4.5
_WALK, _STAYING_PUT = 0.45, (0.6, 2.5)
"""Against a view's faults: the cost of a metre's walk, and the gain of making none."""


@dataclass(frozen=True)
class Vantage:
    point: Point
    yaw: float
    walk: float
    """Metres from the agent."""


class Interest(NamedTuple):
    again: Floats
    """The worth of seeing each cell once more. NaN where it has never been seen."""
    beyond: Floats
    """The worth of unseen space just past each cell."""


class Vantages:
    """The places that the agent can walk to, its own first."""

    def __init__(self, storey: Storey, pose: Pose, camera: Camera) -> None:
        sight = self._sight = storey.sight
        self._storey, self._pose, self._camera = storey, pose, camera
        grid, walkable = sight.grid, sight.walkable
        here = pose.position[0], pose.position[2]
        self._distances = walking_distances(walkable, nearest_cell(walkable, grid.cell(here)))
        distances = self._distances * grid.cell_size
        # The map may close a passage that is only narrow, so what it cuts off is dear rather than barred.
        rows, columns = np.indices(grid.shape) - np.reshape(grid.cell(here), (2, 1, 1))
        distances = np.minimum(distances, 3 * np.hypot(rows, columns) * grid.cell_size + _DETOUR)
        lattice = np.zeros_like(walkable)
        lattice[
            -grid.first_row % _LATTICE_CELLS :: _LATTICE_CELLS,
            -grid.first_column % _LATTICE_CELLS :: _LATTICE_CELLS,
        ] = True
        elsewhere = np.argwhere(lattice & walkable & (distances > 0.3))
        self._cells = np.concatenate([[grid.cell(here)], elsewhere])
        self._points = np.concatenate([[here], grid.points(elsewhere)])
        self._walks = np.concatenate([[0], distances[tuple(elsewhere.T)]])
        unseen = np.where(sight.presumed_walls, _PAST_WALL, _PAST_UNSEEN)
        self._clarity = np.where(sight.seen, 1, unseen) * ~sight.opaque

    def most_revealing(self, interest: Interest, step_cost: float, count: int) -> tuple[list[Vantage], float]:
        """Views far apart, by their interest per metre, and the most interest in any, in square metres."""
        wedges = value_in_sight(*interest, self._clarity, self._cells, _RAYS, _SIGHT_CELLS)
        width = max(round(self._camera.hfov_degrees / 360 * _RAYS) - 1, 1)
        # A slight taper centres the view on what it is meant to show.
        taper = 1 - 0.1 * np.linspace(-1, 1, width) ** 2
        gains = ndimage.correlate1d(wedges, taper, axis=1, mode="wrap") * self._sight.grid.cell_size**2
        yaws = np.arange(_RAYS) * math.tau / _RAYS
        for pose in self._storey.poses:
            near = np.hypot(*(self._points - pose.position[::2]).T) < 0.8
            gains[np.ix_(near, np.cos(yaws - pose.yaw) > math.cos(math.radians(30)))] = 0
        best = gains.max(axis=1)
        best[best < _NEGLIGIBLE * best.max()] = 0
        worth = best**_DIMINISHING / (step_cost + self._walks)
        views: list[Vantage] = []
        while len(views) < count and (worth.any() or not views):
            place = int(worth.argmax())
            stop = self._threshold_of(place, gains.max(axis=1))
            views.append(self._vantage(stop, yaws[gains[stop].argmax()]))
            worth[np.linalg.norm(self._points - self._points[place], axis=1) < _APART] = 0
        return views, float(best.max())

    def best_view_of(self, composition: Composition, near_enough: float, settled: bool) -> Vantage:
        """A near, whole, square-on and cheap view. Once `settled`, it moves only for a far better one."""
        gaps = np.linalg.norm(self._points - composition.front, axis=1)
        places = np.flatnonzero(gaps <= max(_FURTHEST_VIEW, gaps.min()))
        faults, yaws = rate_views(
            composition, self._points[places], self._storey.floor, self._sight, self._camera, near_enough
        )
        best = int((faults + _WALK * self._walks[places] - _STAYING_PUT[settled] * (places == 0)).argmin())
        return self._vantage(places[best], yaws[best])

    def most_in_sight(self, interest: Interest) -> float:
        """The most interest, in square metres, that any one place has in sight."""
        wedges = value_in_sight(*interest, self._clarity, self._cells, _RAYS // 3, _SIGHT_CELLS)
        return float(wedges.sum(axis=1).max()) * self._sight.grid.cell_size**2

    def is_present_view(self, vantage: Vantage) -> bool:
        return vantage.walk == 0 and abs(wrap_angle(vantage.yaw - self._pose.yaw)) < math.radians(12)

    def _threshold_of(self, place: int, gains: Floats) -> int:
        """The first place on the way there that shows a fair part as much. Often that settles the matter."""
        if self._walks[place] < _SHORT_WALK:
            return place
        way = np.array(walk_to(self._distances, tuple(self._cells[place])))
        if not len(way):
            return place
        beside = KDTree(way).query(self._cells)[0] <= _LATTICE_CELLS
        fair = np.flatnonzero(beside & (gains >= _FAIR_PART * gains[place]))
        return int(fair[self._walks[fair].argmin()])

    def move_to(self, vantage: Vantage, trace: Trace) -> Move:
        x, z = vantage.point
        return Move((x, self._storey.floor, z) if vantage.walk else self._pose.position, vantage.yaw, trace)

    def _vantage(self, place: int, yaw: float) -> Vantage:
        x, z = self._points[place]
        return Vantage((float(x), float(z)), float(yaw), float(self._walks[place]))
