"""Textures as they come out of stitching photographs."""

import zlib

import numpy as np
from scipy import ndimage

from express_eqa.base.geometry import Rgb
from express_eqa.houses.modelling.patterns import noise
from express_eqa.houses.modelling.textures import texture

_BLUR_PIXELS = 0.8, 3.0
_WOBBLE_PIXELS = 0.6
_DAYLIGHT = 0.55
"""How far the view through a window is burnt out to white."""


def scanned_texture(name: str) -> Rgb:
    """Soft everywhere, smeared in patches, and with lines that are no longer straight. It still tiles."""
    rng = np.random.default_rng([zlib.crc32(name.encode()), *b"scan"])
    pixels = texture(name).astype(np.float32)
    height, width, _ = pixels.shape
    size = max(height, width)
    down, across, patches = (noise(rng, size / share, size=size)[:height, :width] for share in (25, 25, 12))
    places = np.mgrid[:height, :width] + _WOBBLE_PIXELS * np.stack([down, across])
    channels = [ndimage.map_coordinates(pixels[..., k], places, order=1, mode="grid-wrap") for k in range(3)]
    soft, smeared = (
        ndimage.gaussian_filter(np.stack(channels, axis=-1), (blur, blur, 0), mode="wrap")
        for blur in _BLUR_PIXELS
    )
    mixed = soft + (smeared - soft) * patches.clip(0, 1)[..., None]
    if name.startswith("view"):
        mixed += (255 - mixed) * _DAYLIGHT
    scanned: Rgb = mixed.round().astype(np.uint8)
    return scanned
