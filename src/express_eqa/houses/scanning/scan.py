"""A lit house as a tripod scanner would deliver it: incomplete, melted, uneven and unevenly exposed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from express_eqa.base.geometry import Floats
from express_eqa.houses.lighting.baking import LitMesh
from express_eqa.houses.modelling.mesh import unit
from express_eqa.houses.modelling.textures import VARIANTS
from express_eqa.houses.plan.floor_plan import HALF_WALL, STOREY, PlannedRoom
from express_eqa.houses.scanning.fields import Neighbourhood, Noise, neighbourhood
from express_eqa.houses.scanning.surface import Mask, Surface
from express_eqa.houses.scanning.tripods import place_tripods, seen_from, tripods_in
from express_eqa.world.navmesh.mesh import NavMesh

_LONGEST_EDGE = 0.12
_MELT, _MOST_MELT = 0.8, 0.015
"""The share of the way that a vertex moves to the middle of the surface round it, and the most in metres."""
_RIPPLES = ((0.4, 0.005), (0.1, 0.002))
_FLOOR_WAVES = ((1.5, 0.011), (0.35, 0.003))
"""The size and the deviation of each, in metres."""
_CRUMPLE = 0.011
_THIN = 0.7
"""Where there is less surface than this share of a wall's, the scanner starts to miss it."""
_HOLES, _HOLES_IN_GLOSS, _HOLES_IN_PANES = 3.1, 1.0, -0.9
"""The surface is lost where the noise is above this."""
_PANES_MISSING = {"view": 0.4, "reflection": 0.7}
"""The chance for a window and for a mirror, by their textures."""
_BLEED = 0.5
_EXPOSURE, _EXPOSURE_SPREAD, _TINT_SPREAD = 0.76, 0.07, 0.015
_MOTTLE = ((0.6, 0.035), (0.09, 0.02))


def scan_house(
    rooms: Sequence[PlannedRoom], meshes: Sequence[list[LitMesh]], navmesh: NavMesh, seed: int
) -> list[LitMesh]:
    """`meshes` are those of each room. Surfaces move so little that the annotations' boxes still hold."""
    rng = np.random.default_rng([seed, *b"scan"])
    noise, tripods = Noise(rng), place_tripods(navmesh, rng)
    scanned = []
    for room, own in zip(rooms, meshes, strict=True):
        whole, stands = Surface.of(own), tripods_in(room, tripods)
        surface = _visible(whole, stands)
        near = neighbourhood(whole, surface.mesh.vertices, rng)
        lost = _missed(surface, near, noise) | _missing_panes(surface, noise, rng)
        colours = _photographed(surface, near, stands, noise, rng)
        vertices = surface.mesh.vertices + _distortion(surface.mesh.vertices, near, room, noise)
        scanned += (
            replace(surface, mesh=replace(surface.mesh, vertices=vertices), colours=colours)
            .only(~lost)
            .meshes()
        )
    return scanned


def _visible(whole: Surface, tripods: Floats) -> Surface:
    """Without what lies behind, under or on top of the furniture, out of every tripod's sight."""
    fine = whole.divided(_LONGEST_EDGE)
    points = np.concatenate([fine.mesh.vertices, fine.centres])
    seen = seen_from(
        tripods, points, np.concatenate([fine.mesh.normals, unit(fine.area_vectors)]), whole.mesh
    )
    return fine.only(seen[fine.mesh.triangles].any(axis=1) | seen[len(fine.part) :])


def _missed(surface: Surface, near: Neighbourhood, noise: Noise) -> Mask:
    """Triangles lost to chance, to dark glass, or for being thin, as rods, legs and leaves are."""
    centres = surface.centres
    glossy = np.isin(surface.triangle_parts, surface.parts_showing("gloss"))
    holes = noise(centres, 0.6, 3) + 0.25 * noise(centres, 0.15, 4) > np.where(
        glossy, _HOLES_IN_GLOSS, _HOLES
    )
    amount = near.amount[surface.mesh.triangles].mean(axis=1)
    lost: Mask = holes | (amount < _THIN * (0.6 + 0.35 * noise(centres, 0.12, 5)).clip(max=1))
    return lost


