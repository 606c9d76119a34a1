"""Reading textures between their texels, as OpenGL does, for eight pixels at once."""

import numpy as np
from numpy.typing import NDArray

from express_eqa.world.meshes.parts import Wrap
from express_eqa.world.raster.compiled import helper
from express_eqa.world.raster.lanes import Lanes, bits, floor, gather, to_float64, to_int32, where
from express_eqa.world.raster.projection import greatest, least

_REPEAT, _MIRROR = int(Wrap.REPEAT), int(Wrap.MIRROR)
_TWO_CHANNELS = 0x00FF00FF
Pair = tuple[Lanes, Lanes]
Colour = tuple[Lanes, Lanes]
"""Red and blue at bits 0 and 16, so that one multiplication weights both, and green."""


@helper
def wrapped(coordinate: Lanes, wrap: Lanes) -> Lanes:
    """Brought into [0, 1]. NaN, too, gives a safe value."""
    if bits(wrap == _MIRROR):
        folded = coordinate - 2 * floor(coordinate / 2) - 1
        coordinate = where(wrap == _MIRROR, 1 - greatest(folded, 0 - folded), coordinate)
    return least(greatest(where(wrap == _REPEAT, coordinate - floor(coordinate), coordinate), 0), 1)


@helper
def nearest_texel(u: Lanes, v: Lanes, size: Pair, wrap: Pair) -> Lanes:
    """Its place among a level's texels."""
    column = least(to_int32(wrapped(u, wrap[0]) * to_float64(size[0])), size[0] - 1)
    return least(to_int32(wrapped(v, wrap[1]) * to_float64(size[1])), size[1] - 1) * size[0] + column


@helper
def fetch(texels: NDArray[np.uint32], places: Lanes) -> Colour:
    found = gather(texels, places)
    return found & _TWO_CHANNELS, found >> 8 & 255


@helper
def mix(first: Colour, second: Colour, weight: Lanes) -> Colour:
    """Between two colours, by `weight` out of 256."""
    return (
        (first[0] << 8) + (second[0] - first[0]) * weight + 0x00800080 >> 8 & _TWO_CHANNELS,
        (first[1] << 8) + (second[1] - first[1]) * weight + 0x80 >> 8,
    )


@helper
def _neighbours(coordinate: Lanes, size: Lanes, wrap: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The texels either side of a wrapped coordinate, and the second one's weight."""
    fixed = to_int32(coordinate * to_float64(size << 8) + 128.5)
    second, repeats = fixed >> 8, wrap == _REPEAT
    first = where(second == 0, where(repeats, size - 1, 0), second - 1)
    return first, where(second >= size, where(repeats, 0, size - 1), second), fixed & 255


@helper
def bilinear(texels: NDArray[np.uint32], start: Lanes, size: Pair, wrap: Pair, u: Lanes, v: Lanes) -> Colour:
    """The colour at wrapped (u, v) in the level that begins at texel `start`."""
    left, right, across = _neighbours(u, size[0], wrap[0])
    top, bottom, down = _neighbours(v, size[1], wrap[1])
    upper, lower = start + top * size[0], start + bottom * size[0]
    above = mix(fetch(texels, upper + left), fetch(texels, upper + right), across)
    below = mix(fetch(texels, lower + left), fetch(texels, lower + right), across)
    return mix(above, below, down)
