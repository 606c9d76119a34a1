"""Finding the pose from which something is seen best."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from express_eqa.authoring.trajectories import home_island
from express_eqa.base.geometry import Box, Camera, Depth, Floats, Pose
from express_eqa.world.follower import TURN_ANGLE
from express_eqa.world.simulator import Simulator
from express_eqa.world.visibility import box_pixels

PROBE = Camera(width=128, height=128)
"""The benchmark's camera, with few enough pixels to try many views."""

_GRID_METRES = 0.2
_NEAREST_METRES, _FARTHEST_METRES = 0.7, 5.0
_MIN_IN_FRAME = 0.9
_MIN_FRAME_SHARE = 0.0025
_MIN_CONTEXT_SHARE = 0.01
_AMPLE_SIZE = 0.42
"""The side of a box's image, as a share of the frame's, beyond which nearer is no better."""
_AMPLE_IN_WIDE_VIEW = 0.15
_WIDE_VIEW_METRES = 3.0
_MIN_FRONTAL = math.cos(math.radians(60))
_RENDERS = 14
_APART_METRES = 0.45
_OVER_FLOOR_METRES = 0.3
"""A navmesh floats above its floor, by less than this."""


@dataclass(frozen=True)
class Target:
    """What a goal view has to show."""

    evidence: tuple[Box, ...]
    """Each whole, large and unhidden."""
    context: tuple[Box, ...] = ()
    """As much as possible of these: the furniture that the question names."""
    front: float | None = None
    """The yaw that the evidence faces, if it has to be seen from that side."""
    room: int | None = None
    min_clear: float = 0.8
    """The share of each evidence box's image that nothing may hide."""
    wide: bool = False
    """Stand back, because the answer is about the whole room."""


class Viewpoints:
    """Searches one scene. Geometry ranks every standing place, and the best few are rendered."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        rooms = simulator.annotations.rooms if simulator.annotations else ()
        self._outlines = {room.id: shapely.Polygon(room.outline) for room in rooms if len(room.outline) > 2}
        self._floors = {room.id: room.floor_height for room in rooms if room.id in self._outlines}
        self._island = home_island(simulator)
        self._places: dict[float, Floats] = {}

    def best(self, target: Target) -> Pose | None:
        """The clearest view of `target`, or None if no view is good enough."""
        low = np.min([box.min for box in target.evidence], axis=0)
        high = np.max([box.max for box in target.evidence], axis=0)
        centre = (low + high) / 2
        places = self._standing_places(float(low[1]), target.room)
        offsets = centre - places
        distances = np.hypot(offsets[:, 0], offsets[:, 2])
        near = (
            (distances > _NEAREST_METRES) & (distances < _FARTHEST_METRES) & (np.abs(offsets[:, 1] - 1) < 1.7)
        )
        places, offsets = places[near], offsets[near]
        # Starts face along an axis, so a walk can only end on a whole number of turns.
        yaws = np.round(np.arctan2(-offsets[:, 0], -offsets[:, 2]) / TURN_ANGLE) * TURN_ANGLE
        scores = _framing(target, centre, places, yaws)
        if target.room in self._outlines:
            inside = shapely.contains_xy(self._outlines[target.room], places[:, 0], places[:, 2])
            scores *= np.where(inside, 1.0, 0.4)
        tried = [(scores[i], Pose.facing(places[i], yaws[i])) for i in _spread_best(places, scores)]
        rated = [(score * self.clarity(target, pose) ** 2, pose) for score, pose in tried]
        score, pose = max(rated, key=lambda pair: pair[0], default=(0.0, None))
        return pose if score > 0 else None

    def clarity(self, target: Target, pose: Pose) -> float:
        """1 with nothing before the evidence or against the lens. 0 if the view is not good enough."""
        place, yaw = np.array([pose.position]), np.array([pose.yaw])
        if min(_image_of(box, place, yaw).in_frame[0] for box in target.evidence) < _MIN_IN_FRAME:
            return 0.0
        depth = self._simulator.render(pose, PROBE).depth
        shares = np.array(box_pixels(depth, pose, PROBE, target.evidence + target.context)) / depth.size
        count = len(target.evidence)
        if shares[:count].min() < _MIN_FRAME_SHARE or shares[count:].min(initial=1) < _MIN_CONTEXT_SHARE:
            return 0.0
        clear = min(_unhidden_share(box, pose, depth) for box in target.evidence)
        return clear * math.sqrt(np.mean(depth > _NEAREST_METRES)) if clear >= target.min_clear else 0.0

    def room_at(self, position: Sequence[float]) -> int | None:
        """Of the rooms that lie over one another there, the highest that is underfoot."""
        inside = (
            room
            for room, outline in self._outlines.items()
            if shapely.contains_xy(outline, position[0], position[2])
            and self._floors[room] < position[1] + _OVER_FLOOR_METRES
        )
        return max(inside, key=self._floors.__getitem__, default=None)

    def _standing_places(self, height: float, room: int | None) -> Floats:
        """(n, 3) navigable points on a grid: on the room's storey, or else on the floor below `height`."""
        # What hangs from a ceiling is nearer to the storey above than to its own.
        if room is not None and room in self._floors and len(set(self._floors.values())) > 1:
            level = self._floors[room]
        else:
            level = math.floor(height) - 0.4
        if level not in self._places:
            navmesh = self._simulator.navmesh
            (x0, _, z0), (x1, _, z1) = navmesh.bounds
            grid = itertools.product(np.arange(x0, x1, _GRID_METRES), np.arange(z0, z1, _GRID_METRES))
            snapped = (((x, z), navmesh.snap((x, level, z))) for x, z in grid)
            points = [
                point
                for (x, z), point in snapped
                if point
                and math.hypot(point[0] - x, point[2] - z) < 0.01
                and navmesh.island(point) == self._island
            ]
            self._places[level] = np.array(points).reshape(-1, 3)
        return self._places[level]


