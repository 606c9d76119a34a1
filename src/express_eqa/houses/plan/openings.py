"""Cutting doorways, outer doors and windows into a plan's walls."""

import itertools

import numpy as np

from express_eqa.houses.plan.floor_plan import HALF_WALL, Opening, OpeningKind, PlannedRoom
from express_eqa.houses.plan.programme import SOCIAL_ROOMS
from express_eqa.houses.plan.rect import Side, uncovered

_Stretch = tuple[Side, float, float]
_CORNER_MARGIN = 0.18
_DOOR_WIDTH = 0.95
_ENTERED_FROM = {
    "bedroom": ("hallway", "living room", "entryway", "dining room"),
    "bathroom": ("hallway", "entryway", "living room", "bedroom"),
    "laundry room": ("hallway", "kitchen", "entryway"),
    "garage": ("entryway", "hallway", "kitchen"),
}
"""Best first. Rooms that are not listed open off any social room."""
_ANY_SOCIAL = ("hallway", "living room", "entryway", "dining room")
_WINDOW_SILLS = {"kitchen": 1.26, "bathroom": 1.3, "laundry room": 1.26, "garage": 1.4}


def cut_openings(rooms: list[PlannedRoom], rng: np.random.Generator) -> bool:
    """Add every opening. False if people would not live in the result."""
    return join_rooms(rooms, rng) and add_outer_doors(rooms, rng) and add_windows(rooms, rng)


def shared_wall(room: PlannedRoom, other: PlannedRoom) -> _Stretch | None:
    for side in Side:
        if abs(abs(room.rect.line(side) - other.rect.line(side.turned(2))) - 2 * HALF_WALL) < 1e-3:
            (start, end), (other_start, other_end) = room.rect.span(side), other.rect.span(side)
            start, end = max(start, other_start), min(end, other_end)
            if end - start >= _DOOR_WIDTH + 2 * _CORNER_MARGIN:
                return side, start, end
    return None


def _join(room: PlannedRoom, other: PlannedRoom, rng: np.random.Generator) -> bool:
    wall = shared_wall(room, other)
    if wall is None:
        return False
    side, start, end = wall
    start, end = start + _CORNER_MARGIN, end - _CORNER_MARGIN
    wide = {room.label, other.label} <= SOCIAL_ROOMS
    width = min(rng.uniform(1.1, 1.7), end - start) if wide else _DOOR_WIDTH
    # Doors near a corner leave long walls for furniture.
    start += (end - start - width) * rng.beta(0.5, 0.5)
    room.openings.append(Opening("doorway", side, start, start + width, leads_to=other.id))
    other.openings.append(Opening("doorway", side.turned(2), start, start + width, leads_to=room.id))
    return True


def join_rooms(rooms: list[PlannedRoom], rng: np.random.Generator) -> bool:
    social = [room for room in rooms if room.label in SOCIAL_ROOMS]
    pairs = list(itertools.combinations(social, 2))
    groups = {room.id: room.id for room in social}
    for index in rng.permutation(len(pairs)):
        room, other = pairs[index]
        essential = {room.label, other.label} == {"kitchen", "dining room"}
        apart = groups[room.id] != groups[other.id]
        if (apart or essential or rng.random() < 0.25) and _join(room, other, rng):
            groups = {id: groups[room.id] if g == groups[other.id] else g for id, g in groups.items()}
        elif essential:
            return False
    return len(set(groups.values())) == 1 and all(
        any(
            _join(room, other, rng)
            for label in _ENTERED_FROM.get(room.label, _ANY_SOCIAL)
            for other in rooms
            if other.label == label
        )
        for room in rooms
        if room.label not in (*SOCIAL_ROOMS, "staircase")
    )


def _outer_walls(room: PlannedRoom, rooms: list[PlannedRoom]) -> list[_Stretch]:
    """The blank stretches of a room's walls that have open air behind them."""
    stretches = []
    for side in Side:
        start, end = room.rect.span(side)
        behind = room.rect.strip(side, start, end, -1.0)
        taken = [other.rect.span(side) for other in rooms if other.rect.overlaps(behind)]
        taken += [(opening.start, opening.end) for opening in room.openings if opening.side == side]
        stretches += [
            (side, a + _CORNER_MARGIN, b - _CORNER_MARGIN) for a, b in uncovered((start, end), taken)
        ]
    return stretches


def _cut_outer(
    room: PlannedRoom,
    walls: list[_Stretch],
    kind: OpeningKind,
    width: float,
    heights: tuple[float, float],
    rng: np.random.Generator,
) -> bool:
    fitting = [wall for wall in walls if wall[2] - wall[1] >= width]
    if not fitting:
        return False
    side, start, end = fitting[rng.integers(len(fitting))]
    start += (end - start - width) * rng.beta(3, 3)
    room.openings.append(Opening(kind, side, start, start + width, *heights))
    return True


def add_outer_doors(rooms: list[PlannedRoom], rng: np.random.Generator) -> bool:
    by_label = {room.label: room for room in rooms}
    if garage := by_label.get("garage"):
        short = min(garage.rect.width, garage.rect.depth)
        ends = [wall for wall in _outer_walls(garage, rooms) if garage.rect.length(wall[0]) == short]
        if not _cut_outer(garage, ends, "garage door", 2.7, (0.0, 2.2), rng):
            return False
    entrances = ("entryway",) if "entryway" in by_label else ("hallway", "living room")
    return any(
        _cut_outer(by_label[label], _outer_walls(by_label[label], rooms), "front door", 1.0, (0.0, 2.1), rng)
        for label in entrances
        if label in by_label
    )


def add_windows(rooms: list[PlannedRoom], rng: np.random.Generator) -> bool:
    for room in (room for room in rooms if room.label != "staircase"):
        sill = _WINDOW_SILLS.get(room.label, 0.9)
        for _ in range(int(rng.integers(1, 3)) if room.rect.area > 14 else 1):
            width = rng.uniform(0.8, 1.1) if sill > 1 or room.rect.area < 10 else rng.uniform(1.1, 1.6)
            used = {opening.side for opening in room.openings if opening.kind != "doorway"}
            # Curtains need some wall beside the glass.
            walls = [
                (side, a + 0.25, b - 0.25) for side, a, b in _outer_walls(room, rooms) if side not in used
            ]
            _cut_outer(room, walls, "window", width, (sill, 2.15), rng)
        if room.label in {"living room", "bedroom", "kitchen", "office"} and not room.openings_of("window"):
            return False
    return True
