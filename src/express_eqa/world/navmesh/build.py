"""A navmesh by Habitat's rules, and the stages that every build shares."""

import numpy as np
from numpy.typing import ArrayLike

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Floats
from express_eqa.world.navmesh.ground import Ground, find_ground
from express_eqa.world.navmesh.heightfield import Heightfield, columns_touched, rasterise, to_cells
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.navmesh.outlines import outline_terraces
from express_eqa.world.navmesh.packing import pack
from express_eqa.world.navmesh.polygons import convex_polygons
from express_eqa.world.navmesh.rules import HABITAT, Rules
from express_eqa.world.navmesh.surface import Indices

_MAX_SIDE = 500.0
_MAX_FOOTPRINT = 22_500.0
_MAX_VOLUME = 500_000.0
_MAX_DISTANCE = 5_000.0
"""From the origin, in metres. Farther out, the file's single precision is coarser than half a millimetre."""
_MAX_COLUMNS_TOUCHED = 5e8


def build_navmesh(vertices: ArrayLike, triangles: ArrayLike) -> NavMesh:
    """Where Habitat's default agent can walk. The same mesh always gives the same file.

    `vertices` (n, 3) are in metres with Y up, and `triangles` (m, 3) run counter-clockwise seen from the
    front. Like Habitat's, the surface floats up to 0.2 m above the floor.
    """
    points, faces, bounds = checked_mesh(vertices, triangles)
    ground = find_ground(heightfield_of(points, faces, bounds[0], HABITAT))
    require_ground(ground, bounds, HABITAT)
    return navmesh_over(ground, bounds[0], bounds, HABITAT)


def checked_mesh(vertices: ArrayLike, triangles: ArrayLike) -> tuple[Floats, Indices, Floats]:
    """The vertices in use, the triangles and the (2, 3) bounds of a mesh that is within the limits."""
    points, faces = _used_part(np.asarray(vertices, np.float64), np.ascontiguousarray(triangles, np.int64))
    bounds = np.stack([points.min(axis=0), points.max(axis=0)])
    _check_extent(bounds)
    return points, faces, bounds


def heightfield_of(points: Floats, faces: Indices, origin: Floats, rules: Rules) -> Heightfield:
    cells = to_cells(points, origin, rules)
    if columns_touched(cells, faces) > _MAX_COLUMNS_TOUCHED:
        raise _refusal("its triangles cover the same ground too many times over. Is the mesh corrupt?")
    return rasterise(cells, faces, rules)


def require_ground(ground: Ground, bounds: Floats, rules: Rules) -> None:
    if not len(ground.levels):
        raise _refusal(
            f"it has no square metre of floor with room for an agent {rules.agent_height:g} m high and "
            f"{2 * rules.agent_radius:g} m wide. It measures {_size(bounds)}: check its up axis and units "
            "(--up, --units), and that its floor was captured."
        )


def navmesh_over(ground: Ground, origin: Floats, bounds: Floats, rules: Rules) -> NavMesh:
    polygons = [polygon for terrace in outline_terraces(ground) for polygon in convex_polygons(terrace)]
    return NavMesh(pack(polygons, origin, bounds, rules))


def _used_part(points: Floats, faces: Indices) -> tuple[Floats, Indices]:
    """The mesh without vertices that no triangle uses, since those should not count in its bounds."""
    if not faces.size:
        raise _refusal("it has no triangles.")
    if points.shape[1:] != (3,) or faces.shape[1:] != (3,):
        raise ValueError(f"vertices and triangles must have 3 columns, not {points.shape} and {faces.shape}")
    if faces.min() < 0 or faces.max() >= len(points):
        raise _refusal(f"a triangle names a vertex that is not among its {len(points):,}.")
    used = np.bincount(faces.ravel(), minlength=len(points)) > 0
    if not used.all():
        points, faces = points[used], (np.cumsum(used) - 1)[faces]
    return np.ascontiguousarray(points), faces


def _check_extent(bounds: Floats) -> None:
    if not np.isfinite(bounds).all():
        raise _refusal("a vertex is not a finite number.")
    x, y, z = (high - low for low, high in zip(*bounds.tolist(), strict=True))
    if max(x, y, z) > _MAX_SIDE or x * z > _MAX_FOOTPRINT or x * y * z > _MAX_VOLUME:
        raise _refusal(
            f"it measures {_size(bounds)}, and the limits are {_MAX_SIDE:.0f} m a side, "
            f"{_MAX_FOOTPRINT:,.0f} square metres and {_MAX_VOLUME:,.0f} cubic metres. Check its units, and "
            "crop any sky or terrain, or leave it out by name (the setting scene.leave_out)."
        )
    if np.abs(bounds).max() > _MAX_DISTANCE:
        raise _refusal(f"it reaches more than {_MAX_DISTANCE:,.0f} m from the origin. Move it nearer.")


def _size(bounds: Floats) -> str:
    x, y, z = (high - low for low, high in zip(*bounds.tolist(), strict=True))
    return f"{x:.4g} by {z:.4g} m and is {y:.4g} m high"


def _refusal(reason: str) -> EqaError:
    return EqaError(f"Cannot build a navmesh for the scene: {reason}")
