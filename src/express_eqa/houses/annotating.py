"""Writing down what a house holds, and how its things lie to one another."""

from express_eqa.base.geometry import Vec3, vec3
from express_eqa.houses.arranging.placed import Placed
from express_eqa.houses.design import FurnishedRoom
from express_eqa.houses.plan.rect import Rect
from express_eqa.world.annotations import Annotations, Room, SceneObject

_NEXT_TO = 0.45
"""Metres between the boxes of two things, at most, for them to be next to each other."""
_OVER_REACH = 0.15


def annotate(house: list[FurnishedRoom]) -> Annotations:
    ids = {placed: id for id, placed in enumerate(placed for room in house for placed in room.contents)}
    return Annotations(
        rooms=tuple(map(_room, house)),
        objects=tuple(_object(placed, room, ids) for room in house for placed in room.contents),
    )


def _millimetres(*point: float) -> Vec3:
    return vec3(round(value, 3) for value in point)


def _room(room: FurnishedRoom) -> Room:
    plan = room.plan
    thresholds = [(*plan.threshold(door), door.bottom) for door in plan.openings_of("doorway")]
    return Room(
        id=plan.id,
        label=plan.label,
        outline=tuple((round(x, 3), round(z, 3)) for x, z in plan.rect.corners),
        floor_height=plan.floor_height,
        doorways=tuple(_millimetres(x, plan.floor_height + sill, z) for x, z, sill in thresholds),
        floor_material=room.finish.floor_material,
        wall_colour=room.finish.wall_colour,
    )


def _object(placed: Placed, room: FurnishedRoom, ids: dict[Placed, int]) -> SceneObject:
    piece, rect, floor = placed.piece, placed.rect, room.plan.floor_height
    under = _hangs_over(placed, room.contents)
    return SceneObject(
        id=ids[placed],
        category=piece.category,
        room=room.plan.id,
        min=_millimetres(rect.x0, floor + placed.bottom, rect.z0),
        max=_millimetres(rect.x1, floor + placed.top, rect.z1),
        front=None if placed.is_mat or piece.mount == "ceiling" else placed.back.yaw,
        colour=piece.colour,
        material=piece.material,
        state=piece.state,
        on=ids[placed.support] if placed.support else None,
        above=ids[under] if under else None,
        next_to=tuple(ids[other] for other in room.contents if _is_next_to(placed, other)),
        mount="object" if placed.support else piece.mount,
    )


def _hangs_over(placed: Placed, contents: list[Placed]) -> Placed | None:
    """The furniture that is under the middle of something on a wall or ceiling."""
    if placed.piece.mount not in ("wall", "ceiling"):
        return None
    middle = Rect.spanning(placed.rect.centre, placed.rect.centre)
    below = [
        other
        for other in contents
        if other.stands_on_floor
        and other.top <= placed.bottom + 0.05
        and other.rect.gap(middle) < _OVER_REACH
    ]
    return min(below, key=lambda other: (other.rect.gap(middle), -other.rect.area), default=None)


def _is_next_to(one: Placed, other: Placed) -> bool:
    """Close, and side by side: on the floor, on one surface, or at one height on a wall."""
    if one is other or one.is_mat or other.is_mat or not one.level_with(other):
        return False
    if one.support is other or other.support is one or (one.support is None) != (other.support is None):
        return False
    if "wall" in (one.piece.mount, other.piece.mount) and (one.nested_in is other or other.nested_in is one):
        return False
    return one.rect.gap(other.rect) <= _NEXT_TO
