"""What a room's floor and walls are covered with."""

from dataclasses import dataclass

import numpy as np

from express_eqa.houses.modelling.materials import Colour, Material

_PAINTS: dict[str, Colour] = {
    "white": (243, 242, 238),
    "beige": (232, 214, 186),
    "grey": (186, 188, 191),
    "blue": (160, 192, 222),
    "green": (170, 200, 162),
    "yellow": (244, 226, 146),
    "pink": (238, 192, 200),
}
_WOODS = ((204, 160, 110), (176, 126, 78), (146, 98, 58), (170, 112, 68), (214, 182, 140))
_FLOORS = {
    "wood": [Material(tone, "planks", 2.4) for tone in _WOODS],
    "carpet": [Material(tone, "carpet", 0.8) for tone in ((208, 194, 170), (164, 164, 168), (140, 154, 176))],
    "tile": [
        *(Material(tone, "tile", 1.4) for tone in ((236, 234, 228), (214, 196, 170), (160, 163, 168))),
        Material((245, 245, 245), "checker", 1.2),
    ],
    "concrete": [Material((176, 175, 170), "concrete", 2.5)],
}
_FLOORS_OF = {
    "bathroom": ("tile",),
    "laundry room": ("tile",),
    "garage": ("concrete",),
    "staircase": ("wood",),
    "kitchen": ("tile", "wood"),
    "entryway": ("tile", "wood"),
    "dining room": ("wood", "wood", "tile", "carpet"),
}
_DRY_FLOORS = ("wood", "carpet")


@dataclass(frozen=True)
class Finish:
    floor_material: str
    floor: Material
    wall_colour: str
    wall: Material


def choose_finish(label: str, rng: np.random.Generator) -> Finish:
    floor_material = str(rng.choice(_FLOORS_OF.get(label, _DRY_FLOORS)))
    floors = _FLOORS[floor_material]
    colour = str(rng.choice(("white", "grey") if label == "garage" else list(_PAINTS)))
    texture, repeat = {"bathroom": ("subway", 0.8), "garage": ("brick", 1.4)}.get(label, ("plaster", 2.0))
    return Finish(
        floor_material, floors[rng.integers(len(floors))], colour, Material(_PAINTS[colour], texture, repeat)
    )
