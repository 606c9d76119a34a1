"""An agent's map layers as translucent pictures, a pixel a cell."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from express_eqa.base.contract import MapLayers
from express_eqa.base.regions import REGIONS

_REGION_COLOURS = (
    "#00a6c8", "#8e5bd8", "#d9480f", "#6b7280", "#e8a200", "#0ca678", "#e0457b", "#3b6fe0", "#a3b800",
    "#5f3dc4", "#b08968", "#2f9e44", "#15aabf", "#c2255c", "#846358", "#f783ac", "#74b816", "#364fc7",
    "#be4bdb", "#adb5bd",
)  # fmt: skip
REGION_COLOURS = dict(zip(REGIONS, _REGION_COLOURS, strict=True))

_CLEAR = (0, 0, 0, 0)
_EXPLORED = [_CLEAR, (56, 150, 255, 42), (56, 150, 255, 105)]
_REGIONS = [_CLEAR, *((*ImageColor.getrgb(colour), 150) for colour in _REGION_COLOURS)]
_VALUE_LEVELS = 32
_VALUE = [
    (round(255 - 35 * share), round(205 - 175 * share), round(40 + 50 * share), round(200 * share**1.2))
    for share in np.linspace(0, 1, _VALUE_LEVELS)
]
_USUAL = ("free", "explored", "value", "regions")
_OWN_COLOURS = ("#0b8f7a", "#c2255c", "#7a5c00", "#5f3dc4", "#d9480f", "#1864ab")
OWN = "own-"
"""Comes before the name of any other layer, so that it is never taken for one of ours."""


class Layer(NamedTuple):
    picture: Image.Image
    """With a palette."""
    key: dict[str, str]
    """Colours, by what they stand for."""


def drawn_layers(maps: MapLayers) -> dict[str, Layer]:
    """`explored`, `value`, `regions` and the agent's own, of those that have something to show."""
    layers = {name: layer for name, layer in maps.layers.items() if layer.ndim == 2 and layer.size}
    drawn = {}
    if shades := [
        (layers[name] != 0) * n for n, name in enumerate(("free", "explored"), 1) if name in layers
    ]:
        drawn["explored"] = Layer(_paint(np.maximum.reduce(shades), _EXPLORED), {})
    if "value" in layers:
        values = np.nan_to_num(layers["value"].astype(np.float32)).clip(0)
        if highest := values.max():
            drawn["value"] = Layer(_paint(np.rint(values / highest * (_VALUE_LEVELS - 1)), _VALUE), {})
    if "regions" in layers and (labelled := _labelled(layers["regions"])).any():
        named = (REGIONS[int(index)] for index in np.unique(layers["regions"][labelled]))
        picture = _paint(np.where(labelled, layers["regions"] + 1, 0), _REGIONS)
        drawn["regions"] = Layer(picture, {region: REGION_COLOURS[region] for region in named})
    own = (name for name in layers if name not in _USUAL)
    for name, colour in zip(own, itertools.cycle(_OWN_COLOURS)):
        if layer := _own_layer(name, layers[name], colour):
            drawn[OWN + name] = layer
    return drawn


def _own_layer(name: str, cells: NDArray[Any], colour: str) -> Layer | None:
    """One colour, denser towards the highest value. Clear at NaN, and at 0 where nothing is lower."""
    values = cells.astype(np.float64)
    shown = np.isfinite(values)
    if not values[shown].any():
        return None
    low, high = values[shown].min(), values[shown].max()
    shown &= (values != 0) | (low < 0)
    shares = (values - low) / (high - low) if high > low else np.ones_like(values)
    alphas = np.linspace(30, 190, _VALUE_LEVELS).round()
    palette = [_CLEAR, *((*ImageColor.getrgb(colour), alpha) for alpha in alphas)]
    picture = _paint(np.where(shown, 1 + np.rint(shares * (_VALUE_LEVELS - 1)), 0), palette)
    return Layer(picture, {name if cells.dtype == bool else f"{name}: {low:.3g} to {high:.3g}": colour})


def _labelled(labels: NDArray[Any]) -> NDArray[np.bool_]:
    return (labels >= 0) & (labels < len(REGIONS))


def _paint(indices: NDArray[Any], palette: list[Any]) -> Image.Image:
    picture = Image.fromarray(indices.astype(np.uint8))
    picture.putpalette(np.array(palette, np.uint8).tobytes(), "RGBA")
    return picture
