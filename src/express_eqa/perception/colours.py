"""The everyday colour of each pixel, which settles what a small model only guesses at."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from express_eqa.base.geometry import Floats, Rgb
from express_eqa.text.terms import names, read_terms

BASIC = (
    "white",
    "gray",
    "black",
    "beige",
    "brown",
    "red",
    "pink",
    "orange",
    "yellow",
    "green",
    "blue",
    "purple",
)
COMMON = ("white", "gray", "silver", "black", "brown", "beige", "cream", "tan", "charcoal")
"""The colours of walls, floors and wood, which single nothing out."""
_PASSES_FOR: dict[str, dict[str, float]] = {
    "white": {"gray": 0.3, "beige": 0.3}, "gray": {"white": 0.3, "black": 0.3}, "black": {"gray": 0.2},
    "beige": {"white": 0.3, "brown": 0.3}, "brown": {"orange": 0.4, "beige": 0.3}, "red": {"pink": 0.3},
    "pink": {"purple": 0.3, "red": 0.2}, "orange": {"brown": 0.2}, "yellow": {"beige": 0.15},
    "silver": {"gray": 1, "white": 0.5}, "charcoal": {"gray": 1, "black": 1}, "tan": {"beige": 1, "brown": 1},
    "cream": {"white": 1, "beige": 1}, "burgundy": {"red": 1, "brown": 0.3},
    "gold": {"yellow": 1, "orange": 1}, "olive": {"green": 1, "yellow": 0.3},
    "teal": {"green": 1, "blue": 1}, "navy": {"blue": 1, "black": 0.3},
}  # fmt: skip
"""How far a pixel of each basic colour counts towards a named one, since light and shade shift them."""
_LEVELS = 32


def pixel_colours(rgb: Rgb) -> NDArray[np.intp]:
    """Each pixel's index into `BASIC`."""
    red, green, blue = np.moveaxis(rgb // (256 // _LEVELS), -1, 0)
    return np.asarray(_table()[red, green, blue])


def colour_weights(colour: str) -> Floats | None:
    """How far each of `BASIC` counts as that colour. None for a word that is no known colour."""
    shares = _PASSES_FOR.get(colour, {}) | ({colour: 1.0} if colour in BASIC else {})
    return np.array([shares.get(name, 0.0) for name in BASIC]) if shares else None


def basic_name(text: str) -> str:
    """The basic colour that a text comes to, so that "Silver." equals "grey". Else the text itself."""
    said = next(iter(names(read_terms(text), "colour")), text)
    passes_for = _PASSES_FOR.get(said, {})
    return said if said in BASIC else max(passes_for, key=passes_for.__getitem__, default=said)


@cache
def _table() -> NDArray[np.intp]:
    levels = ((np.indices((_LEVELS,) * 3) + 0.5) * 256 / _LEVELS).astype(np.uint8)
    cube = Image.fromarray(np.moveaxis(levels, 0, -1).reshape(_LEVELS, -1, 3))
    hue, saturation, value = np.moveaxis(np.array(cube.convert("HSV")) / 255, -1, 0)
    hue = hue * 360
    plain = (saturation < 0.13) | (saturation * value < 0.07)
    warm = (hue >= 14) & (hue < 44)
    rules = (
        ("black", (value < 0.15) | (plain & (value < 0.27))),
        ("white", plain & (value > 0.74)),
        ("gray", plain),
        ("beige", warm & (saturation < 0.36) & (value > 0.55)),
        ("orange", warm & (saturation > 0.68) & (value > 0.62)),
        ("brown", warm),
        ("yellow", (hue >= 44) & (hue < 70)),
        ("green", (hue >= 70) & (hue < 178)),
        ("blue", (hue >= 178) & (hue < 255)),
        ("purple", (hue >= 255) & (hue < 310)),
        ("pink", ((hue >= 310) & (hue < 338)) | ((saturation < 0.45) & (value > 0.55))),
    )
    names = np.select(
        [rule for _, rule in rules], [BASIC.index(name) for name, _ in rules], BASIC.index("red")
    )
    return names.reshape((_LEVELS,) * 3)
