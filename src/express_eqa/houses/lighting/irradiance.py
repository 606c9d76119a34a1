"""How much light reaches points in a room: from all around, the ceiling, the windows and the lamps."""

import itertools
from collections.abc import Sequence

import numpy as np

from express_eqa.base.geometry import Floats, Vec3
from express_eqa.houses.lighting.rays import Occluders, blocked
from express_eqa.houses.plan.floor_plan import Opening, PlannedRoom

_AMBIENT_RAYS = 24
_AMBIENT_REACH = 0.7
"""Metres. Anything farther away does not darken a point."""
_UNSHADOWED = 0.3
"""The light that gets everywhere, by bouncing."""
_AMBIENT = 0.5
_OVERHEAD = 0.36
_FLOOR_BOUNCE = np.array([0.07, 0.05, 0.02])
_DAYLIGHT = np.array([0.93, 0.98, 1.06]) * 0.9
_LAMPLIGHT = np.array([1.0, 0.8, 0.45]) * 0.16
_KNEE, _BRIGHTEST = 0.78, 1.06
"""Light above the knee is compressed, as a camera does."""


def irradiance(
    points: Floats, normals: Floats, room: PlannedRoom, lamps: Sequence[Vec3], occluders: Occluders
) -> Floats:
    """(n, 3) factors, about 1 in full light, by which to multiply the colours of surface `points` (n, 3)."""
    white = _UNSHADOWED + _AMBIENT * _openness(points, normals, occluders)
    white += _OVERHEAD * _overhead(points, normals, room, occluders)
    light = white[:, None] + normals[:, 1:2].clip(max=0) ** 2 * _FLOOR_BOUNCE
    for window in room.openings_of("window"):
        light += _daylight(points, normals, room, window, occluders)[:, None] * _DAYLIGHT
    for lamp in lamps:
        light += _lamplight(points, normals, lamp)[:, None] * _LAMPLIGHT
    # Compressing the brightest channel keeps the warm tint beside a lamp.
    peak = light.max(axis=1, keepdims=True)
    compressed = _KNEE + (_BRIGHTEST - _KNEE) * np.tanh((peak - _KNEE) / (_BRIGHTEST - _KNEE))
    exposed: Floats = light * np.where(peak > _KNEE, compressed / peak, 1.0)
    return exposed


def _clear(points: Floats, offsets: Floats, occluders: Occluders) -> Floats:
    clear: Floats = 1.0 - blocked(occluders, points.astype(np.float32), offsets.astype(np.float32))
    return clear


def _openness(points: Floats, normals: Floats, occluders: Occluders) -> Floats:
    """The unblocked share of a cosine-weighted spiral of short rays."""
    steps = np.arange(_AMBIENT_RAYS) + 0.5
    radius, angle = np.sqrt(steps / _AMBIENT_RAYS), steps * np.pi * (3 - 5**0.5)
    spiral = np.stack([radius * np.cos(angle), radius * np.sin(angle), np.sqrt(1 - radius**2)], axis=1)
    # Mixed lengths make the shade fade with distance.
    spiral *= _AMBIENT_REACH * (0.4 + steps * 0.382 % 1)[:, None]
    tangents = np.cross(normals, (0.36, 0.8, 0.48))
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-9
    frames = np.stack([tangents, np.cross(normals, tangents), normals], axis=1)
    share: Floats = _clear(points, spiral @ frames, occluders).mean(axis=1)
    return share


def _towards(points: Floats, normals: Floats, sources: Floats, occluders: Occluders) -> tuple[Floats, Floats]:
    """For each point and source (n, k): the cosine of incidence, 0 in shadow; and the distance."""
    offsets = sources - points[:, None]
    distances = np.sqrt(np.einsum("nkd,nkd->nk", offsets, offsets)) + 1e-6
    cosines = np.einsum("nkd,nd->nk", offsets, normals).clip(min=0) / distances
    # A ray of no length costs almost nothing.
    return cosines * _clear(points, offsets * (cosines > 0)[..., None], occluders), distances


def _overhead(points: Floats, normals: Floats, room: PlannedRoom, occluders: Occluders) -> Floats:
    spread = np.array([(-0.3, -0.15), (0.15, -0.3), (0.3, 0.15), (-0.15, 0.3), (0.05, 0.1), (-0.1, -0.05)])
    x, z = (room.rect.centre + spread * (room.rect.width, room.rect.depth)).T
    cosines, _ = _towards(
        points, normals, np.stack([x, np.full_like(x, room.ceiling - 0.2), z], axis=1), occluders
    )
    light: Floats = cosines.mean(axis=1)
    return light


def _daylight(
    points: Floats, normals: Floats, room: PlannedRoom, window: Opening, occluders: Occluders
) -> Floats:
    sources = []
    for across, up in itertools.product((-0.22, 0.22), (0.25, 0.75)):
        # In front of any curtains, which spread the light rather than stop it.
        x, z = room.rect.point(window.side, window.middle + across * window.width, 0.25)
        sources.append((x, window.bottom + up * (window.top - window.bottom), z))
    cosines, distances = _towards(points, normals, np.array(sources), occluders)
    light: Floats = (cosines / (distances**2 + 2.5)).mean(axis=1) * window.width
    return light


def _lamplight(points: Floats, normals: Floats, lamp: Vec3) -> Floats:
    offsets = lamp - points
    distances = np.linalg.norm(offsets, axis=1) + 1e-6
    cosines = np.einsum("nd,nd->n", offsets, normals).clip(min=0) / distances
    light: Floats = cosines / (distances**2 + 0.2)
    return light
