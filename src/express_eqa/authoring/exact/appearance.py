"""State and attribute questions: how a thing looks now."""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from express_eqa.authoring.exact.draft import Draft, Wording, each_with, ids, rounded, showing
from express_eqa.authoring.exact.home import Home, Subject
from express_eqa.authoring.viewpoints import Target
from express_eqa.base.geometry import Box
from express_eqa.text.terms import opposite
from express_eqa.world.annotations import SceneObject

_ASKING_IF = {
    "open": (
        "{is} the {thing}{place} open?",
        "{is} the {thing}{place} still open?",
        "Did I leave the {thing}{place} open?",
    ),
    "closed": (
        "{is} the {thing}{place} closed?",
        "{is} the {thing}{place} shut at the moment?",
        "Did I leave the {thing}{place} closed?",
    ),
    "on": (
        "{is} the {thing}{place} turned on?",
        "{is} the {thing}{place} still on?",
        "Did I leave the {thing}{place} on?",
    ),
    "off": (
        "{is} the {thing}{place} turned off?",
        "{is} the {thing}{place} off right now?",
        "Did I leave the {thing}{place} switched off?",
    ),
    "made": ("{is} the {thing}{place} made?", "{is} the {thing}{place} neatly made?"),
    "unmade": ("{is} the {thing}{place} unmade?", "Did I leave the {thing}{place} unmade?"),
}
_ASKING_WHICH = {
    "open": "{is} the {thing}{place} open or closed?",
    "on": "{is} the {thing}{place} on or off?",
    "made": "{is} the {thing}{place} made or unmade?",
}
_WITH_DRAWERS = ("dresser", "nightstand", "filing cabinet")
_WITH_FLAME = ("fireplace", "candle")
_WITH_DOOR = ("refrigerator", "oven", "microwave", "dishwasher", "washing machine", "dryer")
# A running tap is a few pixels wide, and a room's ceiling light cannot be told from the room's brightness.
_STATE_UNCLEAR = ("kitchen sink", "bathroom sink", "ceiling light")
_TWO_TONED = ("kitchen counter", "kitchen island", "kitchen sink", "bathroom sink", "laptop")
_OF_USUAL_FLOOR = ("bathroom", "laundry room", "garage", "staircase")
_PATCH_METRES = 1.0
_AMONG_FURNITURE = ("chair", "stool", "office chair")


def states(home: Home) -> Iterator[Draft]:
    for subject in home.subjects:
        state = _shared(subject, "state")
        if state and state in _ASKING_IF and subject.category not in _STATE_UNCLEAR:
            words = subject.words | {"state": state}
            if subject.single and subject.category in (*_WITH_DOOR, "toilet"):
                words["thing"] += " lid" if subject.category == "toilet" else " door"
            wordings = _state_wordings(subject.category, state)
            yield Draft(state, ids(subject.objects), wordings, words, showing(subject.objects))


def _state_wordings(category: str, state: str) -> list[Wording]:
    if category in _WITH_DRAWERS:
        return each_with(
            "Yes, a drawer is open." if state == "open" else "No, the drawers are closed.",
            "Is a drawer of the {thing}{place} open?",
            "Did I leave a drawer open in the {thing}{place}?",
        )
    if category in _WITH_FLAME:
        return each_with(
            "Yes, {it} {is} lit." if state == "on" else "No, {it} {is} not lit.",
            "{is} the {thing}{place} lit?",
            "{is} the {thing}{place} still burning?",
        )
    which = _ASKING_WHICH.get(state) or _ASKING_WHICH[opposite(state)]
    return [
        *each_with("Yes, {it} {is} {state}.", *_ASKING_IF[state]),
        *each_with("No, {it} {is} {state}.", *_ASKING_IF[opposite(state)]),
        *each_with("{it} {is} {state}.", which, "Can you check: " + which, which.replace("?", " right now?")),
    ]


def colours(home: Home) -> Iterator[Draft]:
    wordings = [
        ("What color {is} the {thing}{place}?", "{it} {is} {value}."),
        ("What color {is} the {thing}{place}?", "The {thing} {is} {value}."),
        ("What is the color of the {thing}{place}?", "{it} {is} {value}."),
        ("Can you tell me the color of the {thing}{place}?", "The {thing} {is} {value}."),
        ("Remind me, what color {is} my {thing}{place}?", "{it} {is} {value}."),
    ]
    for subject in home.subjects:
        if (colour := _shared(subject, "colour")) and _is_plain(subject.category, colour):
            words = subject.words | {"value": colour}
            if subject.category == "bed" and subject.single:
                words["thing"] = "blanket on the bed"
            target = showing(subject.objects, among_furniture=subject.category in _AMONG_FURNITURE)
            yield Draft(colour, ids(subject.objects), wordings, words, target)


def _is_plain(category: str, colour: str) -> bool:
    # Without reflections, silver cannot be told from white or grey.
    return category not in _TWO_TONED and colour != "silver"


def floors(home: Home) -> Iterator[Draft]:
    wordings = each_with(
        "The floor is {material}.",
        "What is the floor{place} made of?",
        "What kind of flooring is there{place}?",
        "What material covers the floor{place}?",
    )
    for room in home.rooms.values():
        place = home.place_of(room.id)
        if room.floor_material and place and len(room.outline) == 4 and room.label not in _OF_USUAL_FLOOR:
            (x0, z0), (x1, z1) = np.min(room.outline, axis=0), np.max(room.outline, axis=0)
            floor = _slab(x0, z0, x1, z1, room.floor_height)
            if patch := _bare_patch(floor, home.in_room(room.id), room.floor_height):
                words = {"place": place, "material": room.floor_material}
                yield Draft(
                    room.floor_material, (), wordings, words, Target((patch,), room=room.id), (floor,)
                )


def _bare_patch(floor: Box, objects: Sequence[SceneObject], height: float) -> Box | None:
    """The uncovered square of floor that lies nearest the room's middle."""
    covered = shapely.union_all(
        [shapely.box(*item.min[::2], *item.max[::2]) for item in objects if item.mount == "floor"]
    )
    room = shapely.box(*floor.min[::2], *floor.max[::2])
    middles = room.difference(covered).buffer(-_PATCH_METRES / 2, join_style="mitre")
    if middles.is_empty:
        return None
    (x, z), half = shapely.shortest_line(middles, room.centroid).coords[0], _PATCH_METRES / 2
    return _slab(x - half, z - half, x + half, z + half, height)


def _slab(x0: float, z0: float, x1: float, z1: float, height: float) -> Box:
    """Mostly below the floor, since the evidence rule leaves out a box's lowest quarter."""
    return rounded(Box("floor", (x0, height - 0.04, z0), (x1, height, z1)))


def _shared(subject: Subject, attribute: str) -> str | None:
    """The attribute's value, if all the subject's objects have the same."""
    values: set[str | None] = {getattr(item, attribute) for item in subject.objects}
    return values.pop() if len(values) == 1 else None
