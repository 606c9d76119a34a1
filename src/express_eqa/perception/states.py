"""Open or closed, on or off, made or unmade. A small chat model mostly guesses these."""

from typing import NamedTuple

import numpy as np

from express_eqa.base.geometry import Rgb
from express_eqa.models.protocols import EmbeddingModel
from express_eqa.perception import prompts
from express_eqa.perception.household import KIND_NAMED
from express_eqa.perception.plan import State
from express_eqa.text.phrases import last_noun


class Contrast(NamedTuple):
    """Two captions, and the difference of their similarities, times 100, at which they are equally likely."""

    first: str
    second: str
    even: float


_OPEN = "an open {thing}", "a closed {thing}"
_DRAWER = Contrast("a {thing} with an open drawer pulled out", "a {thing} with all its drawers closed", 0.7)
_COVERING = Contrast("a window", "closed {thing}", -3.8)
_FLAME = Contrast("a {thing} with a burning flame", "an unlit {thing}", -2.5)
_LIGHT = Contrast("a lit {thing}", "an unlit {thing}", -1.0)
CONTRASTS: dict[tuple[State, str], Contrast] = {
    ("open", ""): Contrast(*_OPEN, 0.8),
    ("open", "curtains"): _COVERING,
    ("open", "curtain"): _COVERING,
    ("open", "blinds"): _COVERING,
    ("open", "window"): Contrast(*_OPEN, 2.0),
    ("open", "door"): Contrast(*_OPEN, 1.3),
    ("open", "cabinet"): Contrast(*_OPEN, -0.7),
    ("open", "toilet"): Contrast(*_OPEN, -0.6),
    ("open", "laptop"): Contrast(*_OPEN, 0.0),
    ("open", "oven"): Contrast(*_OPEN, -0.5),
    ("open", "wardrobe"): Contrast(*_OPEN, -3.0),
    ("open", "dishwasher"): Contrast(*_OPEN, -2.0),
    ("open", "dryer"): Contrast(*_OPEN, 1.3),
    ("open", "machine"): Contrast(*_OPEN, 1.3),
    ("open", "microwave"): Contrast(*_OPEN, 1.8),
    ("open", "dresser"): _DRAWER,
    ("open", "nightstand"): _DRAWER,
    ("open", "desk"): _DRAWER,
    ("open", "drawer"): _DRAWER,
    ("open", "filing cabinet"): _DRAWER,
    ("made", ""): Contrast("a neatly made {thing}", "a messy unmade {thing}", 0.6),
    ("on", "sink"): Contrast("a tap with water pouring out", "a tap that is turned off", -4.8),
    ("on", "fireplace"): _FLAME,
    ("on", "candle"): _FLAME,
    ("on", "lamp"): _LIGHT,
    ("on", "light"): _LIGHT,
}
"""By the first state, and the thing or its last word. Each `even` was read off generated and real homes."""
_GLOWING, _BURNING = 0.005, 0.0002
"""The shares of a crop's pixels from which a light, and a flame, count as lit."""


def state_odds(state: State, thing: str, crop: Rgb, embedding: EmbeddingModel) -> float | None:
    """The log odds of `open`, `on` or `made`. None where there are no captions for such a thing."""
    contrast = next(
        filter(None, (CONTRASTS.get((state, key)) for key in (thing, last_noun(thing), ""))), None
    )
    if contrast is None:
        return None
    captions = [prompts.THING_PHOTO.format(thing=text.format(thing=thing)) for text in contrast[:2]]
    first, second = embedding.embed_texts(captions, fixed=thing in KIND_NAMED)
    odds = 100 * float((first - second) @ embedding.embed_image(crop)[0]) - contrast.even
    if contrast not in (_LIGHT, _FLAME):
        return odds
    height, width, _ = crop.shape
    red, green, blue = np.moveaxis(
        crop[height // 8 : -height // 8, width // 8 : -width // 8].astype(int), 2, 0
    )
    if contrast == _FLAME:
        burning = (red > 235) & (green > 90) & (green < 225) & (blue < 90)
        return odds + (0.5 if burning.mean() > _BURNING else -1.5)
    # Daylight and white paint can be as bright as a lamp, but are not as warm.
    bright = (red >= 250) & (green > 200)
    glow = (bright & (red - blue > 25)).mean() + 0.015 * bright.mean()
    return odds + float(np.clip(2 * np.log(glow / _GLOWING + 1e-9), -2, 3))
