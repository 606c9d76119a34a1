"""Laying rooms side by side: a block of living rooms, and a wing along a hallway."""

from dataclasses import dataclass

import numpy as np

from express_eqa.houses.plan.programme import ROOM_TYPES, STAIRWELLS
from express_eqa.houses.plan.rect import Rect

_LONGEST_ASPECT = 1.8
_CHANCE_IN_BLOCK = {
    "living room": 0.9, "kitchen": 0.8, "dining room": 0.8, "entryway": 0.6, "garage": 0.5, "rec room": 0.4,
    "laundry room": 0.25, "office": 0.2,
}  # fmt: skip


@dataclass(frozen=True)
class Tile:
    """A room out to the middle of its walls."""

    label: str
    rect: Rect


_Wish = tuple[str, float]
"""A label and an area."""


def tile_rooms(labels: list[str], rng: np.random.Generator) -> list[Tile] | None:
    """One try at placing the rooms, or None if some came out badly shaped."""
    rooms = [str(label) for label in rng.permutation(labels) if label != "hallway"]
    wishes = [(label, rng.uniform(*ROOM_TYPES[label].areas)) for label in rooms]
    if "hallway" in labels:
        block = [wish for wish in wishes if rng.random() < _CHANCE_IN_BLOCK.get(wish[0], 0.0)]
        tiles = _block(block, rng) + _wing([wish for wish in wishes if wish not in block], rng)
    else:
        tiles = _block(wishes, rng)
    if not all(map(is_well_shaped, tiles)):
        return None
    return _reoriented(tiles, rng)


def _block(wishes: list[_Wish], rng: np.random.Generator) -> list[Tile]:
    """A rectangle that ends at x = 0, cut into rooms."""
    if not wishes:
        return []
    area = sum(area for _, area in wishes)
    depth = area**0.5 * rng.uniform(0.8, 1.5)
    north = -depth * rng.uniform(0.25, 0.75)
    return _sliced(Rect(-area / depth, north, 0.0, north + depth), wishes, rng)


def _sliced(rect: Rect, wishes: list[_Wish], rng: np.random.Generator) -> list[Tile]:
    if len(wishes) == 1:
        return [Tile(wishes[0][0], rect)]
    count = int(rng.integers(1, len(wishes)))
    share = sum(area for _, area in wishes[:count]) / sum(area for _, area in wishes)
    if rect.width * rng.uniform(0.8, 1.25) > rect.depth:
        cut = rect.x0 + share * rect.width
        first, second = Rect(rect.x0, rect.z0, cut, rect.z1), Rect(cut, rect.z0, rect.x1, rect.z1)
    else:
        cut = rect.z0 + share * rect.depth
        first, second = Rect(rect.x0, rect.z0, rect.x1, cut), Rect(rect.x0, cut, rect.x1, rect.z1)
    return _sliced(first, wishes[:count], rng) + _sliced(second, wishes[count:], rng)


def _wing(wishes: list[_Wish], rng: np.random.Generator) -> list[Tile]:
    """A hallway from x = 0, with rooms along its sides and perhaps one across its end."""
    half = rng.uniform(0.75, 0.9)
    last = wishes[-1] if len(wishes) > 2 and rng.random() < 0.4 else None
    depths, ends = rng.uniform(3.3, 4.8, 2), [0.0, 0.0]
    tiles = []
    for label, area in wishes[:-1] if last else wishes:
        row = int(np.argmin(ends + rng.uniform(0, 2.5, 2)))
        width = max(area / depths[row], ROOM_TYPES[label].narrowest)
        # Small rooms stop short of the row's outer wall, and large ones jut out.
        depth = depths[row] if abs(area / width - depths[row]) < 0.6 else area / width
        if label == "garage":
            width = rng.uniform(4.5, 5.0)
            depth = area / width
        if label == "staircase":
            width, depth = STAIRWELLS[rng.integers(len(STAIRWELLS))]
        sign = 1 - 2 * row
        corners = (ends[row], sign * half), (ends[row] + width, sign * (half + depth))
        tiles.append(Tile(label, Rect.spanning(*corners)))
        ends[row] += width
    length = max(ends)
    if last:
        label, area = last
        depth = area**0.5 * rng.uniform(0.9, 1.2)
        north = -depth * rng.uniform(0.3, 0.7)
        tiles.append(Tile(label, Rect(length, north, length + area / depth, north + depth)))
    return [*tiles, Tile("hallway", Rect(0.0, -half, length, half))]


def is_well_shaped(tile: Tile) -> bool:
    short, long = sorted((tile.rect.width, tile.rect.depth))
    if short < ROOM_TYPES[tile.label].narrowest - 1e-6:
        return False
    if tile.label == "hallway":
        return long >= 4.0
    if tile.label == "staircase":
        return any(np.allclose((short, long), sorted(well)) for well in STAIRWELLS)
    return long <= short * _LONGEST_ASPECT and (tile.label != "garage" or long >= 6.0)


def _reoriented(tiles: list[Tile], rng: np.random.Generator) -> list[Tile]:
    """The same plan, mirrored and turned at random, on a 5 cm grid."""
    signs, order = rng.choice([-1, 1], 2), rng.permutation(2)
    moved = []
    for tile in tiles:
        corners = np.array(tile.rect.corners[::2])[:, order] * signs
        (x0, z0), (x1, z1) = (np.round(corners * 20) / 20).tolist()
        moved.append(Tile(tile.label, Rect.spanning((x0, z0), (x1, z1))))
    return moved
