"""Depth images fused into truncated signed distances, and flattened to a floor plan."""

import math

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Camera, Depth, Floats, Pose, Vec3
from express_eqa.mapping.filters import closed
from express_eqa.mapping.floor_plan import FloorPlan
from express_eqa.mapping.grid import Grid, Layer, Mask, Point
from express_eqa.mapping.settings import VoxelSettings

_BODY_RADIUS = 0.15
_EXTENT_STRIDE = 8
_STEEPEST = math.radians(89)


class VoxelMap:
    """The storey on which the agent starts."""

    def __init__(self, start: Vec3, settings: VoxelSettings | None = None) -> None:
        self._settings = settings = settings or VoxelSettings()
        self._bottom = start[1] - settings.below
        self._layers = round((settings.below + settings.above) / settings.size)
        self._knee = round((settings.below + settings.free_height) / settings.size)
        # The plan reads the lowest layer and the knee's, so only those two are kept.
        self._distance = Layer(-1, np.float32, 2)
        self._weight = Layer(0, np.float32, 2)
        self._explored = Layer(False, np.bool_)
        self._trodden = Layer(False, np.bool_)
        self._grid = Grid(settings.size)
        self._tread((start[0], start[2]), max(settings.start_clearance, _BODY_RADIUS))

    def fuse(self, depth: Depth, pose: Pose, camera: Camera) -> None:
        """Take one depth image into the running means."""
        settings = self._settings
        depth = np.ascontiguousarray(depth, dtype=np.float32)
        rotation, eye = camera.placement(pose)
        low, high, deepest = _extent(depth, rotation, eye, camera.focal_length, settings.reach)
        grid = self._grid = self._grid.covering(
            tuple(low - settings.truncation), tuple(high + settings.truncation)
        )
        first_x, first_z = grid.point((0, 0))
        _fuse(
            self._distance.on(grid),
            self._weight.on(grid),
            self._explored.on(grid),
            (np.array([first_x, self._bottom, first_z]) - eye) @ rotation,
            rotation * settings.size,
            self._layers,
            self._knee,
            depth,
            deepest,
            camera.focal_length,
            settings.truncation,
            settings.explored_side_margin * camera.width,
            _first_explored_row(camera, settings.explored_top_margin),
        )

    def floor_plan(self, position: Vec3) -> FloorPlan:
        """The plan for an agent standing at `position`, which is therefore free."""
        self._tread((position[0], position[2]), _BODY_RADIUS)
        settings, grid = self._settings, self._grid
        distance = self._distance.on(grid)
        has_floor = distance[..., 0] < settings.floor_tolerance / settings.truncation
        trodden = self._trodden.on(grid)
        free = (distance[..., 1] > 0) & has_floor | trodden
        free |= closed(free, settings.closing_cells)
        # Guesses fill only what is unseen. Otherwise closing would erase every thin wall.
        free &= (distance[..., 1] > 0) | (self._weight.on(grid)[..., 1] == 0)
        free |= grid.disc((position[0], position[2]), max(_BODY_RADIUS, settings.size))
        return FloorPlan(grid, free, self._explored.on(grid) | trodden, position)

    def _tread(self, point: Point, radius: float) -> None:
        margin = radius + 2 * self._settings.size
        x, z = point
        self._grid = self._grid.covering((x - margin, z - margin), (x + margin, z + margin))
        trodden = self._trodden.on(self._grid)
        trodden |= self._grid.disc(point, radius)
        trodden[self._grid.cell(point)] = True


def _first_explored_row(camera: Camera, margin: float) -> float:
    """The margin keeps its angle to the horizon. Else a camera that looks down explores only its feet."""
    row = int(margin * camera.height)
    if not camera.tilt_degrees:
        return float(row)
    angle = math.atan((row - camera.height / 2) / camera.focal_length) + math.radians(camera.tilt_degrees)
    return camera.height / 2 + camera.focal_length * math.tan(min(max(angle, -_STEEPEST), _STEEPEST))


@compiled
def _extent(
    depth: Depth, rotation: Floats, eye: Floats, focal: float, reach: float
) -> tuple[Floats, Floats, Depth]:
    """The corners (x, z) round the camera and what it sees within reach, and each column's most depth."""
    height, width = depth.shape
    low, high, deepest = eye[::2].copy(), eye[::2].copy(), np.zeros(width, np.float32)
    for v in range(height):
        for u in range(width):
            deepest[u] = max(deepest[u], depth[v, u])
    for v in range(0, height, _EXTENT_STRIDE):
        for u in range(0, width, _EXTENT_STRIDE):
            if depth[v, u] <= reach:
                right, up = (u + 0.5 - width / 2) / focal, (height / 2 - v - 0.5) / focal
                for side in range(2):
                    axis = 2 * side
                    ray = right * rotation[axis, 0] + up * rotation[axis, 1] - rotation[axis, 2]
                    place = ray * depth[v, u] + eye[axis]
                    low[side], high[side] = min(low[side], place), max(high[side], place)
    return low, high, deepest


@compiled
def _fuse(
    distance: NDArray[np.float32],
    weight: NDArray[np.float32],
    explored: Mask,
    first: Floats,
    axes: Floats,
    layers: int,
    knee: int,
    depth: Depth,
    deepest: Depth,
    focal: float,
    truncation: float,
    side_margin: float,
    top_margin: float,
) -> None:
    """`first` is voxel (0, 0, 0) in the camera's frame; `axes` are its steps along world X, Y and Z."""
    height, width = depth.shape
    rows, columns = explored.shape
    for row in range(rows):
        for column in range(columns):
            foot_x = first[0] + column * axes[0, 0] + row * axes[2, 0]
            foot_y = first[1] + column * axes[0, 1] + row * axes[2, 1]
            foot_z = first[2] + column * axes[0, 2] + row * axes[2, 2]
            furthest = max(-foot_z, -foot_z - layers * axes[1, 2])
            if (abs(foot_x) - layers * abs(axes[1, 0])) * focal > furthest * width / 2:
                continue
            # A level camera sees a column of voxels in one column of pixels, which a wall may hide whole.
            if axes[1, 0] == 0 and axes[1, 2] == 0 and foot_z < 0:
                pixel = width / 2 + foot_x * (focal / -foot_z)
                if not 0 <= pixel < width or deepest[int(pixel)] + foot_z < -truncation:
                    continue
            for layer in range(layers):
                if layer > knee and explored[row, column]:
                    break
                ahead = -foot_z - layer * axes[1, 2]
                if ahead <= 0:
                    continue
                scale = focal / ahead
                u = width / 2 + (foot_x + layer * axes[1, 0]) * scale
                v = height / 2 - (foot_y + layer * axes[1, 1]) * scale
                if not (0 <= u < width and 0 <= v < height):
                    continue
                surface = depth[int(v), int(u)]
                if surface <= 0 or surface - ahead < -truncation:
                    continue
                for kept in range(2):
                    if layer == kept * knee:
                        count = weight[row, column, kept]
                        sample = min((surface - ahead) / truncation, 1.0)
                        total = distance[row, column, kept] * count + sample
                        distance[row, column, kept], weight[row, column, kept] = (
                            total / (count + 1),
                            count + 1,
                        )
                if v >= top_margin and side_margin <= u < width - side_margin:
                    explored[row, column] = True