def _missing_panes(surface: Surface, noise: Noise, rng: np.random.Generator) -> Mask:
    """Windows and mirrors that gave no depth, and with them the wall close behind. Scraps stay."""
    centres = surface.centres
    lost = np.zeros(len(centres), bool)
    for family, chance in _PANES_MISSING.items():
        for part in surface.parts_showing(family):
            pane = surface.part == part
            if pane.any() and rng.random() < chance:
                reach = 0.025 * np.abs(surface.mesh.normals[pane][0])
                low, high = surface.mesh.vertices[pane].min(axis=0), surface.mesh.vertices[pane].max(axis=0)
                lost |= ((centres > low - reach) & (centres < high + reach)).all(axis=1)
    lost[lost] = noise(centres[lost], 0.25, 6) > _HOLES_IN_PANES
    return lost


def _distortion(points: Floats, near: Neighbourhood, room: PlannedRoom, noise: Noise) -> Floats:
    """(n, 3) how far each vertex moves: edges melt, thin things crumple, walls ripple and floors heave."""
    melt = _MELT * (near.middle - points)
    melt /= np.maximum(np.linalg.norm(melt, axis=1, keepdims=True) / _MOST_MELT, 1)
    # Whatever is not a lone, flat surface: a rod has less round it, and clutter more.
    intricate = (np.abs(near.amount - 1) / 0.6 - 0.3).clip(0, 0.7)
    # A ceiling and its walls share no vertices, and would part.
    intricate[points[:, 1] > room.floor_height + room.ceiling - 0.02] = 0
    melt += _CRUMPLE * intricate[:, None] * noise.vectors(points, 0.05)
    # The next room knows nothing of this one's surface, and must meet it in the doorway.
    rect, plan = room.rect, points[:, ::2]
    outside = np.maximum((rect.x0, rect.z0) - plan, plan - (rect.x1, rect.z1)).max(axis=1)
    shift: Floats = melt * (1 - outside / HALF_WALL).clip(0, 1)[:, None]
    for size, deviation in _RIPPLES:
        shift += deviation * noise.vectors(points, size)
    floor = np.minimum(points[:, 1] % STOREY, -points[:, 1] % STOREY)
    for size, deviation in _FLOOR_WAVES:
        shift[:, 1] += deviation * noise(points, size, 7) * (1 - floor / 0.5).clip(0, 1)
    return shift


def _photographed(
    surface: Surface, near: Neighbourhood, tripods: Floats, noise: Noise, rng: np.random.Generator
) -> Floats:
    """(n, 3) colours that run over edges, with each tripod's own exposure and white balance."""
    points = surface.mesh.vertices
    bleed = (_BLEED * (1 + 0.6 * noise(points, 0.15, 8))).clip(0, 1)[:, None]
    # A pattern's mean tone is all that a vertex can correct for, so pictures keep their colours.
    bleed[np.isin(surface.part, [part for family in VARIANTS for part in surface.parts_showing(family)])] = 0
    colours = (1 - bleed) * surface.colours + bleed * near.colour / surface.tones
    levels = rng.normal(0, _EXPOSURE_SPREAD) + rng.normal(0, _EXPOSURE_SPREAD, (len(tripods), 1))
    warmth = rng.normal(_TINT_SPREAD, _TINT_SPREAD, (len(tripods), 1)) * (1, 0, -1.5)
    _, nearest = KDTree(tripods).query(points + 0.2 * noise.vectors(points, 0.5))
    colours *= _EXPOSURE * np.exp(levels + warmth)[nearest]
    for size, deviation in _MOTTLE:
        colours *= 1 + deviation * noise(points, size, 9)[:, None]
    # Daylight is not dimmed with the room.
    colours[np.isin(surface.part, surface.parts_showing("view"))] = 1
    exposed: Floats = colours / np.maximum(colours.max(axis=1, keepdims=True), 1.0)
    return exposed
