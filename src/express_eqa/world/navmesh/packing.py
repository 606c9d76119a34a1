"""Convex polygons as the one Detour tile of a file that Habitat can load."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Floats, Vec3
from express_eqa.world.navmesh import file
from express_eqa.world.navmesh.heightfield import to_metres
from express_eqa.world.navmesh.polygons import Point, Polygon, edges_of
from express_eqa.world.navmesh.rules import CELL_SIZE, MAX_EDGE_ERROR, MIN_ISLAND_SIDE, Rules
from express_eqa.world.navmesh.surface import Indices

_MAX_VERTICES, _MAX_POLYGONS = 0xFFFF - 1, file.OTHER_TILE - 1


def pack(polygons: Sequence[Polygon], origin: Floats, bounds: Floats, rules: Rules) -> bytes:
    """A version 2 file. The grid starts at `origin`, and `bounds` (2, 3) are the scene's."""
    same_storey = max(rules.headroom_levels // 2, 2 * rules.climb_levels)
    outlines = _shared_corners(polygons, same_storey)
    numbers = {corner: i for i, corner in enumerate(dict.fromkeys(c for each in outlines for c in each))}
    if len(polygons) > _MAX_POLYGONS or len(numbers) > _MAX_VERTICES:
        raise EqaError(
            f"Cannot build a navmesh: it needs {len(polygons):,} polygons and {len(numbers):,} vertices, and "
            f"Habitat's format holds {_MAX_POLYGONS:,} and {_MAX_VERTICES:,}. Crop or smooth the scene."
        )
    records = np.zeros(len(polygons), file.POLYGON)
    records["flags"], records["count"] = file.WALKABLE, [len(outline) for outline in outlines]
    for record, outline, neighbours in zip(
        records, outlines, _neighbours(polygons, same_storey), strict=True
    ):
        record["corners"][: len(outline)] = [numbers[corner] for corner in outline]
        record["neighbours"][: len(outline)] = neighbours
    details, detail_corners, detail_triangles = _details(polygons, outlines)
    tile = file.Tile(
        header=_header(bounds, rules),
        vertices=_in_world(list(numbers), origin, rules),
        polygons=records,
        links=np.zeros((records["count"].sum(), 3), np.uint32),
        details=details,
        detail_vertices=_in_world(detail_corners, origin, rules),
        detail_triangles=detail_triangles,
        tree=_tree(polygons, outlines, (bounds - origin) / CELL_SIZE, rules),
    )
    return file.encode([tile], _settings(rules))


def _settings(rules: Rules) -> NDArray[np.void]:
    """With Habitat's defaults for the stages that we lack: it rebuilds a navmesh whose settings differ."""
    numbers = (
        CELL_SIZE, rules.cell_height, rules.agent_height, rules.agent_radius, rules.climb,
        rules.slope_degrees, MIN_ISLAND_SIDE, 20, 12, MAX_EDGE_ERROR, file.MAX_CORNERS, 6, 1,
    )  # fmt: skip
    return np.array((numbers, (True, True, True, False)), file.SETTINGS)


def _header(bounds: Floats, rules: Rules) -> NDArray[np.void]:
    header = np.zeros((), file.TILE_HEADER)
    header["agent_height"], header["agent_radius"] = rules.agent_height, rules.agent_radius
    header["climb"], header["bounds"], header["tree_scale"] = rules.climb, bounds, 1 / CELL_SIZE
    return header


def _in_world(cells: list[Vec3], origin: Floats, rules: Rules) -> NDArray[np.float32]:
    return to_metres(np.array(cells, dtype=np.float64).reshape(-1, 3), origin, rules).astype(np.float32)


def _shared_corners(polygons: Sequence[Polygon], same_storey: int) -> list[list[Vec3]]:
    """Each polygon's corners (x, level, z). Where terraces meet they share the highest, as in Recast."""
    levels: dict[Point, set[int]] = defaultdict(set)
    for polygon in polygons:
        for corner in polygon.corners:
            levels[corner].add(polygon.level)
    return [
        [(x, max(y for y in levels[x, z] if y <= polygon.level + same_storey), z) for x, z in polygon.corners]
        for polygon in polygons
    ]


def _neighbours(polygons: Sequence[Polygon], same_storey: int) -> list[list[int]]:
    """For each edge of each polygon, one more than the index of the polygon beyond it, or 0."""
    owners = defaultdict(list)
    for number, polygon in enumerate(polygons, start=1):
        for edge in edges_of(polygon.corners):
            owners[edge].append((number, polygon.level))
    return [
        [
            next((number for number, level in owners[b, a] if abs(level - polygon.level) <= same_storey), 0)
            for a, b in edges_of(polygon.corners)
        ]
        for polygon in polygons
    ]


def _details(
    polygons: Sequence[Polygon], outlines: list[list[Vec3]]
) -> tuple[NDArray[np.void], list[Vec3], NDArray[np.uint8]]:
    """A level fan of triangles for each polygon. It has vertices of its own if a shared corner is higher."""
    details = []
    vertices: list[Vec3] = []
    triangles: list[tuple[int, int, int, int]] = []
    for polygon, outline in zip(polygons, outlines, strict=True):
        level = [(x, float(polygon.level), z) for x, z in polygon.corners]
        own, count = level if level != outline else [], len(outline)
        details.append((len(vertices), len(triangles), len(own), count - 2, 0))
        vertices += own
        first = len(own)
        for i in range(1, count - 1):
            on_outline = (i == 1) | 1 << 2 | (i == count - 2) << 4
            triangles.append((first, first + i, first + i + 1, on_outline))
    return np.array(details, file.DETAIL), vertices, np.array(triangles, np.uint8)


def _tree(
    polygons: Sequence[Polygon], outlines: list[list[Vec3]], bounds: Floats, rules: Rules
) -> NDArray[np.void]:
    """Detour's bounding tree. It and `bounds` are in units of the cell size along all three axes."""
    boxes = np.array([(np.min(outline, axis=0), np.max(outline, axis=0)) for outline in outlines])
    boxes[:, 0, 1] = [polygon.level for polygon in polygons]
    boxes[:, :, 1] *= rules.cell_height / CELL_SIZE
    # Detour only searches within the bounds, and the surface can float above them.
    boxes[:, 0, 1] = np.minimum(boxes[:, 0, 1], bounds[1, 1])
    boxes = np.maximum(boxes - bounds[0], 0)
    whole = np.stack([np.floor(boxes[:, 0]), np.ceil(boxes[:, 1])], axis=1).astype(np.int64)
    return np.array(_subtree(whole, np.arange(len(boxes))), file.TREE_NODE)


def _subtree(boxes: Indices, members: Indices) -> list[tuple[Indices, int]]:
    """A leaf holds its polygon. A branch holds minus the number of nodes to skip in order to pass it."""
    if len(members) == 1:
        return [(boxes[members[0]], int(members[0]))]
    low, high = boxes[members, 0].min(axis=0), boxes[members, 1].max(axis=0)
    ordered = members[np.argsort(boxes[members, 0, (high - low).argmax()], kind="stable")]
    below = _subtree(boxes, ordered[: len(ordered) // 2]) + _subtree(boxes, ordered[len(ordered) // 2 :])
    return [(np.stack([low, high]), -1 - len(below)), *below]
