"""A finished plan: rooms, and the openings in their walls."""

from dataclasses import dataclass, field
from typing import Literal

from express_eqa.houses.plan.rect import Point, Rect, Side

HALF_WALL = 0.06
"""Metres. Each room builds its own half of a wall that it shares."""
CEILING = 2.6
STOREY = 2.8
"""From one floor to the next."""
DOOR_HEIGHT = 2.1

OpeningKind = Literal["doorway", "window", "front door", "garage door"]


@dataclass(frozen=True)
class Opening:
    kind: OpeningKind
    side: Side
    start: float
    end: float
    """World x on a north or south wall, world z on the others."""
    bottom: float = 0.0
    top: float = DOOR_HEIGHT
    """Above the room's floor."""
    leads_to: int | None = None
    """The room behind a doorway."""

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    @property
    def width(self) -> float:
        return self.end - self.start


@dataclass
class PlannedRoom:
    id: int
    label: str
    rect: Rect
    """The floor, inside the walls."""
    openings: list[Opening] = field(default_factory=list)
    floor_height: float = 0.0
    """A room is furnished and lit with its floor at 0, and then lifted by this."""
    ceiling: float = CEILING
    """Above its floor."""

    def openings_of(self, kind: OpeningKind) -> list[Opening]:
        return [opening for opening in self.openings if opening.kind == kind]

    def threshold(self, doorway: Opening) -> Point:
        """The middle of a doorway, halfway through the wall."""
        return self.rect.point(doorway.side, doorway.middle, -HALF_WALL)
