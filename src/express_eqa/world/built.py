"""Built navmeshes, kept under the hash of the mesh and the rules that they were built from.

A damaged or unwritable cache only costs the time to build.
"""

import contextlib
import hashlib
import io
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from express_eqa.base.errors import EqaError
from express_eqa.base.files import cache_folder, write_atomically
from express_eqa.world.home.build import SPOT, Home, build_home
from express_eqa.world.navmesh.build import build_navmesh
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.navmesh.rules import Rules

_HABITAT_VERSION, _HOME_VERSION = 2, 2
"""Raise a builder's version whenever its output changes, so that older results are not reused."""


def cached_navmesh(vertices: ArrayLike, triangles: ArrayLike) -> NavMesh:
    """`build_navmesh`, once for each mesh."""
    path = _path(vertices, triangles, str(_HABITAT_VERSION))
    with contextlib.suppress(EqaError):
        return NavMesh.load(path)
    navmesh = build_navmesh(vertices, triangles)
    with contextlib.suppress(EqaError):
        navmesh.save(path)
    return navmesh


def cached_home(vertices: ArrayLike, triangles: ArrayLike, rules: Rules) -> Home:
    """`build_home`, once for each mesh and agent."""
    path = _path(vertices, triangles, f"home {_HOME_VERSION} {rules}")
    with contextlib.suppress(EqaError, OSError, ValueError, TypeError, EOFError):
        return Home(NavMesh.load(path), np.load(path.with_suffix(".npy")).astype(SPOT))
    home, spots = build_home(vertices, triangles, rules), io.BytesIO()
    np.save(spots, home.spots)
    with contextlib.suppress(EqaError):
        write_atomically(path.with_suffix(".npy"), spots.getvalue())
        home.navmesh.save(path)
    return home


def _path(vertices: ArrayLike, triangles: ArrayLike, builder: str) -> Path:
    points, faces = np.ascontiguousarray(vertices, "<f8"), np.ascontiguousarray(triangles, "<i8")
    digest = hashlib.sha256(f"{builder} {points.shape} {faces.shape}".encode())
    digest.update(points.ravel().data)
    digest.update(faces.ravel().data)
    return cache_folder() / "navmeshes" / f"{digest.hexdigest()}.navmesh"
