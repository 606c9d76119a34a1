"""Plans of two storeys. The upper rooms stand on the walls of those round the hallway below."""

from dataclasses import replace

import numpy as np

from express_eqa.houses.plan.floor_plan import CEILING, DOOR_HEIGHT, HALF_WALL, STOREY, Opening, PlannedRoom
from express_eqa.houses.plan.openings import add_outer_doors, add_windows, join_rooms, shared_wall
from express_eqa.houses.plan.programme import ROOM_TYPES
from express_eqa.houses.plan.tiling import Tile, is_well_shaped, tile_rooms

_DOWNSTAIRS = ("living room", "kitchen", "bathroom", "hallway", "staircase")
_EXTRAS_DOWNSTAIRS = ("dining room", "office", "laundry room", "entryway", "garage")
_UPSTAIRS = ("bedroom", "bathroom")
_EXTRAS_UPSTAIRS = ("bedroom", "office", "workout room", "rec room", "laundry room")
_SIZE_SLACK = 1.3
_TRIES_PER_PROGRAMME = 1500
_STAIR_DOOR_WIDTH, _STAIR_DOOR_MARGIN = 0.9, 0.09


def draft_two_storeys(rng: np.random.Generator) -> list[PlannedRoom]:
    """The rooms downstairs, then those upstairs. The staircase is one room, as high as both."""
    while True:
        extras = rng.choice(_EXTRAS_DOWNSTAIRS, rng.integers(1, 4), replace=False)
        labels = [*_DOWNSTAIRS, *map(str, extras)]
        for _ in range(_TRIES_PER_PROGRAMME):
            tiles = tile_rooms(labels, rng)
            if tiles and (rooms := _both_storeys(tiles, rng)):
                return rooms


def _both_storeys(tiles: list[Tile], rng: np.random.Generator) -> list[PlannedRoom] | None:
    lower = [PlannedRoom(id, tile.label, tile.rect.grown(-HALF_WALL)) for id, tile in enumerate(tiles)]
    hallway, stairs = (
        next(room for room in lower if room.label == name) for name in ("hallway", "staircase")
    )
    stairs.ceiling = STOREY + CEILING
    landing = replace(hallway, id=len(lower), openings=[], floor_height=STOREY)
    beside = [
        tile
        for tile, room in zip(tiles, lower, strict=True)
        if room is not stairs and shared_wall(room, hallway)
    ]
    upper = [landing] + [
        PlannedRoom(id, tile.label, tile.rect.grown(-HALF_WALL), floor_height=STOREY)
        for id, tile in enumerate(_upstairs(beside, [tile.label for tile in tiles], rng), landing.id + 1)
    ]
    if not {room.label for room in upper} >= set(_UPSTAIRS):
        return None
    _open_stairs(stairs, hallway, landing, rng)
    lived_in = (
        join_rooms(lower, rng)
        and add_outer_doors(lower, rng)
        and add_windows(lower, rng)
        and join_rooms(upper, rng)
        and add_windows([*upper, stairs], rng)
    )
    return lower + upper if lived_in else None


def _upstairs(below: list[Tile], downstairs: list[str], rng: np.random.Generator) -> list[Tile]:
    """A use for the space over each tile that suits one. The rest are roofed."""
    wanted = [
        *_UPSTAIRS,
        *(str(label) for label in rng.permutation(_EXTRAS_UPSTAIRS) if label not in downstairs),
    ]
    tiles = []
    for index in rng.permutation(len(below)):
        options = (Tile(label, below[index].rect) for label in wanted)
        if tile := next(filter(_suits, options), None):
            tiles.append(tile)
            wanted.remove(tile.label)
    return tiles


def _suits(tile: Tile) -> bool:
    least, most = ROOM_TYPES[tile.label].areas
    return is_well_shaped(tile) and least / _SIZE_SLACK <= tile.rect.area <= most * _SIZE_SLACK


def _open_stairs(stairs: PlannedRoom, foot: PlannedRoom, head: PlannedRoom, rng: np.random.Generator) -> None:
    """A doorway at one end of the stairwell downstairs, and at the other upstairs."""
    wall = shared_wall(stairs, foot)
    assert wall, "the wing puts every room along the hallway"
    side, start, end = wall
    starts = rng.permutation([start + _STAIR_DOOR_MARGIN, end - _STAIR_DOOR_MARGIN - _STAIR_DOOR_WIDTH])
    for hallway, at in zip((foot, head), starts.tolist(), strict=True):
        span, sill = (at, at + _STAIR_DOOR_WIDTH), hallway.floor_height
        stairs.openings.append(Opening("doorway", side, *span, sill, sill + DOOR_HEIGHT, hallway.id))
        hallway.openings.append(Opening("doorway", side.turned(2), *span, leads_to=stairs.id))
