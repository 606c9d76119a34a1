"""What every mesh reader returns: triangles in parts, one material each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Float32s = NDArray[np.float32]
Indices = NDArray[np.int32]


class Wrap(IntEnum):
    """What a texture does outside [0, 1], by glTF's codes."""

    REPEAT = 10497
    CLAMP = 33071
    MIRROR = 33648


@dataclass(frozen=True, eq=False)
class EncodedImage:
    """An image file's bytes. Decoding waits until something is drawn."""

    name: str
    """For messages: the mesh file, and which of its images this is."""
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Texture:
    image: EncodedImage
    wrap: tuple[Wrap, Wrap] = (Wrap.REPEAT, Wrap.REPEAT)
    blocky: bool = False
    """Magnify without blending texels."""
    mipmapped: bool = True


@dataclass(frozen=True)
class Material:
    colour: tuple[float, float, float] = (1.0, 1.0, 1.0)
    """Multiplies the texture and the vertex colours."""
    texture: Texture | None = None
    unlit: bool = False
    """The file says that its colours already hold the light."""
    linear: bool = False
    """`colour` and the vertex colours are linear light, as in glTF, and not display values."""
    double_sided: bool = False
    opacity: float = 1.0
    cutoff: float = 0.0
    """Nothing is drawn where `opacity` times the texture's alpha is below this."""


def blend_cutoff(opacity: float) -> float:
    """The cutoff that stands in for blending. Glass, often modelled up to 70% opaque, is left out."""
    return 0.5 if opacity > 0.71 else 1.0


@dataclass(frozen=True, eq=False)
class Part:
    vertices: Float32s
    """(n, 3)."""
    triangles: Indices
    """(m, 3), counter-clockwise seen from the front."""
    material: Material = field(default_factory=Material)
    uvs: Float32s | None = None
    """(n, 2), with (0, 0) at the image's top left."""
    colours: Float32s | None = None
    """(n, 3) from 0 to 1."""
    names: tuple[str, ...] = ()
    """Whatever the file calls it, the groups that it is in, and its material."""

    def __post_init__(self) -> None:
        # The kernels do not check bounds, so nothing unchecked may become a part.
        count = len(self.vertices)
        if self.triangles.size and not 0 <= self.triangles.min() <= self.triangles.max() < count:
            raise ValueError(f"a triangle names a vertex outside the {count} that there are")
        for name, values, width in (
            ("positions", self.vertices, 3),
            ("texture coordinates", self.uvs, 2),
            ("vertex colours", self.colours, 3),
        ):
            if values is not None and values.shape != (count, width):
                raise ValueError(f"the {name} have shape {values.shape} in place of {(count, width)}")
        if not np.isfinite(self.vertices).all():
            raise ValueError("a vertex position is not a finite number")

    def transformed(self, matrix: NDArray[np.float64]) -> "Part":
        """Moved by a (4, 4) matrix. Fronts stay fronts under a mirror."""
        if np.array_equal(matrix, np.eye(4)):
            return self
        linear = matrix[:3, :3]
        with np.errstate(all="ignore"):
            # A matrix product would wake BLAS's threads, and round differently from machine to machine.
            x, y, z = self.vertices.T
            vertices = np.stack([a * x + b * y + c * z + d for a, b, c, d in matrix[:3]], 1).astype(
                np.float32
            )
            mirrored = np.linalg.det(linear) < 0
        return replace(self, vertices=vertices, triangles=self.triangles[:, :: -1 if mirrored else 1])


def join_parts(parts: Sequence[Part]) -> tuple[Float32s, Indices]:
    """All the vertices (n, 3) and triangles (m, 3), in the parts' order."""
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    triangles = [part.triangles + start for part, start in zip(parts, starts, strict=False)]
    return np.concatenate([part.vertices for part in parts]), np.concatenate(triangles, dtype=np.int32)


def part_bounds(parts: Sequence[Part]) -> NDArray[np.float64]:
    """(2, 3): the least and greatest coordinates."""
    columns = [np.ascontiguousarray(part.vertices.T) for part in parts]
    lows, highs = [each.min(axis=1) for each in columns], [each.max(axis=1) for each in columns]
    return np.array([np.min(lows, axis=0), np.max(highs, axis=0)], dtype=np.float64)


def area_vectors(corners: NDArray[np.floating]) -> NDArray[np.float64]:
    """(m, 3) front normals of triangles (m, 3, 3), each as long as its triangle's area."""
    edges = (corners[:, 1:] - corners[:, :1]).astype(np.float64)
    return np.cross(edges[:, 0], edges[:, 1]) / 2


def _take_vertices(part: Part, chosen: NDArray[np.integer], triangles: Indices) -> Part:
    """A part of the `chosen` vertices, which `triangles` number from 0."""
    uvs, colours = (None if values is None else values[chosen] for values in (part.uvs, part.colours))
    return Part(part.vertices[chosen], triangles, part.material, uvs, colours, part.names)


def without_unused_vertices(part: Part) -> Part:
    used = np.zeros(len(part.vertices), bool)
    used[part.triangles] = True
    if used.all():
        return part
    return _take_vertices(part, np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[part.triangles])


def split_corners(part: Part) -> Part:
    """With three vertices of its own for each triangle."""
    count = part.triangles.size
    return _take_vertices(part, part.triangles.ravel(), np.arange(count, dtype=np.int32).reshape(-1, 3))
