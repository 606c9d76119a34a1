"""What a question asks for: the things to find, where they are, and what to do with them.

A capable model fills these types in, so their descriptions are written for it too.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Relation = Literal["on", "above", "under", "near"]
Action = Literal["colour", "state", "describe", "identify", "suggest", "locate", "count", "check"]
Combination = Literal["same", "different", "which", "all", "any", "more", "fewer", "sum"]
State = Literal["open", "closed", "on", "off", "made", "unmade"]

LONGEST_TEXT = 1000
REVERSED: dict[Relation, Relation] = {"on": "under", "above": "under", "under": "above", "near": "near"}
"""Where the landmark is from the target."""
OPPOSITE: dict[State, State] = {
    "open": "closed", "closed": "open", "on": "off", "off": "on", "made": "unmade", "unmade": "made",
}  # fmt: skip


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, str_max_length=LONGEST_TEXT)


class Landmark(_Part):
    relation: Relation = Field(description="where the target is from it; 'between' is two that are 'near'")
    name: str = Field(min_length=1)
    colour: str | None = None


class Target(_Part):
    name: str | None = Field(None, description="a plain noun; null if it is unknown, or the room itself")
    colour: str | None = Field(None, description="only if the question gives it")
    several: bool = Field(False, description="whether several of them in one place are meant")
    alternatives: tuple[str, ...] = Field((), max_length=4, description="other things that would do")
    landmarks: tuple[Landmark, ...] = Field((), max_length=3)
    besides: tuple[str, ...] = Field((), max_length=3, description="things that the question rules out")
    room: str | None = Field(None, description="only if the question names it")
    room_colour: str | None = Field(None, description="of the walls, if the room is told by it")
    room_thing: str | None = Field(None, description="a thing by which the room is told from others")
    room_thing_colour: str | None = None
    storey: Literal["upstairs", "downstairs"] | None = None

    @property
    def room_text(self) -> str:
        """Such as "the blue bathroom"."""
        mark = (
            " ".join(filter(None, (" with the", self.room_thing_colour, self.room_thing)))
            if self.room_thing
            else ""
        )
        return " ".join(filter(None, ("the", self.room_colour, self.room or "room"))) + mark


class Plan(_Part):
    action: Action = Field(
        description="colour, state, describe: of a named thing. identify: what a thing is. suggest: which "
        "thing serves a need. locate: where it is. count: how many. check: whether it is there"
    )
    targets: tuple[Target, ...] = Field(
        min_length=1, max_length=4, description="one for each place that must be seen"
    )
    question: str = Field(description="in English, as a short question about one picture of a target")
    state: State | None = Field(None, description="the state asked about")
    traits: tuple[str, ...] = Field(
        (), max_length=4, description="the colours, shapes or materials that it offers, or asks after"
    )
    enough: int | None = Field(None, ge=0, description="of a count: the number from which the answer is yes")
    yes_or_no: bool = Field(False, description="whether the answer is yes or no")
    combine: Combination | None = Field(
        None,
        description="of several targets: the same? different? which? all? which has more, or fewer? sum. "
        "Of a state in the whole home: all? any?",
    )
    whole_home: bool = Field(False, description="whether every such thing in the home must be found")
