"""Poses, cameras and boxes in Habitat's frame: metres, Y up, -Z forward."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from express_eqa.base.schema import Settings

Vec3 = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
"""(w, x, y, z)."""
Floats = NDArray[np.float64]
Rgb = NDArray[np.uint8]
"""(height, width, 3), row 0 at the top."""
Depth = NDArray[np.float32]
"""(height, width) z-depth in metres, 0 where nothing is hit."""


def vec3(values: Iterable[float]) -> Vec3:
    """Three finite plain floats, or a ValueError."""
    x, y, z = _finite(values, 3, "a position")
    return x, y, z


def _finite(values: Iterable[float], count: int, what: str) -> list[float]:
    numbers = [float(value) for value in values]
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise ValueError(f"{what} must be {count} finite numbers, not {numbers}")
    return numbers


def yaw_towards(dx: float, dz: float) -> float:
    """The yaw, in radians, that faces along (dx, dz). Positive yaw turns left."""
    return math.atan2(-dx, -dz)


def wrap_angle(radians: float) -> float:
    """The same angle in [-pi, pi]."""
    return math.remainder(radians, math.tau)


@dataclass(frozen=True)
class Pose:
    """Where an agent stands (its feet, on the navmesh) and how it is turned."""

    position: Vec3
    rotation: Quaternion = (1.0, 0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        rotation = _finite(self.rotation, 4, "a rotation (w, x, y, z)")
        norm = math.hypot(*rotation)
        if norm < 1e-6:
            raise ValueError("a rotation (w, x, y, z) cannot be all zeros")
        # Nearly unit rotations stay as written, so that a stored pose reads back bit for bit.
        scale = 1.0 if abs(norm - 1) < 1e-5 else norm
        object.__setattr__(self, "position", vec3(self.position))
        object.__setattr__(self, "rotation", tuple(part / scale for part in rotation))

    @classmethod
    def facing(cls, position: Iterable[float], yaw: float) -> "Pose":
        """A level pose turned by `yaw` radians about +Y."""
        half = wrap_angle(yaw) / 2
        return cls(vec3(position), (math.cos(half), 0.0, math.sin(half), 0.0))

    def turned(self, radians: float) -> "Pose":
        """The same pose after a turn to the left about the world's +Y. Any pitch and roll are kept."""
        cos, sin = math.cos(radians / 2), math.sin(radians / 2)
        w, x, y, z = self.rotation
        return Pose(
            self.position, (cos * w - sin * y, cos * x + sin * z, cos * y + sin * w, cos * z - sin * x)
        )

    @property
    def matrix(self) -> Floats:
        """(3, 3) rotation from the agent's axes to the world's."""
        norm = math.hypot(*self.rotation)
        w, x, y, z = (part / norm for part in self.rotation)
        return np.array(
            [
                [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
                [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
                [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
            ]
        )

    @property
    def yaw(self) -> float:
        """Heading in radians: forward is (-sin yaw, 0, -cos yaw)."""
        w, x, y, z = self.rotation
        return math.atan2(2 * (x * z + w * y), w * w - x * x - y * y + z * z)


class Camera(Settings):
    """A pinhole RGB-D camera carried above the agent's position."""

    width: int = Field(512, ge=16, le=4096)
    """Pixels."""
    height: int = Field(512, ge=16, le=4096)
    """Pixels."""
    hfov_degrees: float = Field(90.0, gt=0, lt=180)
    """Horizontal field of view."""
    mount_height: float = Field(1.5, ge=0)
    """Metres above the agent's position."""
    tilt_degrees: float = Field(0.0, ge=-90, le=90)
    """Positive looks up."""

    @property
    def focal_length(self) -> float:
        """In pixels, along both axes."""
        return self.width / (2 * math.tan(math.radians(self.hfov_degrees) / 2))

    def placement(self, pose: Pose) -> tuple[Floats, Floats]:
        """The camera's (3, 3) rotation into the world and its (3,) position, for an agent at `pose`."""
        rotation, (x, y, z) = pose.matrix, pose.position
        if self.tilt_degrees:
            cos, sin = math.cos(math.radians(self.tilt_degrees)), math.sin(math.radians(self.tilt_degrees))
            rotation = rotation @ np.array([[1.0, 0.0, 0.0], [0.0, cos, -sin], [0.0, sin, cos]])
        return rotation, np.array([x, y + self.mount_height, z])

    def project(self, pose: Pose, points: ArrayLike) -> Floats:
        """World points (n, 3) as (column, row, z-depth). Pixel (i, j) spans [i, i + 1) by [j, j + 1).

        Columns and rows mean nothing where the depth is not positive.
        """
        rotation, eye = self.placement(pose)
        local = (np.asarray(points, dtype=np.float64).reshape(-1, 3) - eye) @ rotation
        depth = -local[:, 2]
        scale = self.focal_length / np.maximum(depth, 1e-9)
        return np.stack(
            [self.width / 2 + local[:, 0] * scale, self.height / 2 - local[:, 1] * scale, depth], axis=1
        )

    def unproject(self, pose: Pose, depth: Depth, stride: int = 1) -> Floats:
        """The world point of every `stride`-th pixel: shape `depth[::stride, ::stride].shape + (3,)`.

        A pixel with no depth lands on the camera itself.
        """
        rotation, eye = self.placement(pose)
        z = depth[::stride, ::stride].astype(np.float64)
        right = (np.arange(0, self.width, stride) + 0.5 - self.width / 2) / self.focal_length
        up = (self.height / 2 - np.arange(0, self.height, stride) - 0.5) / self.focal_length
        rays = right[None, :, None] * rotation[:, 0] + up[:, None, None] * rotation[:, 1] - rotation[:, 2]
        points: Floats = rays * z[..., None] + eye
        return points


@dataclass(frozen=True)
class Box:
    """A named, axis-aligned box in the world."""

    name: str
    min: Vec3
    max: Vec3

    def __post_init__(self) -> None:
        object.__setattr__(self, "min", vec3(self.min))
        object.__setattr__(self, "max", vec3(self.max))
        if any(low > high for low, high in zip(self.min, self.max, strict=True)):
            raise ValueError(f"box {self.name!r} has its min above its max")

    @property
    def centre(self) -> Vec3:
        return vec3((low + high) / 2 for low, high in zip(self.min, self.max, strict=True))


@dataclass(frozen=True, eq=False)
class Frame:
    """One rendered view."""

    rgb: Rgb
    depth: Depth
