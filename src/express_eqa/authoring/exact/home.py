"""A scene's annotations, arranged for naming things without ambiguity."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from express_eqa.authoring.exact.vocabulary import BUILDING_PARTS, could_mean, is_plural, plural, spoken
from express_eqa.authoring.regions import place_phrase
from express_eqa.base.regions import UNKNOWN_REGION
from express_eqa.world.annotations import Annotations, Room, SceneObject

_FLAT_HEIGHT = 0.08
_LOWEST_STOREY = 2.0
_LANDMARKS = ("desk", "bathtub", "shower", "tv", "armchair", "bookshelf", "wardrobe", "dresser", "piano")


@dataclass(frozen=True)
class Scope:
    """A part of the home that a few words pick out."""

    place: str
    """Such as " in the kitchen", with its leading space. Empty for the whole home."""
    objects: tuple[SceneObject, ...]


@dataclass(frozen=True)
class Subject:
    """The things of one category in one room, where "the {name}{place}" can mean nothing else."""

    objects: tuple[SceneObject, ...]
    place: str
    unique_in_home: bool

    @property
    def first(self) -> SceneObject:
        return self.objects[0]

    @property
    def category(self) -> str:
        return self.first.category

    @property
    def single(self) -> bool:
        return len(self.objects) == 1 and not is_plural(self.category)

    @property
    def words(self) -> dict[str, str]:
        """What wordings fill in, in the right grammatical number."""
        name = spoken(self.category) if self.single else plural(self.category)
        be, it, obj = ("is", "it", "it") if self.single else ("are", "they", "them")
        return {"thing": name, "place": self.place, "is": be, "it": it, "them": obj}


class Home:
    def __init__(self, annotations: Annotations) -> None:
        self.rooms = {room.id: room for room in annotations.rooms}
        self.by_id = {item.id: item for item in annotations.objects}
        self.objects = tuple(
            item
            for item in annotations.objects
            # A staircase is on no one storey.
            if item.category not in BUILDING_PARTS and self.label(item.room) != "staircase"
        )
        self._by_room: dict[int | None, list[SceneObject]] = defaultdict(list)
        for item in self.objects:
            self._by_room[item.room].append(item)
        self.floor_heights = sorted({room.floor_height for room in annotations.rooms if room.outline})
        """Of the storeys. Empty where rooms have no outlines, since their heights are then estimates."""
        self.subjects = tuple(self._find_subjects())

    def in_room(self, room: int | None) -> Sequence[SceneObject]:
        return self._by_room.get(room, ())

    def label(self, room: int | None) -> str | None:
        label = self.rooms[room].label if room is not None and room in self.rooms else None
        return None if label == UNKNOWN_REGION else label

    def scopes(self, room: int | None) -> Iterator[Scope]:
        """The ways to point at a room, shortest first. The shortest may take in its namesakes too."""
        label = self.label(room)
        if room is None or label is None:
            yield Scope("", self.objects)
            return
        namesakes = [other for other in self.rooms.values() if other.label == label and other.id != room]
        own = tuple(self.in_room(room))
        place = place_phrase(label)
        yield Scope(place, own + tuple(item for other in namesakes for item in self.in_room(other.id)))
        height = self.rooms[room].floor_height
        if (
            namesakes
            and len(self.floor_heights) == 2
            and all(other.floor_height == self.other_floor(room) for other in namesakes)
        ):
            storey = "downstairs" if height == self.floor_heights[0] else "upstairs"
            yield Scope(place_phrase(f"{storey} {label}"), own)
        if namesakes and (feature := self._feature(self.rooms[room], namesakes)):
            yield Scope(f"{place} with the {feature}", own)

    def other_floor(self, room: int | None) -> float | None:
        """The height of the nearest storey that the room is not on, if there is one."""
        if room is None or room not in self.rooms:
            return None
        own = self.rooms[room].floor_height
        others = [height for height in self.floor_heights if abs(height - own) > _LOWEST_STOREY]
        return min(others, key=lambda height: abs(height - own), default=None)

    def place_of(self, room: int | None) -> str | None:
        """The shortest words for this room and no other, if there are any."""
        alone = (scope.place for scope in self.scopes(room) if len(scope.objects) == len(self.in_room(room)))
        return next(alone, None)

    def resting_on(self, support: SceneObject) -> list[SceneObject]:
        return [item for item in self.objects if item.on == support.id]

    def hanging_over(self, anchor: SceneObject) -> list[SceneObject]:
        return [item for item in self.objects if item.above == anchor.id and item.mount != "ceiling"]

    def standing_near(self, anchor: SceneObject, metres: float) -> list[SceneObject]:
        """The other things on the room's floor, rugs aside, whose footprints come that close."""
        return [
            item
            for item in self.in_room(anchor.room)
            if item is not anchor and stands_on_floor(item) and gap(item, anchor) <= metres
        ]

    def _feature(self, room: Room, namesakes: list[Room]) -> str | None:
        for landmark in _LANDMARKS:
            elsewhere = (item for other in namesakes for item in self.in_room(other.id))
            if any(item.category == landmark for item in self.in_room(room.id)) and not any(
                could_mean(landmark, item.category) for item in elsewhere
            ):
                return spoken(landmark)
        return None

    def _find_subjects(self) -> Iterator[Subject]:
        for room, objects in self._by_room.items():
            scopes = list(self.scopes(room))
            for category in dict.fromkeys(item.category for item in objects):
                group = tuple(item for item in objects if item.category == category)
                for scope in scopes:
                    if _count(category, scope.objects) == len(group):
                        yield Subject(group, scope.place, _count(category, self.objects) == len(group))
                        break


def _count(named: str, objects: Sequence[SceneObject]) -> int:
    return sum(could_mean(named, item.category) for item in objects)


def stands_on_floor(item: SceneObject) -> bool:
    return item.mount == "floor" and item.max[1] - item.min[1] > _FLAT_HEIGHT


def gap(first: SceneObject, second: SceneObject) -> float:
    """Metres between two footprints, 0 where they overlap."""
    return math.hypot(
        *(max(first.min[axis] - second.max[axis], second.min[axis] - first.max[axis], 0.0) for axis in (0, 2))
    )


def footprint(item: SceneObject) -> float:
    """Square metres."""
    return (item.max[0] - item.min[0]) * (item.max[2] - item.min[2])


def is_beside(item: SceneObject, anchor: SceneObject) -> bool:
    """Whether `item` lies to the left or right of `anchor`, rather than before, behind or under it."""
    dx, _, dz = (a - b for a, b in zip(item.box.centre, anchor.box.centre, strict=True))
    half_x, half_z = ((anchor.max[axis] - anchor.min[axis]) / 2 for axis in (0, 2))
    if anchor.front is None:
        return abs(dx) > half_x or abs(dz) > half_z
    cos, sin = math.cos(anchor.front), math.sin(anchor.front)
    return abs(dx * cos - dz * sin) > half_x * abs(cos) + half_z * abs(sin)
