"""Furnishing a room by the recipe for its type."""

from collections.abc import Callable

import numpy as np

from express_eqa.houses.arranging.fittings import finish_off, fit_openings
from express_eqa.houses.arranging.furnisher import Crowded, Furnisher
from express_eqa.houses.arranging.placed import Placed
from express_eqa.houses.arranging.rooms import kitchen, living, passages, private, utility
from express_eqa.houses.arranging.rooms.staircase import staircase
from express_eqa.houses.plan.floor_plan import PlannedRoom

_RECIPES: dict[str, Callable[[Furnisher], None]] = {
    "living room": living.living_room,
    "dining room": living.dining_room,
    "rec room": living.rec_room,
    "kitchen": kitchen.kitchen,
    "bedroom": private.bedroom,
    "bathroom": private.bathroom,
    "office": private.office,
    "laundry room": utility.laundry_room,
    "workout room": utility.workout_room,
    "garage": utility.garage,
    "entryway": passages.entryway,
    "hallway": passages.hallway,
}
_TRIES = 8


def arrange(room: PlannedRoom, rng: np.random.Generator) -> list[Placed]:
    """Everything in the room. Raises Crowded if its essentials never fit."""
    if room.label == "staircase":
        return staircase(room, rng)
    for _ in range(_TRIES):
        furnisher = Furnisher(room, rng)
        try:
            fit_openings(furnisher)
            _RECIPES[room.label](furnisher)
        except Crowded:
            continue
        finish_off(furnisher)
        return furnisher.layout.placed
    raise Crowded(room.label)
