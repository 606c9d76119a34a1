"""The navmesh and its queries, which give Habitat's numbers."""

import itertools
import math
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically
from express_eqa.base.geometry import Floats, Vec3, vec3
from express_eqa.world.navmesh import file, nearest, walls
from express_eqa.world.navmesh.route import clamp_to_polygon, find_corridor, pull_string, same_point
from express_eqa.world.navmesh.surface import join_tiles

_MAX_CLEARANCE = 2.0
_NUDGE = 1e-4
_MAX_GRID_CELLS = 100_000_000


class NavMesh:
    """The surface on which an agent's feet can be. It never changes, so threads may share it.

    Points are any three finite numbers (x, y, z) in metres, with Y up. Anything else is a ValueError.
    """

    def __init__(self, content: bytes, name: str = "in memory") -> None:
        """Read the bytes of a `.navmesh` file. `name` says which, in errors."""
        tiles = file.decode(content, name)
        self._content = content
        self._surface = join_tiles(tiles)
        if not len(self._surface.walkable):
            raise EqaError(f"Cannot read the navmesh {name}: its polygons have no area.")
        bounds = np.array([tile.header["bounds"] for tile in tiles])
        self._bounds = vec3(bounds[:, 0].min(axis=0)), vec3(bounds[:, 1].max(axis=0))
        self._island_areas = np.bincount(self._surface.triangle_islands, self._surface.triangle_areas)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "NavMesh":
        """Open one of Habitat's `.navmesh` files, of version 1 or 2."""
        return cls(file.read_bytes(Path(path)), str(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.navmesh` file in Habitat's format."""
        write_atomically(Path(path), self._content)

    @property
    def bounds(self) -> tuple[Vec3, Vec3]:
        """The lowest and highest corner of the scene's mesh, not of its walkable part."""
        return self._bounds

    @property
    def largest_island(self) -> int:
        """The connected part with the most area."""
        return int(self._island_areas.argmax())

    def area(self, island: int | None = None) -> float:
        """Walkable square metres, in all or of one island."""
        return float(self._triangle_areas(island).sum())

    def triangles(self, island: int | None = None) -> Floats:
        """(n, 3 corners, 3): the whole surface, or one island."""
        return self._surface.triangles[self._triangle_areas(island) > 0]

    def snap(self, point: Iterable[float], island: int | None = None) -> Vec3 | None:
        """The nearest point of the surface or of one island, perhaps on another storey.

        None when there is nothing within 2 m across and 4 m up or down.
        """
        candidates = self._surface.walkable
        if island is not None:
            candidates = candidates[self._surface.islands[candidates] == self._existing(island)]
        polygon, snapped = nearest.nearest_polygon(self._surface, candidates, vec3(point))
        return snapped if polygon >= 0 else None

    def is_navigable(self, point: Iterable[float]) -> bool:
        """Whether snapping moves the point at most 1 cm in plan and 0.5 m in height."""
        return nearest.is_navigable(self._surface, self._surface.walkable, vec3(point))

    def island(self, point: Iterable[float]) -> int | None:
        """The number of the connected part to which the point snaps."""
        polygon, _ = self._locate(vec3(point))
        return int(self._surface.islands[polygon]) if polygon >= 0 else None

    def distance(self, start: Iterable[float], end: Iterable[float]) -> float:
        """The length of the route in metres, or `math.inf` when there is none."""
        corners = self.route(start, end)
        if corners is None:
            return math.inf
        return math.fsum(itertools.starmap(math.dist, itertools.pairwise(corners)))

    def route(self, start: Iterable[float], end: Iterable[float]) -> list[Vec3] | None:
        """The two ends and the corners between them, or None when there is no way.

        As in Habitat, an end that lies above or below the surface keeps its own height: snap it first.
        """
        surface, start, end = self._surface, vec3(start), vec3(end)
        (first, on_first), (last, on_last) = self._locate(start), self._locate(end)
        if not self._connected(first, last):
            return None
        if same_point(on_first, on_last):
            return [on_first, on_last]
        portals = []
        if first != last:
            links = find_corridor(surface, first, on_first, last, on_last)
            if not len(links):
                return None
            portals = [(tuple(left), tuple(right)) for left, right in surface.portals[links].tolist()]
        start, end = clamp_to_polygon(surface, first, start), clamp_to_polygon(surface, last, end)
        corners = pull_string(start, portals, end)
        return corners if len(corners) > 1 else [start, end]

    def try_step(self, start: Iterable[float], end: Iterable[float]) -> Vec3:
        """Where a short move towards `end` stops, after sliding along any wall that it meets."""
        start, end = vec3(start), vec3(end)
        first, on_first = self._locate(start)
        if not self._connected(first, self._locate(end)[0]):
            return start
        polygon, (x, _, z) = walls.slide(self._surface, first, on_first, end)
        stop, _ = nearest.point_on_polygon(self._surface, polygon, x, z)
        if self._connected(first, self._locate(stop)[0]):
            return stop
        # A wall can be infinitely thin. Keep to this side of it.
        inward = self._surface.corners[polygon, : self._surface.corner_counts[polygon]].mean(axis=0) - stop
        return vec3(stop + inward * _NUDGE / max(float(np.linalg.norm(inward)), _NUDGE))

    def clearance(self, point: Iterable[float]) -> float:
        """Metres in plan from the snapped point to the surface's edge, up to 2. Zero if it does not snap."""
        polygon, snapped = self._locate(vec3(point))
        return walls.wall_distance(self._surface, polygon, snapped, _MAX_CLEARANCE) if polygon >= 0 else 0.0

    def random_point(self, rng: np.random.Generator, island: int | None = None) -> Vec3:
        """A point drawn evenly from the whole surface, or from one island."""
        areas = self._triangle_areas(island)
        triangle = self._surface.triangles[rng.choice(len(areas), p=areas / areas.sum())]
        low, high = np.sort(rng.random(2))
        return vec3(
            triangle[0] + (high - low) * (triangle[1] - triangle[0]) + low * (triangle[2] - triangle[0])
        )

    def top_down(self, height: float, cell_size: float) -> NDArray[np.bool_]:
        """`is_navigable` on a level grid from the lowest bound: rows run along +Z and columns along +X."""
        low, high = self._bounds
        if not (math.isfinite(height) and cell_size > 0):
            raise ValueError(f"a map needs a finite height and positive cells, not {height}, {cell_size}")
        columns, rows = ((high[axis] - low[axis]) / cell_size for axis in (0, 2))
        if max(columns, 1) * max(rows, 1) > _MAX_GRID_CELLS:
            raise EqaError(f"A map in cells of {cell_size} m would have over {_MAX_GRID_CELLS:,} of them.")
        xs, zs = low[0] + cell_size * np.arange(int(columns)), low[2] + cell_size * np.arange(int(rows))
        return nearest.navigable_grid(self._surface, xs, float(height), zs)

    def _locate(self, point: Vec3) -> tuple[int, Vec3]:
        return nearest.nearest_polygon(self._surface, self._surface.walkable, point)

    def _connected(self, first: int, last: int) -> bool:
        return min(first, last) >= 0 and bool(self._surface.islands[first] == self._surface.islands[last])

    def _triangle_areas(self, island: int | None) -> Floats:
        if island is None:
            return self._surface.triangle_areas
        on_island = self._surface.triangle_islands == self._existing(island)
        return np.where(on_island, self._surface.triangle_areas, 0.0)

    def _existing(self, island: int) -> int:
        if not (0 <= island < len(self._island_areas) and self._island_areas[island] > 0):
            raise ValueError(f"no island {island}: choose from {np.flatnonzero(self._island_areas).tolist()}")
        return island
