"""From the world to the picture, and the triangle set-up that both passes share.

A view is a (4, 4) matrix that takes a world point to (X, Y, W, Q). The point lands on column X / W and row
Y / W, with pixel centres at whole numbers, and its *nearness* is Q / W: the greatest wins a pixel. A camera
has W = depth and Q = 1. A plan has W = 1 and Q = height.

Edges are set up in these homogeneous coordinates, so a triangle that passes behind the camera needs no
cutting, and two triangles that share an edge get exactly opposite numbers for it and leave no crack.
"""

from typing import NamedTuple

import numpy as np

from express_eqa.base.geometry import Camera, Floats, Pose
from express_eqa.world.meshes.parts import Float32s
from express_eqa.world.raster.compiled import helper, kernel
from express_eqa.world.raster.lanes import LANES, Lanes, ceil, load, to_float64, to_int32, where

_NEAR, _FAR = 0.01, 1000.0
CLOSE = 1e-3
"""A W below which a point may land anywhere in the picture."""
_SLACK = 1e-3
"""Pixels by which bounds are widened, against rounding."""
Point = tuple[Lanes, Lanes, Lanes, Lanes]
Triple = tuple[Lanes, Lanes, Lanes]
Edges = tuple[Triple, Triple, Triple]


class View(NamedTuple):
    matrix: Floats
    width: int
    height: int
    farthest: float
    nearest: float
    """Only what lies between these two nearnesses is drawn."""


def camera_view(pose: Pose, camera: Camera) -> View:
    rotation, eye = camera.placement(pose)
    matrix = _camera_matrix(rotation, eye, camera.focal_length, camera.width, camera.height)
    return View(matrix, camera.width, camera.height, 1 / _FAR, 1 / _NEAR)


@kernel
def _camera_matrix(rotation: Floats, eye: Floats, focal_length: float, width: int, height: int) -> Floats:
    """Compiled, since numpy's calls on such small arrays would be a tenth of a small frame."""
    matrix = np.zeros((4, 4))
    right = up = back = 0.0
    for axis in range(3):
        right, up = right - rotation[axis, 0] * eye[axis], up - rotation[axis, 1] * eye[axis]
        back -= rotation[axis, 2] * eye[axis]
    for column in range(4):
        x, y, z = (
            (rotation[column, 0], rotation[column, 1], rotation[column, 2])
            if column < 3
            else (right, up, back)
        )
        matrix[0, column] = focal_length * x - (width - 1) / 2 * z
        matrix[1, column] = -focal_length * y - (height - 1) / 2 * z
        matrix[2, column] = -z
    matrix[3, 3] = 1
    return matrix


def plan_view(
    origin: tuple[float, float], pixel: float, shape: tuple[int, int], low: float, high: float
) -> View:
    """Straight down on what lies between two heights. Rows run along +Z, from world (x, z) `origin`."""
    across = [1 / pixel, 0, 0, -origin[0] / pixel - 0.5]
    down = [0, 0, 1 / pixel, -origin[1] / pixel - 0.5]
    return View(np.array([across, down, [0, 0, 0, 1], [0, 1, 0, -low]]), shape[1], shape[0], 0.0, high - low)


@helper
def project(matrix: Floats, x: Lanes, y: Lanes, z: Lanes) -> Point:
    return (
        matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z + matrix[0, 3],
        matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z + matrix[1, 3],
        matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z + matrix[2, 3],
        matrix[3, 0] * x + matrix[3, 1] * y + matrix[3, 2] * z + matrix[3, 3],
    )


@helper
def load_points(points: Float32s, index: int) -> Triple:
    """The `index`-th eight points of an array that ends in (3 axes, 8 lanes)."""
    at = index * 3 * LANES
    x, y, z = load(points, at), load(points, at + LANES), load(points, at + 2 * LANES)
    return to_float64(x), to_float64(y), to_float64(z)


@helper
def least(a: Lanes, b: Lanes) -> Lanes:
    """`b` where either is NaN."""
    return where(a < b, a, b)


@helper
def greatest(a: Lanes, b: Lanes) -> Lanes:
    """`b` where either is NaN."""
    return where(a > b, a, b)


@helper
def pixels(low: Lanes, high: Lanes, start: int, end: int) -> tuple[Lanes, Lanes]:
    """The pixel centres from `low` to `high`, as a range within `start` to `end`. NaN, too, is safe."""
    low, high = greatest(low - _SLACK, start), greatest(high + _SLACK, start)
    return to_int32(ceil(least(low, end))), to_int32(ceil(least(high, end)))


@helper
def edge(a: Point, b: Point) -> Triple:
    """(A, B, C): A column + B row + C is positive on a front-facing triangle's side of the edge."""
    return a[2] * b[1] - a[1] * b[2], a[0] * b[2] - a[2] * b[0], a[1] * b[0] - a[0] * b[1]


@helper
def plane(edges: Edges, a: Lanes, b: Lanes, c: Lanes) -> Triple:
    """(A, B, C) of the corners' values, each weighted by the edge that faces it."""
    first, second, third = edges
    return (
        first[0] * a + second[0] * b + third[0] * c,
        first[1] * a + second[1] * b + third[1] * c,
        first[2] * a + second[2] * b + third[2] * c,
    )
