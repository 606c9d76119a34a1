"""How well each standing place would show a group of things."""

import math
from dataclasses import dataclass

import numpy as np

from express_eqa.agents.scout.views import widening
from express_eqa.base.geometry import Camera, Floats
from express_eqa.mapping.grid import Point
from express_eqa.mapping.rays import spread_in_sight
from express_eqa.mapping.sight_map import SightMap

_SAMPLES = 20
_FRAME_SHARE = 0.85
"""A thing is seen whole when it lies within this share of the frame."""
_NEAREST_VIEW = 1.1
_PER_METRE, _PER_METRE_TOO_NEAR, _FROM_THE_SIDE, _THROUGH_A_DOOR = 1.8, 4.0, 3.0, 2.0
"""What each fault of a view costs. Missing the main thing altogether costs 12."""
_OPEN_SPACE_CELLS = 25


@dataclass(frozen=True, eq=False)
class Composition:
    parts: list[tuple[Floats, float]]
    """Each thing's (n, 3) points, and how much it matters. The main one comes first, and matters 1."""
    front: Point
    """Open space just before the main one."""
    margin: float
    """How far to each side the surroundings matter."""
    distance: float = 1.0
    """Times the usual viewing distance."""


def rate_views(
    composition: Composition,
    places: Floats,
    floor: float,
    sight: SightMap,
    camera: Camera,
    near_enough: float,
) -> tuple[Floats, Floats]:
    """For each of the (n, 2) places, the cost of its best view's faults, and that view's yaw."""
    points = np.concatenate(
        [part[np.linspace(0, len(part) - 1, _SAMPLES).astype(int)] for part, _ in composition.parts]
    )
    weights = np.array([weight for _, weight in composition.parts])
    eye = floor + camera.mount_height
    clear = sight.lines_are_clear(np.insert(places, 1, eye, axis=1), points)

    low, high = np.quantile(points[:_SAMPLES, ::2], (0.05, 0.95), axis=0)
    offsets = (low + high) / 2 - places
    distances = np.maximum(np.linalg.norm(offsets, axis=1), 1e-6)
    towards = np.arctan2(-offsets[:, 0], -offsets[:, 1])
    relative = points[None, :, ::2] - places[:, None]
    ranges = np.linalg.norm(relative, axis=2)
    bearings = np.arctan2(-relative[..., 0], -relative[..., 1]) - towards[:, None]
    rise = points[:, 1] - eye

    turns = np.radians([0, -10, 10, -20, 20, -30, 30])[:, None, None]
    ahead, aside = ranges * np.cos(bearings - turns), ranges * np.sin(bearings - turns)
    tilt = math.radians(camera.tilt_degrees)
    ahead, rise = (
        ahead * math.cos(tilt) + rise * math.sin(tilt),
        rise * math.cos(tilt) - ahead * math.sin(tilt),
    )
    limit = ahead * _FRAME_SHARE / camera.focal_length / 2
    across = np.clip((limit * camera.width - np.abs(aside)) / composition.margin, 0, 1)
    shown = across * (np.abs(rise) < limit * camera.height) * clear
    missed = 1 - shown.reshape(len(turns), len(places), -1, _SAMPLES).mean(axis=3)
    # A thing's edges are uncertain, so losing a little of it costs little.
    faults = (3 * missed + 9 * missed**2) @ weights + 2 * np.abs(turns[..., 0])

    same_room = sight.in_room_of(composition.front, places)
    cost = (
        faults.min(axis=0)
        + _PER_METRE
        / min(composition.distance, 1)
        * np.maximum(distances - near_enough * composition.distance / widening(camera), 0)
        + _PER_METRE_TOO_NEAR * np.maximum(_NEAREST_VIEW - distances, 0)
        + _FROM_THE_SIDE * (offsets / distances[:, None]) @ _open_side(composition.front, sight)
        + _THROUGH_A_DOOR * ~same_room
    )
    return cost, towards + turns.ravel()[faults.argmin(axis=0)]


def _open_side(front: Point, sight: SightMap) -> Floats:
    """Towards the open space round a point: long beside a wall, and short in the middle of a room."""
    walls, cell = sight.partitions | sight.presumed_walls, sight.grid.cell(front)
    room = spread_in_sight(np.ones((1, 1)), walls, np.array([cell]), _OPEN_SPACE_CELLS)[..., 0]
    cells = np.argwhere(room)
    towards = (cells - cell)[:, ::-1] / np.maximum(np.linalg.norm(cells - cell, axis=1), 1)[:, None]
    return np.asarray(towards.sum(axis=0) / max(len(cells), 1))
