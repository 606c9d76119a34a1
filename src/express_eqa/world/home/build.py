"""A navmesh on which stairs are climbed and furniture and roofs are not, and which of it is indoors."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from express_eqa.base.geometry import Floats
from express_eqa.world.home.enclosure import SAMPLE_AREA, Samples, sample_enclosure
from express_eqa.world.home.furniture import classify, smooth_links
from express_eqa.world.home.patching import patch_floors
from express_eqa.world.navmesh.build import checked_mesh, heightfield_of, navmesh_over, require_ground
from express_eqa.world.navmesh.ground import (
    Ground,
    Mask,
    eroded,
    standing_room,
    without_bumps,
    without_specks,
)
from express_eqa.world.navmesh.heightfield import Ints, to_metres
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.navmesh.rules import CELL_SIZE, MIN_ISLAND_SIDE, Rules
from express_eqa.world.settings import SceneSettings

SPOT = np.dtype([("position", "<f8", 3), ("enclosure", "u1"), ("covered", "?"), ("stacked", "?")])

_LEAST_CELLS = 200
_SURELY_A_ROOM = 6.0
"""Square metres indoors. A smaller island is a room only if a third of it is indoors."""
_GARDEN = 10.0
"""Metres beyond the rooms within which the ground outside is kept."""
_AROUND = np.array([(-1.5, -1.5, -1.5), (1.5, 6.0, 1.5)])
"""Metres from the ground within which the mesh counts towards the bounds."""
_TERRACE = 0.1
"""Metres between the level terraces that stand for a slope."""
_SMOOTHING_PASSES = 4


@dataclass(frozen=True, eq=False)
class Home:
    navmesh: NavMesh
    spots: np.ndarray
    """Points of the floor indoors, one for each `SAMPLE_AREA`, as `SPOT` records. Never empty."""


def home_rules(settings: SceneSettings) -> Rules:
    # Centimetres tell a 23 cm riser from a 30 cm bed frame. Scanned stairs slope at up to 50 degrees.
    climb = min(settings.agent_climb, settings.agent_height / 2)
    return Rules(0.01, settings.agent_height, settings.agent_radius, climb, slope_degrees=50, two_sided=True)


def build_home(vertices: ArrayLike, triangles: ArrayLike, rules: Rules) -> Home:
    """`vertices` (n, 3) are in metres with Y up. The same mesh always gives the same result."""
    points, faces, extent = checked_mesh(vertices, triangles)
    # On the world's own grid, so that geometry far from the rooms cannot shift their cells.
    corner = np.floor(extent[0] / CELL_SIZE)
    origin = corner * CELL_SIZE
    field = heightfield_of(points, faces, origin, rules)
    patch_floors(field, rules)
    ground = without_specks(eroded(standing_room(field), rules.radius_cells), _LEAST_CELLS)
    require_ground(ground, extent, rules)

    surfaces = classify(ground, field, rules)
    ground, floor = ground.only(~surfaces.margin), surfaces.floor[~surfaces.margin]
    samples = sample_enclosure(ground, field, rules, (int(corner[0]), int(corner[2])))
    kept = _in_the_home(ground, floor, samples)
    chosen = kept[samples.cells] & samples.indoors
    if (on_the_floor := chosen & floor[samples.cells]).any():
        chosen = on_the_floor
    require_ground(ground.only(np.isin(np.arange(len(kept)), samples.cells[chosen])), extent, rules)

    ground = replace(ground, levels=_terrace_levels(ground, rules))
    centres = to_metres(np.column_stack([ground.x + 0.5, ground.levels, ground.z + 0.5]), origin, rules)
    spots = np.zeros(chosen.sum(), SPOT)
    spots["position"] = centres[samples.cells[chosen]]
    spots["enclosure"] = samples.enclosure[chosen]
    spots["covered"], spots["stacked"] = samples.covered[chosen], samples.stacked[chosen]
    kept &= _within(centres, _box(spots["position"]) + _GARDEN * np.array([[-1], [1]]))
    walked = _box(centres[kept])
    bounds = _box(
        np.vstack([points[_within(points, walked + _AROUND)], walked + CELL_SIZE * np.array([[-1], [1]])])
    )
    return Home(navmesh_over(without_specks(ground.only(kept), _LEAST_CELLS), origin, bounds, rules), spots)


def _in_the_home(ground: Ground, floor: Mask, samples: Samples) -> Mask:
    """The cells of every island but specks, roofs, the backs of ceilings and ground that leads to no room."""
    islands = ground.islands()
    sizes = np.bincount(islands)
    every, indoors, lofts = (
        np.bincount(islands[samples.cells], which, len(sizes))
        for which in (None, samples.indoors, samples.face_down & samples.stacked)
    )
    large, floors = sizes >= MIN_ISLAND_SIDE**2, np.bincount(islands, floor) > 0
    rooms = (indoors * SAMPLE_AREA >= _SURELY_A_ROOM) | (3 * indoors > every)
    # Each is a last resort for the one before. A cluttered room may have less than a square metre of floor.
    choices = rooms & large & (lofts < 0.9 * every), rooms & large, rooms & (large | floors), indoors > 0
    kept: Mask = next((choice for choice in choices if (choice & floors).any()), large)[islands]
    return kept


def _terrace_levels(ground: Ground, rules: Rules) -> Ints:
    """Each surface at its median height, with further terraces where it strays from that."""
    smooth = smooth_links(ground, rules)
    labels, heights = ground.components(smooth), ground.levels.astype(np.float64)
    medians = np.floor(ndimage.median(heights, labels, np.arange(labels.max() + 1)))[labels]
    around = np.where(smooth, ground.neighbours, np.arange(len(labels))[:, None])
    for _ in range(_SMOOTHING_PASSES):
        heights = (heights + heights[around].sum(axis=1)) / 5
    step = min(rules.levels(_TERRACE), rules.climb_levels)
    terraces = replace(ground.cut(~smooth), levels=np.rint((heights - medians) / step).astype(np.int32))
    return np.asarray(medians + step * without_bumps(terraces).levels, np.int32)


def _box(points: Floats) -> Floats:
    return np.stack([points.min(axis=0), points.max(axis=0)])


def _within(points: Floats, box: Floats) -> Mask:
    return np.asarray(((box[0] <= points) & (points <= box[1])).all(axis=1))
