"""From a file's parts to a level home in metres, with its doors open."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from express_eqa.world.home.doors import open_doors
from express_eqa.world.home.names import matches
from express_eqa.world.home.strays import without_strays
from express_eqa.world.home.upright import Cloud, choose_up, levelling
from express_eqa.world.meshes.orientation import METRES, ROTATIONS, Reading, guess_units
from express_eqa.world.meshes.parts import Part, area_vectors, join_parts, part_bounds
from express_eqa.world.settings import SceneSettings

_SOLID_SHARE = 0.45
"""Of its bounding box. Walls and furniture fill less, so a mesh that seems to fill more is a hollow shell."""


def prepare(parts: Sequence[Part], path: Path, settings: SceneSettings) -> tuple[list[Part], Reading]:
    """A fault is a ValueError."""
    warnings = [
        f"No part of {path.name} is named like {pattern!r}, so nothing is left out for it."
        for pattern in settings.leave_out
        if not any(matches(part, pattern) for part in parts)
    ]
    parts = [part for part in parts if not any(matches(part, pattern) for pattern in settings.leave_out)]
    if not parts:
        raise ValueError(f"nothing is left of it without {', '.join(settings.leave_out)}")
    parts = without_strays(parts)

    cloud = Cloud.of(without_strays(parts, margin=0.1))
    up, rival = (settings.up, None) if settings.up else choose_up(cloud, path.suffix.lower())
    if rival:
        warnings.append(f"Taking {up} as the up axis of {path.name}. If that is wrong, give --up {rival}.")
    rotation, tilt = levelling(cloud, up) if settings.level else (np.array(ROTATIONS[up], np.float64), 0.0)
    units, doubt = (
        (settings.units, None) if settings.units else guess_units(cloud.turned(rotation).survey(), "y", path)
    )
    matrix = np.eye(4)
    matrix[:3, :3] = rotation * METRES[units]
    parts = [part.transformed(matrix) for part in parts]

    parts, doors = open_doors(parts) if settings.doors == "open" else (parts, 0)
    if _is_inside_out(parts):
        parts = [replace(part, material=replace(part.material, double_sided=True)) for part in parts]
    return parts, Reading(up, units, tilt, doors, (*warnings, *filter(None, [doubt])))


def _is_inside_out(parts: Sequence[Part]) -> bool:
    """Whether its walls face outward, so that from within there would be nothing to see."""
    if all(part.material.double_sided for part in parts):
        return False
    (vertices, triangles), bounds = join_parts(parts), part_bounds(parts)
    corners = vertices[triangles]
    volume = (area_vectors(corners) * (corners[:, 0] - bounds.mean(axis=0))).sum() / 3
    return bool(volume > _SOLID_SHARE * np.ptp(bounds, axis=0).prod() > 0)
