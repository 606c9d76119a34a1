"""Which rooms a house has, and how large each would like to be."""

from dataclasses import dataclass

import numpy as np

ROOM_COUNTS = (4, 10)
FLOOR_AREAS = (60.0, 200.0)
"""Square metres inside the walls."""


@dataclass(frozen=True)
class RoomType:
    areas: tuple[float, float]
    """Square metres, wall centre to wall centre."""
    narrowest: float
    """Metres."""
    weight: float = 0.0
    """How likely it is to be added to the four rooms that every house has."""


ROOM_TYPES = {
    "living room": RoomType((23, 32), 4.1),
    "kitchen": RoomType((14, 20), 3.3),
    "bedroom": RoomType((15, 21), 3.7, 0.8),
    "bathroom": RoomType((8, 11), 2.6, 0.25),
    "dining room": RoomType((15, 20), 3.7, 1.6),
    "office": RoomType((12, 16), 3.1, 1.3),
    "laundry room": RoomType((7, 9.5), 2.4, 1.0),
    "entryway": RoomType((8, 11), 2.6, 1.0),
    "garage": RoomType((28, 35), 4.4, 0.7),
    "workout room": RoomType((14, 19), 3.5, 0.7),
    "rec room": RoomType((24, 30), 4.4, 0.6),
    "hallway": RoomType((4, 20), 1.4),
    "staircase": RoomType((7, 10), 1.3),
}
STAIRWELLS = ((2.3, 4.1), (6.3, 1.35))
"""Metres along the hallway and away from it: for two flights with a half turn, and for one straight one."""
SOCIAL_ROOMS = {"living room", "dining room", "kitchen", "entryway", "hallway"}
"""Rooms that one may walk through to reach others. They have no doors."""
_ALWAYS = ("living room", "kitchen", "bedroom", "bathroom")
_FEWEST_ROOMS_WITH_HALLWAY = 6


def choose_rooms(rng: np.random.Generator) -> list[str]:
    """The labels of a house's rooms."""
    count = int(rng.choice(range(ROOM_COUNTS[0], ROOM_COUNTS[1] + 1), p=np.array([1, 2, 3, 4, 4, 3, 3]) / 20))
    labels = [*_ALWAYS, "hallway"] if count >= _FEWEST_ROOMS_WITH_HALLWAY else list(_ALWAYS)
    weights = np.array([room.weight for room in ROOM_TYPES.values()])
    extras = rng.choice(list(ROOM_TYPES), count - len(labels), replace=False, p=weights / weights.sum())
    return labels + [str(label) for label in extras]
