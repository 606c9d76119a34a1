"""Where to stand: to see the most that is worth seeing, or to see one thing whole."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from express_eqa.agents.scout.framing import Scene, rate_views
from express_eqa.base.geometry import Camera, Floats, Pose, wrap_angle
from express_eqa.mapping.floor_plan import nearest_cell
from express_eqa.mapping.grid import Point
from express_eqa.mapping.paths import walking_distances
from express_eqa.mapping.rays import value_in_sight
from express_eqa.mapping.sight_map import SightMap

_RAYS = 72
_SIGHT_CELLS = 45
_PAST_UNSEEN = 0.96
_PAST_WALL = 0.55
"""The chances of seeing past one unseen cell, and past one in line with a wall."""
_DIMINISHING = 0.7
"""Half a room tells nearly as much as all of it."""
_NEGLIGIBLE = 0.1
_DETOUR = 8.0
_LATTICE_CELLS = 3
_FURTHEST_VIEW = 4.5
_WALK, _STAYING_PUT = 0.2, 0.6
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

    def __init__(self, sight: SightMap, pose: Pose, camera: Camera) -> None:
        self._sight, self._pose, self._camera = sight, pose, camera
        grid, walkable = sight.grid, sight.walkable
        here = pose.position[0], pose.position[2]
        distances = walking_distances(walkable, nearest_cell(walkable, grid.cell(here))) * grid.cell_size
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

    def most_revealing(
        self, interest: Interest, step_cost: float, tried: list[Pose]
    ) -> tuple[Vantage, float]:
        """The view with the most interest per metre, and the most interest in any view, in square metres."""
        wedges = value_in_sight(*interest, self._clarity, self._cells, _RAYS, _SIGHT_CELLS)
        width = max(round(self._camera.hfov_degrees / 360 * _RAYS) - 1, 1)
        # A slight taper centres the view on what it is meant to show.
        taper = 1 - 0.1 * np.linspace(-1, 1, width) ** 2
        gains = ndimage.correlate1d(wedges, taper, axis=1, mode="wrap") * self._sight.grid.cell_size**2
        yaws = np.arange(_RAYS) * math.tau / _RAYS
        for pose in tried:
            near = np.hypot(*(self._points - pose.position[::2]).T) < 0.8
            gains[np.ix_(near, np.cos(yaws - pose.yaw) > math.cos(math.radians(30)))] = 0
        best = gains.max(axis=1)
        best[best < _NEGLIGIBLE * best.max()] = 0
        place = int((best**_DIMINISHING / (step_cost + self._walks)).argmax())
        return self._vantage(place, yaws[gains[place].argmax()]), float(best.max())

    def best_view_of(self, scene: Scene) -> Vantage:
        """A near, whole, square-on and cheap view."""
        gaps = np.linalg.norm(self._points - scene.front, axis=1)
        places = np.flatnonzero(gaps <= max(_FURTHEST_VIEW, gaps.min()))
        faults, yaws = rate_views(
            scene, self._points[places], self._pose.position[1], self._sight, self._camera
        )
        best = int((faults + _WALK * self._walks[places] - _STAYING_PUT * (places == 0)).argmin())
        return self._vantage(places[best], yaws[best])

    def most_in_sight(self, interest: Interest) -> float:
        """The most interest, in square metres, that any one place has in sight."""
        wedges = value_in_sight(*interest, self._clarity, self._cells, _RAYS // 3, _SIGHT_CELLS)
        return float(wedges.sum(axis=1).max()) * self._sight.grid.cell_size**2

    def is_present_view(self, vantage: Vantage) -> bool:
        return vantage.walk == 0 and abs(wrap_angle(vantage.yaw - self._pose.yaw)) < math.radians(12)

    def _vantage(self, place: int, yaw: float) -> Vantage:
        x, z = self._points[place]
        return Vantage((float(x), float(z)), float(yaw), float(self._walks[place]))