class _Image(NamedTuple):
    """A box's bounding rectangle in each of n views: (2, n) corners, with the frame's edges at -1 and 1."""

    low: Floats
    high: Floats

    @property
    def size(self) -> Floats:
        """The side of the part that is in the frame, as a share of the frame's."""
        side: Floats = np.sqrt((np.clip(self.high, -1, 1) - np.clip(self.low, -1, 1)).prod(axis=0)) / 2
        return side

    @property
    def in_frame(self) -> Floats:
        share: Floats = 4 * self.size**2 / np.maximum((self.high - self.low).prod(axis=0), 1e-9)
        return share

    @property
    def middle(self) -> Floats:
        return (self.low + self.high) / 2


def _framing(target: Target, centre: Floats, places: Floats, yaws: Floats) -> Floats:
    """How well each view would frame the target if nothing were in the way. 0 rules a view out."""
    images = [_image_of(box, places, yaws) for box in target.evidence]
    whole = np.min([image.in_frame for image in images], axis=0)
    size = np.min([image.size for image in images], axis=0)
    off_centre = np.max([np.hypot(*image.middle) for image in images], axis=0).clip(max=1.5)
    scores: Floats = np.minimum(size, _AMPLE_IN_WIDE_VIEW if target.wide else _AMPLE_SIZE)
    scores *= np.where(whole >= _MIN_IN_FRAME, whole**6, 0.0) * (1 - 0.3 * off_centre**2)
    # Things that line up one behind another are hard to count.
    separations = (
        np.abs(first.middle - second.middle)[0] / (first.high - first.low)[0]
        for first, second in itertools.combinations(images, 2)
    )
    scores *= 0.5 + 0.5 * functools.reduce(np.minimum, separations, np.ones(len(places)))
    for box in target.context:
        scores *= np.sqrt(0.01 + _image_of(box, places, yaws).in_frame)
    away = (places - centre)[:, [0, 2]]
    metres = np.linalg.norm(away, axis=1)
    if target.wide:
        scores *= np.sqrt(np.minimum(metres, _WIDE_VIEW_METRES))
    if target.front is not None:
        frontal = away @ (-math.sin(target.front), -math.cos(target.front)) / metres
        scores *= np.where(frontal > _MIN_FRONTAL, frontal, 0.0)
    return scores


def _image_of(box: Box, places: Floats, yaws: Floats) -> _Image:
    corners = np.array(list(itertools.product(*zip(box.min, box.max, strict=True))))
    x, y, z = np.moveaxis(corners - (places + np.array([0.0, PROBE.mount_height, 0.0]))[:, None], 2, 0)
    cos, sin = np.cos(yaws)[:, None], np.sin(yaws)[:, None]
    depth = np.maximum(-x * sin - z * cos, 0.05)
    image = np.stack([x * cos - z * sin, y]) / depth / math.tan(math.radians(PROBE.hfov_degrees) / 2)
    return _Image(image.min(axis=2), image.max(axis=2))


def _spread_best(places: Floats, scores: Floats) -> list[int]:
    """The best views that stand well apart, since neighbours are hidden by the same things."""
    chosen: list[int] = []
    open_places: NDArray[np.bool_] = scores > 0
    while open_places.any() and len(chosen) < _RENDERS:
        chosen.append(int(np.argmax(np.where(open_places, scores, 0))))
        open_places &= np.linalg.norm(places - places[chosen[-1]], axis=1) > _APART_METRES
    return chosen


def _unhidden_share(box: Box, pose: Pose, depth: Depth) -> float:
    """Of the rays that would meet `box`, the share that nothing stops on the way."""
    _, eye = PROBE.placement(pose)
    rays = PROBE.unproject(pose, np.ones_like(depth)) - eye
    slabs = (np.array([box.min, box.max]) - eye)[:, None, None] / np.where(rays == 0, 1e-12, rays)
    entry, leave = slabs.min(axis=0).max(axis=-1), slabs.max(axis=0).min(axis=-1)
    meets = (entry <= leave) & (entry > 0)
    stopped = (depth > 0) & (depth < entry - 0.03)
    return float(1 - stopped[meets].mean()) if meets.any() else 0.0
