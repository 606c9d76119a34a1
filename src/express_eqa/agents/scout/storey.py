"""One storey: what has been seen of it, and what kind of room each place is in."""

from collections.abc import Collection

import numpy as np
from scipy import ndimage

from express_eqa.agents.scout.views import View, levelled, without_holes
from express_eqa.base.geometry import Floats, Pose
from express_eqa.base.regions import REGIONS, UNKNOWN_REGION
from express_eqa.mapping.grid import Point
from express_eqa.mapping.rays import spread_in_sight
from express_eqa.mapping.sight_map import SightMap
from express_eqa.perception.colours import BASIC
from express_eqa.perception.recogniser import Recogniser
from express_eqa.perception.windows import STRIPS, centre_columns

_SPREAD_CELLS = 45
_OFF_THE_WALL = 0.4
_SAMPLES = 9
_SHARES = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
_FROM_STRIPS = np.array([np.interp(_SHARES, centre_columns(STRIPS), row) for row in np.eye(len(STRIPS))]).T
_UPPER_WALL = (1.3, 2.1)
"""Metres above the agent's feet, between which little hides a wall."""


class Storey:
    """What a part of a frame looks like is evidence about the room in which its furthest surface stands."""

    def __init__(self, floor: float, recogniser: Recogniser) -> None:
        self.floor = floor
        self.sight = SightMap()
        self.views: list[View] = []
        self._recogniser = recogniser
        self._places: list[Floats] = []
        self._trust: list[Floats] = []
        self._walls: list[Floats] = []

    @property
    def poses(self) -> list[Pose]:
        return [view.observation.pose for view in self.views]

    def add(self, view: View) -> None:
        pose = view.observation.pose
        depth, camera = levelled(without_holes(view.observation.depth), view.observation.camera)
        self.views.append(view)
        self.sight.add(depth, pose, camera)
        horizon = depth[camera.height // 2, (_SHARES * camera.width).astype(int)]
        aside = (_SHARES - 0.5) * camera.width / camera.focal_length
        rays = aside[:, None] * pose.matrix[::2, 0] - pose.matrix[::2, 2]
        horizon = np.minimum(horizon, 12)
        self._places.append(pose.position[::2] + rays * np.maximum(horizon - _OFF_THE_WALL, 0)[:, None])
        # A surface at arm's length says little about a room.
        self._trust.append(np.clip(horizon / 2.5, 0, 1) ** 2)
        self._walls.append(_wall_colours(view, horizon))

    def room_evidence(self, expected: Collection[str]) -> Floats:
        """(samples, region labels), for `spread`."""
        strips = np.concatenate([view.embedded.strips for view in self.views])
        odds = self._recogniser.regions(strips, expected).reshape(len(self.views), len(STRIPS), -1)
        return np.asarray(
            (_FROM_STRIPS @ odds).reshape(-1, len(REGIONS)) * np.concatenate(self._trust)[:, None]
        )

    def wall_evidence(self) -> Floats:
        """(samples, basic colours), for `spread`."""
        return np.concatenate(self._walls)

    def spread(self, evidence: Floats) -> Floats:
        """(rows, columns, k) totals of (samples, k) evidence, which fills a room but passes no door."""
        sight = self.sight
        cells = np.stack(sight.grid.cells(np.concatenate(self._places)), axis=1)
        totals = spread_in_sight(evidence, sight.partitions | sight.presumed_walls, cells, _SPREAD_CELLS)
        # The blur reaches into the walls, where pictures and windows are.
        return np.asarray(ndimage.uniform_filter(totals, (3, 3, 1)))

    def room_at(self, point: Point, expected: Collection[str] = ()) -> str | None:
        totals = self.spread(self.room_evidence(expected))[self.sight.grid.cell(point)]
        totals[REGIONS.index(UNKNOWN_REGION)] = 0
        return REGIONS[int(totals.argmax())] if totals.max() > 0.4 * totals.sum() else None

    def rooms_seen(self) -> set[str]:
        """The kinds of room that have been seen beyond doubt."""
        odds = self.room_evidence(())
        return {region for region, sure in zip(REGIONS, (odds > 0.7).sum(axis=0), strict=True) if sure >= 4}


def _wall_colours(view: View, horizon: Floats) -> Floats:
    """(samples, basic colours): the shares of the wall that each sample's ray ends on."""
    pose = view.observation.pose
    offsets = view.points - pose.position
    ahead = -offsets @ pose.matrix[:, 2]
    sample = np.broadcast_to(np.arange(ahead.shape[1]) * _SAMPLES // ahead.shape[1], ahead.shape)
    wall = (offsets[..., 1] > _UPPER_WALL[0]) & (offsets[..., 1] < _UPPER_WALL[1]) & (view.depth > 0)
    wall &= np.abs(ahead - horizon[sample]) < 0.5
    counts = np.bincount((sample * len(BASIC) + view.colours)[wall], minlength=_SAMPLES * len(BASIC)).reshape(
        _SAMPLES, -1
    )
    return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
