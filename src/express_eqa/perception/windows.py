"""The parts of a frame that are embedded on their own. Their edges follow a 14 x 14 grid of patches."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from express_eqa.base.geometry import Depth, Floats, Rgb
from express_eqa.models.protocols import EmbeddingModel, Window
from express_eqa.perception.colours import BASIC, pixel_colours

Embeddings = NDArray[np.float32]

PATCHES = 14
_SAMPLES = 3
"""Along each side of a patch."""
_COLOUR_SAMPLES = 12
_FAINT_CONTRAST = 8.0
_TILE_STARTS = {1: range(PATCHES), 4: range(0, PATCHES - 3, 2)}
"""By the side of a tile. Single patches say where a thing is, and larger tiles say what it is."""
_PART, _PART_STARTS = 6, (0, 4, 8)
"""In patches: the side of the parts that are enlarged to sharpen a view, and where they start."""
_FROM_THE_WHOLE = 0.5
"""The weight of a tile as the whole frame shows it, against that of its enlargements."""

_SQUARES = [(row, column, side) for side, at in _TILE_STARTS.items() for row in at for column in at]
TILES: tuple[Window, ...] = tuple(
    (column / PATCHES, row / PATCHES, (column + side) / PATCHES, (row + side) / PATCHES)
    for row, column, side in _SQUARES
)
"""Squares in which to look for things."""
STRIPS: tuple[Window, ...] = tuple(
    (column / PATCHES, 3 / PATCHES, (column + 6) / PATCHES, 1.0) for column in range(0, 9, 2)
)
"""Tall overlapping strips, from left to right, in which to recognise rooms."""


@dataclass(frozen=True, eq=False)
class EmbeddedView:
    whole: Embeddings
    tiles: Embeddings
    strips: Embeddings
    blankness: Floats
    """For each patch, from 0 to 1."""
    rgb: Rgb

    @cached_property
    def colours(self) -> Floats:
        """(PATCHES, PATCHES, basic colours): the share of each patch's pixels that has each."""
        side = PATCHES * _COLOUR_SAMPLES
        named = pixel_colours(
            np.array(Image.fromarray(self.rgb).resize((side, side), Image.Resampling.NEAREST))
        )
        patch = np.arange(side) // _COLOUR_SAMPLES
        cells = (patch[:, None] * PATCHES + patch) * len(BASIC) + named
        counts = np.bincount(cells.ravel(), minlength=PATCHES**2 * len(BASIC))
        return counts.reshape(PATCHES, PATCHES, -1) / _COLOUR_SAMPLES**2


def embed_view(model: EmbeddingModel, rgb: Rgb) -> EmbeddedView:
    vectors = model.embed_image(rgb, TILES + STRIPS, rounded=True)
    whole, tiles, strips = np.split(vectors, [1, 1 + len(TILES)])
    return EmbeddedView(whole, tiles, strips, _blankness(rgb), rgb)


def sharpened(model: EmbeddingModel, view: EmbeddedView) -> EmbeddedView:
    """The view with its tiles seen enlarged as well, at nine encodings. It brings small things out."""
    closer, counts = np.zeros_like(view.tiles), np.zeros((len(TILES), 1), np.float32)
    for corner in product(_PART_STARTS, repeat=2):
        part = np.array([*corner, *np.add(corner, _PART)]) / PATCHES
        windows = (np.array(TILES) - np.tile(part[:2], 2)) * PATCHES / _PART
        inside = (np.abs(windows - 0.5) < 0.51).all(axis=1)
        own = list(map(tuple, windows[inside].clip(0, 1).tolist()))
        closer[inside] += model.embed_image(enlarged(view.rgb, tuple(part)), own, rounded=True)[1:]
        counts[inside] += 1
    tiles = _FROM_THE_WHOLE * view.tiles + closer / counts
    return replace(view, tiles=tiles / np.linalg.norm(tiles, axis=1, keepdims=True))


def _blankness(rgb: Rgb) -> Floats:
    coarse = np.array(Image.fromarray(rgb).resize((PATCHES * _SAMPLES,) * 2, Image.Resampling.BOX), float)
    contrast = coarse.reshape(PATCHES, _SAMPLES, PATCHES, _SAMPLES, 3).std(axis=(1, 3)).max(axis=2)
    return np.asarray(np.clip(1 - contrast / _FAINT_CONTRAST, 0, 1))


def by_patch(tile_values: Floats) -> Floats:
    """(PATCHES, PATCHES) means over the tiles that hold each patch, each size of tile counting equally."""
    values: Floats = _tile_shares() @ tile_values
    return values


@cache
def _tile_shares() -> Floats:
    shares = np.zeros((len(_TILE_STARTS), PATCHES, PATCHES, len(TILES)))
    for tile, (row, column, side) in enumerate(_SQUARES):
        shares[list(_TILE_STARTS).index(side), row : row + side, column : column + side, tile] = 1
    return np.asarray((shares / shares.sum(axis=3, keepdims=True)).mean(axis=0))


def enlarged(rgb: Rgb, window: Window) -> Rgb:
    """That part of the frame, at the frame's size."""
    image = Image.fromarray(rgb)
    left, top, right, bottom = np.clip(window, 0, 1) * np.tile(image.size, 2)
    return np.array(image.resize(image.size, Image.Resampling.BICUBIC, box=(left, top, right, bottom)))


def window_round(patches: NDArray[np.bool_], margin: float, smallest: float) -> Window:
    """A window of the frame's shape that holds those patches, `margin` times over."""
    rows, columns = np.nonzero(patches)
    low, high = np.array([[columns.min(), rows.min()], [columns.max() + 1, rows.max() + 1]]) / PATCHES
    side = min(max((high - low).max() * margin, smallest), 1)
    left, top = np.clip((low + high - side) / 2, 0, 1 - side)
    return left, top, left + side, top + side


def round_peak(odds: Floats, fall: float) -> NDArray[np.bool_]:
    """The connected patches whose log odds are within `fall` of the highest."""
    labels, _ = ndimage.label(odds >= odds.max() - fall, np.ones((3, 3)))
    return np.asarray(labels == labels.flat[odds.argmax()])


def patch_depths(depth: Depth) -> Floats:
    """The median depth of each patch."""
    rows, columns = (((np.arange(PATCHES * _SAMPLES) + 0.5) * n / (PATCHES * _SAMPLES)) for n in depth.shape)
    coarse = depth[np.ix_(rows.astype(int), columns.astype(int))].astype(np.float64)
    return np.asarray(np.median(coarse.reshape(PATCHES, _SAMPLES, PATCHES, _SAMPLES), axis=(1, 3)))


def centre_columns(windows: tuple[Window, ...]) -> list[float]:
    """As shares of the frame's width."""
    return [(left + right) / 2 for left, _, right, _ in windows]
