"""Depth images fused into truncated signed distances, and flattened to a floor plan."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from express_eqa.base.compiled import compiled
from express_eqa.base.geometry import Camera, Depth, Floats, Pose, Vec3
from express_eqa.mapping.floor_plan import FloorPlan
from express_eqa.mapping.grid import Grid, Layer, Mask, Point
from express_eqa.mapping.settings import VoxelSettings

_BODY_RADIUS = 0.15
_EXTENT_STRIDE = 8


class VoxelMap:
    """The storey on which the agent starts."""

    def __init__(self, start: Vec3, settings: VoxelSettings | None = None) -> None:
        self._settings = settings = settings or VoxelSettings()
        self._bottom = start[1] - settings.below
        layers = round((settings.below + settings.above) / settings.size)
        self._distance = Layer(-1, np.float32, layers)
        self._weight = Layer(0, np.float32, layers)
        self._explored = Layer(False, np.bool_)
        self._trodden = Layer(False, np.bool_)
        self._grid = Grid(settings.size)
        self._tread((start[0], start[2]), max(settings.start_clearance, _BODY_RADIUS))

    def fuse(self, depth: Depth, pose: Pose, camera: Camera) -> None:
        """Take one depth image into the running means."""
        settings = self._settings
        points = camera.unproject(pose, depth, _EXTENT_STRIDE)
        x, _, z = np.vstack(
            [points[depth[::_EXTENT_STRIDE, ::_EXTENT_STRIDE] <= settings.reach], pose.position]
        ).T
        margin = settings.truncation
        grid = self._grid = self._grid.covering(
            (x.min() - margin, z.min() - margin), (x.max() + margin, z.max() + margin)
        )
        rotation, eye = camera.placement(pose)
        first_x, first_z = grid.point((0, 0))
        _fuse(
            self._distance.on(grid),
            self._weight.on(grid),
            self._explored.on(grid),
            (np.array([first_x, self._bottom, first_z]) - eye) @ rotation,
            rotation * settings.size,
            np.ascontiguousarray(depth, dtype=np.float32),
            depth.max(axis=0).astype(np.float64),
            camera.focal_length,
            settings.truncation,
            settings.explored_side_margin * camera.width,
            float(int(settings.explored_top_margin * camera.height)),
        )

    def floor_plan(self, position: Vec3) -> FloorPlan:
        """The plan for an agent standing at `position`, which is therefore free."""
        self._tread((position[0], position[2]), _BODY_RADIUS)
        settings, grid = self._settings, self._grid
        distance = self._distance.on(grid)
        knee = round((settings.below + settings.free_height) / settings.size)
        has_floor = distance[..., 0] < settings.floor_tolerance / settings.truncation
        trodden = self._trodden.on(grid)
        free = (distance[..., knee] > 0) & has_floor | trodden
        free |= ndimage.grey_closing(free, size=settings.closing_cells, mode="constant")
        # Guesses fill only what is unseen. Otherwise closing would erase every thin wall.
        free &= (distance[..., knee] > 0) | (self._weight.on(grid)[..., knee] == 0)
        free |= grid.disc((position[0], position[2]), max(_BODY_RADIUS, settings.size))
        return FloorPlan(grid, free, self._explored.on(grid) | trodden, position)

    def _tread(self, point: Point, radius: float) -> None:
        margin = radius + 2 * self._settings.size
        x, z = point
        self._grid = self._grid.covering((x - margin, z - margin), (x + margin, z + margin))
        trodden = self._trodden.on(self._grid)
        trodden |= self._grid.disc(point, radius)
        trodden[self._grid.cell(point)] = True


@compiled
def _fuse(
    distance: NDArray[np.float32],
    weight: NDArray[np.float32],
    explored: Mask,
    first: Floats,
    axes: Floats,
    depth: Depth,
    deepest: Floats,
    focal: float,
    truncation: float,
    side_margin: float,
    top_margin: float,
) -> None:
    """`first` is voxel (0, 0, 0) in the camera's frame; `axes` are its steps along world X, Y and Z."""
    height, width = depth.shape
    rows, columns, layers = distance.shape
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
                count = weight[row, column, layer]
                sample = min((surface - ahead) / truncation, 1.0)
                distance[row, column, layer] = (distance[row, column, layer] * count + sample) / (count + 1)
                weight[row, column, layer] = count + 1
                if v >= top_margin and side_margin <= u < width - side_margin:
                    explored[row, column] = True
