"""Where the scanner stood, and what it saw from there."""

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.geometry import Floats
from express_eqa.houses.lighting.rays import blocked, build_occluders
from express_eqa.houses.modelling.mesh import Mesh
from express_eqa.houses.plan.floor_plan import PlannedRoom
from express_eqa.world.navmesh.mesh import NavMesh

_SPACING = 1.5
_HEIGHT = 1.35
"""Above the navmesh."""
_CANDIDATES = 1500
_CLEARANCE = 0.15
_LIFT = 0.0004
"""Metres off the surface at which a line of sight starts: less than between a screen and its case."""


def place_tripods(navmesh: NavMesh, rng: np.random.Generator) -> Floats:
    """(n, 3) camera positions, spread over all the floor that can be walked to."""
    chosen = np.empty((0, 3))
    for _ in range(_CANDIDATES):
        point = navmesh.random_point(rng, navmesh.largest_island)
        if (np.linalg.norm(chosen - point, axis=1) > _SPACING).all() and navmesh.clearance(
            point
        ) > _CLEARANCE:
            chosen = np.vstack([chosen, point])
    chosen[:, 1] += _HEIGHT
    return chosen


def tripods_in(room: PlannedRoom, tripods: Floats) -> Floats:
    """Those inside the room, and one in each of its doorways."""
    low = room.rect.x0, room.floor_height, room.rect.z0
    high = room.rect.x1, room.floor_height + room.ceiling, room.rect.z1
    thresholds = [(*room.threshold(door), door.bottom) for door in room.openings_of("doorway")]
    doorways = [(x, room.floor_height + sill + _HEIGHT, z) for x, z, sill in thresholds]
    return np.vstack([tripods[((tripods > low) & (tripods < high)).all(axis=1)], doorways])


def seen_from(tripods: Floats, points: Floats, normals: Floats, solid: Mesh) -> NDArray[np.bool_]:
    """Whether some tripod has a clear view of the front of each surface point."""
    occluders = build_occluders(solid.vertices[solid.triangles].astype(np.float32))
    origins = (points + _LIFT * normals).astype(np.float32)
    seen = np.zeros(len(points), bool)
    for tripod in tripods.astype(np.float32):
        offsets = tripod - origins
        tried = np.flatnonzero(~seen & (np.einsum("nd,nd->n", offsets, normals) > 0))
        seen[tried] = ~blocked(occluders, origins[tried], offsets[tried, None])[:, 0]
    return seen
