"""Turning a furnished room into meshes that carry their own light."""

from dataclasses import dataclass

import numpy as np

from express_eqa.base.geometry import Floats
from express_eqa.houses.design import FurnishedRoom
from express_eqa.houses.furniture.piece import Part
from express_eqa.houses.lighting.irradiance import irradiance
from express_eqa.houses.lighting.rays import build_occluders
from express_eqa.houses.lighting.subdivision import subdivide
from express_eqa.houses.modelling.mesh import Mesh, join, unit
from express_eqa.houses.shell import build_shell

_SHELL_LIFT, _FURNITURE_LIFT = 0.05, 0.025
"""Metres off the surface at which light is measured. Flat things, like pictures, thus cast no shade."""
_LONGEST_MAT_EDGE, _LONGEST_EDGE = 0.18, 0.36
_PROBE_SPACING = 0.03


@dataclass(frozen=True, eq=False)
class LitMesh:
    mesh: Mesh
    colours: Floats
    """(n, 3) from 0 to 1, as displayed. They multiply the texture."""
    texture: str | None


def bake_room(room: FurnishedRoom) -> list[LitMesh]:
    """The room's meshes, at the height of its storey."""
    shell = build_shell(room)
    furniture = [
        Part(placed.mesh(_refined(part.mesh, placed.is_mat)), part.material)
        for placed in room.contents
        for part in placed.piece.parts
    ]
    parts = shell + furniture
    whole = join(part.mesh for part in parts)
    counts = [len(part.mesh.vertices) for part in parts]
    lifts = np.repeat([_SHELL_LIFT] * len(shell) + [_FURNITURE_LIFT] * len(furniture), counts)
    lights = np.split(_light(room, whole, lifts), np.cumsum(counts)[:-1])
    return [_painted(part, light, room.plan.floor_height) for part, light in zip(parts, lights, strict=True)]


def _refined(mesh: Mesh, is_mat: bool) -> Mesh:
    rows, triangles = subdivide(
        np.hstack([mesh.vertices, mesh.normals, mesh.uvs]),
        mesh.triangles,
        _LONGEST_MAT_EDGE if is_mat else _LONGEST_EDGE,
    )
    return Mesh(rows[:, :3], unit(rows[:, 3:6]), rows[:, 6:], triangles)


def _light(room: FurnishedRoom, mesh: Mesh, lifts: Floats) -> Floats:
    occluders = build_occluders(mesh.vertices[mesh.triangles].astype(np.float32))
    inside = room.plan.rect.grown(-0.03)
    points = mesh.vertices + mesh.normals * lifts[:, None]
    points = points.clip((inside.x0, 0.03, inside.z0), (inside.x1, room.plan.ceiling - 0.03, inside.z1))
    # Vertices that are close and face alike share one measurement.
    cells = np.hstack([(points - points.min(axis=0)) / _PROBE_SPACING, mesh.normals * 2 + 2.5]).astype(
        np.int64
    )
    keys = np.ravel_multi_index(tuple(cells.T), cells.max(axis=0) + 1)
    _, probes, shared = np.unique(keys, return_index=True, return_inverse=True)
    lamps = [placed.position(bulb) for placed in room.contents for bulb in placed.piece.lights]
    light = irradiance(points[probes], mesh.normals[probes], room.plan, lamps, occluders)
    return _smoothed(light[shared], mesh)


def _smoothed(light: Floats, mesh: Mesh) -> Floats:
    """Each vertex's light, mixed with that of the triangles round it."""
    corners = mesh.triangles.ravel()
    means = np.repeat(light[mesh.triangles].mean(axis=1), 3, axis=0)
    sums = np.stack([np.bincount(corners, channel, len(light)) for channel in means.T], axis=1)
    smoothed: Floats = (sums + light) / (np.bincount(corners, minlength=len(light))[:, None] + 1)
    return smoothed


def _painted(part: Part, light: Floats, floor_height: float) -> LitMesh:
    material = part.material
    colours = np.array(material.colour) / 255 * (np.ones_like(light) if material.emissive else light)
    # White cannot get brighter, but keeps the light's tint.
    colours /= np.maximum(colours.max(axis=1, keepdims=True), 1.0)
    return LitMesh(part.mesh.moved(y=floor_height) if floor_height else part.mesh, colours, material.texture)
