"""A remembered observation."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import ndimage

from express_eqa.base.contract import Observation
from express_eqa.base.geometry import Camera, Depth, Floats
from express_eqa.models.protocols import Window
from express_eqa.perception.colours import COMMON, colour_weights, pixel_colours
from express_eqa.perception.windows import PATCHES, EmbeddedView

_SAMPLES = 64
"""Along the frame's shorter side."""
_LEVEL_SIDE = 384
_SMALL = 0.35
_WALL_TOP, _FLUSH = 2.15, 0.02


@dataclass(frozen=True, eq=False)
class View:
    observation: Observation
    embedded: EmbeddedView
    enlarged: list[Window] = field(default_factory=list)
    """The parts of it that have been searched on their own."""

    @cached_property
    def stride(self) -> int:
        return max(min(self.observation.depth.shape) // _SAMPLES, 1)

    @cached_property
    def depth(self) -> Depth:
        """Of every `stride`-th pixel, as are `points` and `level`."""
        return self.observation.depth[:: self.stride, :: self.stride]

    @cached_property
    def points(self) -> Floats:
        return self.observation.camera.unproject(self.observation.pose, self.observation.depth, self.stride)

    @cached_property
    def level(self) -> np.typing.NDArray[np.bool_]:
        """Whether each point lies on a horizontal surface."""
        steps = np.abs(np.diff(self.points, axis=0, prepend=self.points[:1]))
        return np.asarray((steps[..., 1] < 0.25 * np.hypot(steps[..., 0], steps[..., 2])) & (self.depth > 0))

    @cached_property
    def colours(self) -> np.typing.NDArray[np.intp]:
        return pixel_colours(self.observation.rgb[:: self.stride, :: self.stride])

    @cached_property
    def bare_wall(self) -> np.typing.NDArray[np.bool_]:
        """Whether each point is straight below the top of a wall, and of its colour."""
        off_top = np.abs(self.points[..., 1] - self.observation.pose.position[1] - _WALL_TOP)
        top = off_top.argmin(axis=0), np.arange(off_top.shape[1])
        plumb = np.linalg.norm((self.points - self.points[top])[..., ::2], axis=2) < _FLUSH
        return np.asarray(plumb & (self.colours == self.colours[top]) & (off_top[top] < 0.15))

    @cached_property
    def patch_points(self) -> Floats:
        """(PATCHES, PATCHES, 3): the point at the middle of each patch."""
        rows, columns = (((np.arange(PATCHES) + 0.5) * n / PATCHES).astype(int) for n in self.depth.shape)
        return np.asarray(self.points[np.ix_(rows, columns)])

    def shows(self, points: Floats) -> tuple[Floats, Floats]:
        """Of the (n, 3) points that are in plain sight: (column, row) as shares of the frame, and depth."""
        camera = self.observation.camera
        column, row, depth = camera.project(self.observation.pose, points).T
        framed = (depth > 0) & (column >= 0) & (column < camera.width) & (row >= 0) & (row < camera.height)
        column, row, depth = column[framed], row[framed], depth[framed]
        unhidden = self.observation.depth[row.astype(int), column.astype(int)] > depth - 0.3
        return np.column_stack([column / camera.width, row / camera.height])[unhidden], depth[unhidden]

    def quality_for(self, points: Floats) -> float:
        """From 0 to 1: how whole, near and central those points are in it."""
        at, depth = self.shows(points)
        if not len(at):
            return 0.0
        nearness = np.interp(
            np.median(depth) * widening(self.observation.camera), (0.4, 1.2, 2.5, 8), (0.3, 1, 0.9, 0.05)
        )
        edge = np.abs(at.mean(axis=0) - 0.5).max()
        return float(len(at) / len(points) * nearness * np.interp(edge, (0.3, 0.5), (1, 0.4)))

    def window_on(self, points: Floats, smallest: float) -> Window | None:
        """The part of the frame that holds those points with a margin. None if it does not show them."""
        at, _ = self.shows(points)
        if not len(at):
            return None
        low, high = np.quantile(at, (0.05, 0.95), axis=0)
        side = min(max(1.5 * (high - low).max(), smallest), 1)
        left, top = np.clip((low + high - side) / 2, 0, 1 - side)
        return left, top, left + side, top + side

    def spots_of(self, colour: str) -> list[Floats]:
        """The (n, 3) points of each small, separate patch of that colour, at the height of table tops."""
        observation, weights = self.observation, colour_weights(colour)
        if weights is None or colour in COMMON:
            return []
        labels, _ = ndimage.label((weights == 1)[pixel_colours(observation.rgb[::2, ::2])])
        points = observation.camera.unproject(observation.pose, observation.depth, 2)
        sizes, boxes = np.bincount(labels.ravel()), ndimage.find_objects(labels)
        spots = []
        for label in np.flatnonzero(sizes[1:] >= 6) + 1:
            own = points[boxes[label - 1]][labels[boxes[label - 1]] == label]
            low, high = np.quantile(own, (0.1, 0.9), axis=0)
            if 0.03 < (high - low).max() < _SMALL and 0.2 < low[1] - observation.pose.position[1] < 1.6:
                spots.append(own)
        return spots


def widening(camera: Camera) -> float:
    """How much further away things seem than they do with a 90 degree camera, within reason."""
    return math.sqrt(math.tan(math.radians(camera.hfov_degrees) / 2))


def without_holes(depth: Depth) -> Depth:
    """Each gap takes the further of the depths above and below it.

    Scans lack their windows and mirrors, which would be taken for the way to somewhere still unseen.
    """
    if depth.all():
        return depth
    rows = np.arange(len(depth))[:, None]
    above = np.maximum.accumulate(np.where(depth > 0, rows, 0))
    below = np.minimum.accumulate(np.where(depth > 0, rows, len(depth) - 1)[::-1])[::-1]
    return np.maximum(*(np.take_along_axis(depth, nearest, 0) for nearest in (above, below)))


def levelled(depth: Depth, camera: Camera) -> tuple[Depth, Camera]:
    """The same depth as a level camera would have it, with 0 where the tilted one does not see."""
    if not camera.tilt_degrees:
        return depth, camera
    level = camera.model_copy(update={"tilt_degrees": 0.0, "width": _LEVEL_SIDE, "height": _LEVEL_SIDE})
    right = (np.arange(_LEVEL_SIDE) + 0.5 - _LEVEL_SIDE / 2) / level.focal_length
    up = -right[:, None]
    tilt = math.radians(camera.tilt_degrees)
    ahead = np.maximum(math.cos(tilt) + up * math.sin(tilt), 1e-3)
    columns = np.floor(camera.width / 2 + camera.focal_length * right / ahead).astype(int)
    rows = np.floor(
        camera.height / 2 - camera.focal_length * (up * math.cos(tilt) - math.sin(tilt)) / ahead
    ).astype(int)
    framed = (columns >= 0) & (columns < camera.width) & (rows >= 0) & (rows < camera.height)
    return (depth[rows * framed, columns * framed] * framed / ahead).astype(np.float32), level
