"""What the frames so far say, in 3D, of the things that the question mentions."""

import math

import numpy as np
from scipy import ndimage

from express_eqa.base.contract import Observation
from express_eqa.base.geometry import Floats, Pose, Rgb
from express_eqa.mapping.grid import Point
from express_eqa.mapping.sight_map import clearness
from express_eqa.mapping.surface_map import SurfaceMap
from express_eqa.models.protocols import Window
from express_eqa.perception.inquiry import Inquiry
from express_eqa.perception.windows import PATCHES, enlarged

TARGET, COMPANION, ROOM_MARK = range(3)
_SAMPLES = 64
_PRIOR, _PRIOR_WEIGHT = -3.0, 0.3
_OPTIMISM = 0.5
"""The mean leans to the better views, since a small thing is missed in most."""
_LEAST_TRUST = 0.15
_OFF_THE_SURFACE = 0.4
_LOWEST_CEILING = 2.0
_FLOOR_OR_CEILING = 1.5
"""These take on the meaning of what is near them, so a match there counts for less."""


class Evidence:
    """A patch also lends its odds to what lies behind a thing, but other views take them back."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._surfaces = SurfaceMap(5)
        self._peaks: list[tuple[float, Floats, Pose]] = []

    def add(self, observation: Observation, part: Window | None = None) -> None:
        """Search the frame, or a square `part` of it, which shows things larger and so counts double."""
        stride = max(len(observation.depth) // _SAMPLES, 1)
        depth = observation.depth[::stride, ::stride]
        points = observation.camera.unproject(observation.pose, observation.depth, stride)
        at = np.indices(depth.shape) * stride / np.reshape(observation.depth.shape, (2, 1, 1))
        if part:
            at = (at - np.reshape(part[1::-1], (2, 1, 1))) / (part[2] - part[0])
        looks = self._look(enlarged(observation.rgb, part) if part else observation.rgb)
        odds = np.dstack(
            [ndimage.map_coordinates(look, at * PATCHES - 0.5, order=1, mode="nearest") for look in looks]
        )
        height = points[..., 1] - observation.pose.position[1]
        level = np.abs(np.diff(height, axis=0, prepend=height[:1])) < 0.01
        odds[level & ((height < 0.05) | (height > _LOWEST_CEILING))] -= _FLOOR_OR_CEILING

        solid = (depth > 0) & ((at >= 0) & (at < 1)).all(axis=0)
        points, odds = points[solid], odds[solid]
        back = observation.pose.position[::2] - points[:, ::2]
        back /= np.maximum(np.linalg.norm(back, axis=1, keepdims=True), 1e-6)
        trust = np.maximum(clearness(depth[solid]), _LEAST_TRUST) * (2 if part else 1)
        self._surfaces.add(points, np.column_stack([np.exp(_OPTIMISM * odds), back]), trust)
        if len(points):
            peak = odds[:, TARGET].argmax()
            self._peaks.append((odds[peak, TARGET], points[peak, ::2], observation.pose))

    @property
    def points(self) -> Floats:
        return self._surfaces.points

    @property
    def odds(self) -> Floats:
        """(points, 3) log odds of the target, the companion and the room's mark. A glimpse is doubted."""
        return np.log(self._surfaces.means(math.exp(_OPTIMISM * _PRIOR), _PRIOR_WEIGHT)[:, :3]) / _OPTIMISM

    @property
    def foregrounds(self) -> Floats:
        """(points, 2): just in front of each, and so certainly in its room."""
        return self.points[:, ::2] + _OFF_THE_SURFACE * self._surfaces.means(0, 0)[:, 3:]

    def clearest_pose(self, point: Point) -> Pose:
        """Of the views so far, the one that best matched the target at about that point."""
        return max(self._peaks, key=lambda peak: peak[0] - 3 * math.dist(peak[1], point))[2]

    def _look(self, rgb: Rgb) -> list[Floats]:
        inquiry, reading = self._inquiry, self._inquiry.reading
        absent = np.full((PATCHES, PATCHES), -10.0)
        others = (reading.companion, reading.room_mark)
        return [
            inquiry.target_odds(rgb) if reading.seeks_a_thing else absent,
            *(inquiry.odds_of(thing, rgb) if thing else absent for thing in others),
        ]
