"""Every texture of a scene, with its mip levels, in one array."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.errors import EqaError
from express_eqa.world.meshes.images import decode_image, image_size
from express_eqa.world.meshes.limits import MAX_TEXELS, MAX_TEXTURE_SIDE
from express_eqa.world.meshes.parts import EncodedImage, Material
from express_eqa.world.raster.compiled import kernel
from express_eqa.world.raster.threads import for_each

_LEVELS = MAX_TEXTURE_SIDE.bit_length() + 1
FIRST_LEVEL, WIDTH, HEIGHT, LAST_LEVEL, WRAP_U, WRAP_V, BLOCKY, LEAST_ALPHA = range(8)
"""The columns of `Atlas.surfaces`. `FIRST_LEVEL` is a place in `Atlas.starts`."""


class Atlas(NamedTuple):
    texels: NDArray[np.uint32]
    """RGBA, red in the lowest byte. The first is white."""
    starts: NDArray[np.uint32]
    """The first texel of each mip level of each image, after that of the white one."""
    surfaces: NDArray[np.int32]
    """How each material is sampled. One with no texture has the white texel, at `FIRST_LEVEL` 0."""


def build_atlas(materials: Sequence[Material]) -> Atlas:
    images = list(dict.fromkeys(material.texture.image for material in materials if material.texture))
    levels, total = _lay_out(images)
    texels = np.empty(total, np.uint32)
    texels[:2] = 0xFFFFFFFF
    for_each(lambda index: _fill(texels, levels[index], images[index]), range(len(images)))
    numbers = {image: number for number, image in enumerate(images)}
    surfaces = np.zeros((len(materials), LEAST_ALPHA + 1), np.int32)
    surfaces[:, [WIDTH, HEIGHT]] = 1
    for index, material in enumerate(materials):
        if texture := material.texture:
            number = numbers[texture.image]
            size = levels[number, 0, 1:]
            last_level = int(size.max()).bit_length() - 1 if texture.mipmapped else 0
            least_alpha = np.clip(255 * material.cutoff / max(material.opacity, 1e-6), 0, 255)
            first_level = 1 + number * _LEVELS
            surfaces[index] = (first_level, *size, last_level, *texture.wrap, texture.blocky, least_alpha)
    return Atlas(texels, np.append(0, levels[..., 0]).astype(np.uint32), surfaces)


def _lay_out(images: Sequence[EncodedImage]) -> tuple[NDArray[np.int64], int]:
    """(images, levels, 3): first texel, width and height. The white image takes two levels' texels."""
    levels, total, full_size = np.zeros((len(images), _LEVELS, 3), np.int64), 2, 0
    for number, image in enumerate(images):
        width, height = image_size(image)
        full_size += width * height
        if full_size > MAX_TEXELS:
            raise EqaError(f"With {image.name}, the textures pass the limit of {MAX_TEXELS:,} pixels in all.")
        for level in range(_LEVELS):
            levels[number, level] = total, width, height
            total += width * height
            width, height = max(width // 2, 1), max(height // 2, 1)
    return levels, total


def _fill(texels: NDArray[np.uint32], levels: NDArray[np.int64], image: EncodedImage) -> None:
    chain = [texels[start : start + width * height].reshape(height, width) for start, width, height in levels]
    chain[0][:] = decode_image(image).view(np.uint32)[..., 0]
    for larger, smaller in pairwise(chain):
        _halve(larger, smaller)


@kernel
def _halve(larger: NDArray[np.uint32], smaller: NDArray[np.uint32]) -> None:
    """Average squares of four texels, two channels at a time."""
    (height, width), pairs, half = larger.shape, 0x00FF00FF, 0x00020002
    for y in range(smaller.shape[0]):
        # The scaling spreads an odd size's spare row and column, so that the picture does not drift.
        top = (2 * y + 1) * height // (2 * smaller.shape[0])
        upper, lower = larger[max(top - 1, 0)], larger[top]
        step = width / smaller.shape[1]
        for x in range(smaller.shape[1]):
            right = int((x + 0.5) * step)
            left = max(right - 1, 0)
            a, b, c, d = upper[left], upper[right], lower[left], lower[right]
            even = (a & pairs) + (b & pairs) + (c & pairs) + (d & pairs) + half
            odd = (a >> 8 & pairs) + (b >> 8 & pairs) + (c >> 8 & pairs) + (d >> 8 & pairs) + half
            smaller[y, x] = (even >> 2 & pairs) | (odd >> 2 & pairs) << 8
