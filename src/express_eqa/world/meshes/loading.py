"""From a scene's files to parts in the world's frame."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from express_eqa.base.errors import unknown_name
from express_eqa.world.home.preparing import prepare
from express_eqa.world.locate import SceneFiles
from express_eqa.world.meshes.gltf import read_gltf
from express_eqa.world.meshes.lighting import looks_scanned, shaded
from express_eqa.world.meshes.limits import MAX_EXTENT_METRES, MAX_TRIANGLES, reading, refuse_above
from express_eqa.world.meshes.orientation import METRES, ROTATIONS, Reading, Survey, guess_units, guess_up
from express_eqa.world.meshes.parts import Material, Part, area_vectors, part_bounds
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.settings import SceneSettings

_log = logging.getLogger(__name__)
_LEAST_HEADROOM = 1.8
_GAMMA = 1 / 2.2


@dataclass(frozen=True, eq=False)
class LoadedScene:
    drawn: Sequence[Part]
    """One-sided, with any light in their colours."""
    solid: Sequence[Part]
    """What an agent walks on and bumps into, glass included."""
    reading: Reading
    is_home: bool
    """False when it is walked by Habitat's rules."""


def load_scene(files: SceneFiles, settings: SceneSettings | None = None) -> LoadedScene:
    """A scene made for Habitat is shown as Habitat shows it, and any other as a model viewer would."""
    settings = settings or SceneSettings()
    up, units = _option("up axis", settings.up, ROTATIONS), _option("unit", settings.units, METRES)
    is_home = settings.rules == "home" and not files.is_habitat
    with reading(files.mesh), np.errstate(all="ignore"):
        parts = read_parts(files.mesh)
        if is_home:
            parts, found = prepare(parts, files.mesh, settings.model_copy(update={"up": up, "units": units}))
        else:
            found = _frame(files, parts, up, units)
            parts = in_world(parts, found.up, found.units)
        extent = np.ptp(part_bounds(parts), axis=0).max()
        if extent > MAX_EXTENT_METRES:
            raise ValueError(
                f"it is {extent:,.0f} m across, and the limit is {MAX_EXTENT_METRES} m. "
                f"If its unit is not {found.units}, give --units ({', '.join(METRES)}). "
                "If it has a sky or terrain, leave that out by name (the setting scene.leave_out)"
            )
        if not files.is_habitat:
            _log.info("Reading %s with --up %s --units %s.", files.mesh.name, found.up, found.units)
        for warning in found.warnings:
            _log.warning("%s", warning)
        if files.is_habitat and _is_gltf(files.mesh) and not all(map(_is_bare, parts)):
            drawn = [replace(part, material=_opaque(part.material)) for part in parts]
            return LoadedScene(drawn, parts, found, is_home)
        solid = parts if is_home else parts + _reversed_floors(parts)
        return LoadedScene(_as_viewed(parts) or parts, solid, found, is_home)


def read_parts(path: Path) -> list[Part]:
    """In the file's own axes and unit. A fault is a ValueError."""
    if _is_gltf(path):
        parts = read_gltf(path)
    else:
        from express_eqa.world.meshes.obj_ply import read_obj, read_ply

        parts = read_obj(path) if path.suffix.lower() == ".obj" else read_ply(path)
    count = sum(len(part.triangles) for part in parts)
    if not count:
        raise ValueError("it has no triangles")
    refuse_above(count, MAX_TRIANGLES, "triangles")
    return [part for part in parts if len(part.triangles)]


def in_world(parts: Sequence[Part], up: str, units: str) -> list[Part]:
    matrix = np.eye(4)
    matrix[:3, :3] = np.multiply(ROTATIONS[up], METRES[units])
    return [part.transformed(matrix) for part in parts]


def _is_gltf(path: Path) -> bool:
    return path.suffix.lower() in (".glb", ".gltf")


def _option(kind: str, value: str | None, valid: Collection[str]) -> str | None:
    name = None if value is None else value.strip().lower().removeprefix("+")
    if name is not None and name not in valid:
        raise unknown_name(kind, name, valid)
    return name


def _frame(files: SceneFiles, parts: list[Part], up: str | None, units: str | None) -> Reading:
    if files.is_habitat or (up and units):
        return Reading(up or _habitat_up(files, parts), units or "m")
    survey = Survey.of(parts)
    up, up_doubt = (up, None) if up else guess_up(survey, files.mesh)
    units, units_doubt = (units, None) if units else guess_units(survey, up, files.mesh)
    return Reading(up, units, warnings=tuple(filter(None, (up_doubt, units_doubt))))


def _habitat_up(files: SceneFiles, parts: list[Part]) -> str:
    """Z, unless the navmesh, which records its mesh's bounds, was clearly built with Y up."""
    if files.navmesh is None or files.mesh.stem.endswith(".basis"):
        return "z"
    recorded, bounds = NavMesh.load(files.navmesh).bounds, part_bounds(parts)
    misfit = {
        up: np.abs(np.sort(bounds @ np.transpose(ROTATIONS[up]), axis=0) - recorded).sum() for up in "yz"
    }
    return "y" if misfit["y"] < misfit["z"] / 4 else "z"


def _is_bare(part: Part) -> bool:
    """With nothing that could hold light. Habitat would draw a scene of such parts as flat blanks."""
    return part.material.texture is None and part.colours is None and not part.material.unlit


def _opaque(material: Material) -> Material:
    return replace(material, cutoff=0.0)


def _as_viewed(parts: list[Part]) -> list[Part]:
    shown = [part for part in parts if part.material.opacity >= part.material.cutoff]
    # Unlit textures times vertex colours is how scenes are baked for Habitat, which multiplies as it finds.
    baked = all(part.material.unlit for part in parts) and any(part.material.texture for part in parts)
    shown = shown if baked else [_displayed(part) for part in shown]
    shown += [_reversed(part) for part in shown if part.material.double_sided]
    if all(part.material.unlit for part in parts) or looks_scanned(parts):
        return shown
    return [part if part.material.unlit else shaded(part) for part in shown]


def _displayed(part: Part) -> Part:
    """With glTF's linear light as display values."""
    material = part.material
    if not material.linear:
        return part
    red, green, blue = (
        material.colour if material.unlit else (max(each, 0) ** _GAMMA for each in material.colour)
    )
    colours = None if part.colours is None else np.maximum(part.colours, 0) ** np.float32(_GAMMA)
    return replace(part, material=replace(material, colour=(red, green, blue), linear=False), colours=colours)


def _reversed(part: Part) -> Part:
    return replace(part, triangles=part.triangles[:, ::-1])


def _reversed_floors(parts: list[Part]) -> list[Part]:
    """A two-sided floor may be wound either way. The back of the top ceiling is left out: it is no floor."""
    highest = part_bounds(parts)[1, 1] - _LEAST_HEADROOM
    backs = []
    for part in (_reversed(part) for part in parts if part.material.double_sided):
        corners = part.vertices[part.triangles]
        could_be_floor = (corners[:, :, 1].max(axis=1) < highest) & (area_vectors(corners)[:, 1] > 0)
        backs.append(replace(part, triangles=part.triangles[could_be_floor]))
    return backs
