"""Decoding textures: Basis Universal, KTX2, and the usual image formats."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from express_eqa.base.errors import EqaError
from express_eqa.world.meshes.limits import MAX_TEXTURE_SIDE, refuse_above
from express_eqa.world.meshes.parts import EncodedImage

_BASIS_SIGNATURES = (b"sB", b"\xabKTX 20")
_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "BMP", "TIFF", "GIF", "TGA")
_LARGEST_KEPT = 8192
"""Pixels a side. With its mip levels, the next size would take 1.4 GB."""
_STRIP = 256

# Pillow's own guard would refuse the 16K textures that scanning apps export. Ours is checked below.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_TEXTURE_SIDE**2)


def image_size(image: EncodedImage) -> tuple[int, int]:
    """The (width, height) that `decode_image` gives, from the header alone."""
    with _opened(image) as opened:
        return _kept_size(opened.width, opened.height)


def decode_image(image: EncodedImage) -> NDArray[np.uint8]:
    """(height, width, 4) RGBA, with row 0 at the top. An image over 8,192 pixels on a side is halved."""
    with _opened(image) as opened:
        size = _kept_size(opened.width, opened.height)
        if isinstance(opened, Image.Image):
            opened.draft(None, size)  # JPEG can be decoded at half its size.
            return np.asarray(opened.convert("RGBA")) if opened.size == size else _halved(opened)
        pixels: NDArray[np.uint8] = opened.transcode("rgba8").data
        if pixels.shape[:2] != (opened.height, opened.width):
            raise ValueError("its header disagrees with its data")
        if (opened.width, opened.height) != size:
            pixels = _halved(Image.fromarray(pixels))
        return pixels[::-1] if opened.y_flipped else pixels


def _kept_size(width: int, height: int) -> tuple[int, int]:
    return (width, height) if max(width, height) <= _LARGEST_KEPT else ((width + 1) // 2, (height + 1) // 2)


def _halved(image: Image.Image) -> NDArray[np.uint8]:
    """A strip at a time, since each copy of the whole takes a gigabyte."""
    pixels = np.empty((*_kept_size(*image.size)[::-1], 4), np.uint8)
    for top in range(0, image.height, _STRIP):
        strip = image.crop((0, top, image.width, min(top + _STRIP, image.height)))
        # Band by band, or else colour would be lost wherever alpha is 0, even in an opaque material.
        bands = [band.reduce(2) for band in strip.convert("RGBA").split()]
        pixels[top // 2 : (top + _STRIP) // 2] = np.stack([np.asarray(band) for band in bands], axis=2)
    return pixels


@contextmanager
def _opened(image: EncodedImage) -> Iterator[Any]:
    try:
        if image.data.startswith(_BASIS_SIGNATURES):
            opened = _open_basis(image.data)
        else:
            opened = Image.open(io.BytesIO(image.data), formats=_FORMATS)
        refuse_above(max(opened.width, opened.height), MAX_TEXTURE_SIDE, "pixels on a side")
        yield opened
    except UnidentifiedImageError as error:
        raise EqaError(f"Cannot read {image.name}: it is not Basis, KTX2, {', '.join(_FORMATS)}.") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise EqaError(f"Cannot read {image.name}: {str(error).rstrip('.')}.") from error


def _open_basis(data: bytes) -> Any:
    try:
        import opengl_basisu
    except ImportError as error:
        raise ValueError(
            "Basis textures need opengl-basisu, which has no wheel for Linux on arm64. "
            "Use HM3D's JPEG edition (the *-glb-v0.2.tar archives), with the navmeshes beside it"
        ) from error
    return opengl_basisu.open(data)
