"""The stairs between two storeys: one straight flight, or two with a half turn."""

import numpy as np

from express_eqa.houses.arranging.placed import Placed
from express_eqa.houses.furniture.catalogue import build
from express_eqa.houses.furniture.piece import Part, Piece
from express_eqa.houses.modelling.materials import WHITE, WOOD_TONES, wood
from express_eqa.houses.modelling.mesh import Mesh, join
from express_eqa.houses.modelling.shapes import box, tube
from express_eqa.houses.plan.floor_plan import STOREY, PlannedRoom
from express_eqa.houses.plan.rect import Point, Rect, Side

_RISERS = 16
_RISER = STOREY / _RISERS
"""17.5 cm: under one voxel of Habitat's navmesh, so no step is two."""
_LANDING = 1.08
_BOARD = 0.035
_RAIL_HEIGHT = 0.9

_Tread = tuple[Rect, float]
"""Its plan, and the height of its top."""
_Rail = list[tuple[Point, float]]
"""The foot of each baluster: its place in plan, and its height."""


def staircase(room: PlannedRoom, rng: np.random.Generator) -> list[Placed]:
    """The stairs and a light. They fill the room, so the layout's rules do not apply."""
    treads, rails = _lay_out(room)
    timber = wood(WOOD_TONES[rng.integers(len(WOOD_TONES))])
    boards = [_slab(plan, top - _BOARD, top) for plan, top in treads]
    # The head of turning stairs lies over their foot, so it cannot be solid.
    solids = [_slab(plan, 0.0 if top < STOREY else top - 0.2, top - _BOARD) for plan, top in treads]
    solids += [tube([(x, y, z), (x, y + _RAIL_HEIGHT, z)], 0.016) for rail in rails for (x, z), y in rail]
    boards += [tube([(x, y + _RAIL_HEIGHT, z) for (x, z), y in rail], 0.028) for rail in rails]
    x, z = room.rect.centre
    parts = Part(join(boards).moved(-x, 0, -z), timber), Part(join(solids).moved(-x, 0, -z), WHITE)
    stairs = Piece(
        "stairs", parts, (room.rect.width, STOREY, room.rect.depth), "floor", None, "wood", None, (), ()
    )
    light = build("ceiling light", rng)
    return [
        Placed(stairs, (x, z), Side.SOUTH),
        Placed(light, (x, z), Side.SOUTH, room.ceiling - light.bounds.max[1]),
    ]


def _lay_out(room: PlannedRoom) -> tuple[list[_Tread], list[_Rail]]:
    foot, head = room.openings_of("doorway")
    side = foot.side
    start, end = room.rect.span(side)
    width, depth = end - start, room.rect.length(side.turned(1))

    def at(along: float, inwards: float) -> Point:
        """Metres along the hallway from the foot's end of the room, and away from the hallway."""
        return room.rect.point(side, start + along if foot.middle < head.middle else end - along, inwards)

    def tread(step: int, along: tuple[float, float], inwards: tuple[float, float]) -> _Tread:
        return Rect.spanning(at(along[0], inwards[0]), at(along[1], inwards[1])), STOREY * step / _RISERS

    if width > depth:
        edges = [*np.linspace(_LANDING, width - _LANDING, _RISERS).tolist(), width]
        return [tread(i + 1, (edges[i], edges[i + 1]), (0, depth)) for i in range(_RISERS)], []

    flight, middle = _RISERS // 2, width / 2
    edges = np.linspace(_LANDING, depth - _LANDING, flight).tolist()
    steps = [(edges[i], edges[i + 1]) for i in range(flight - 1)]
    treads = [tread(1 + i, (0, middle), step) for i, step in enumerate(steps)]
    treads.append(tread(flight, (0, width), (edges[-1], depth)))
    treads += [tread(_RISERS - 1 - i, (middle, width), step) for i, step in enumerate(steps)]
    treads.append(tread(_RISERS, (0, width), (0, _LANDING)))
    beside_flight = [
        (at(middle + 0.03, sum(step) / 2), STOREY - (1 + i) * _RISER) for i, step in enumerate(steps)
    ]
    across_head = [
        (at(along, _LANDING - 0.03), STOREY) for along in np.linspace(0.03, middle + 0.03, 8).tolist()
    ]
    return treads, [across_head + beside_flight]


def _slab(plan: Rect, bottom: float, top: float) -> Mesh:
    return box((plan.x0, plan.x1), (bottom, top), (plan.z0, plan.z1))
