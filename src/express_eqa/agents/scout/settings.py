"""What can be set about the scout."""

from typing import Literal

from pydantic import Field

from express_eqa.base.schema import Settings


class ScoutSettings(Settings):
    step_cost: float = Field(0.7, gt=0)
    """The metres of walking that a step is worth."""
    curiosity: float = Field(0.05, ge=0)
    """The interest of unseen space in a room known to be the wrong one, that of an unknown room being 1."""
    named_room: float = Field(12.0, ge=1)
    """The interest of the room that the question names."""
    likely_room: float = Field(4.0, ge=1)
    """The interest of a room in which the target is usually kept."""
    least_gain: float = Field(0.15, ge=0)
    """The search ends when no view promises this many square metres of interest."""
    least_lead: float = Field(0.01, gt=0, le=1)
    """The weakest match that is remembered as a lead."""
    conviction: float = Field(0.8, ge=0)
    """The score at which a lead is accepted. Less will do as the unseen space and the steps run out."""
    least_conviction: float = Field(0.15, ge=0, le=1)
    """A lead below this score never ends the search early."""
    counted: float = Field(0.55, gt=0, le=1)
    """The probability, after a close-up, from which a lead counts towards a total."""
    room_belief: bool = True
    """Whether what rooms look like steers the search and weighs the leads."""
    searched_area: float = Field(0.7, ge=0)
    """Things in a room are counted, or called absent, once fewer square metres of it are left to see."""
    zoom: bool = True
    """Whether views of the right room are also searched enlarged, until there is a good lead."""
    close_ups: bool = True
    """Whether a lead is checked in an enlarged part of its best view before the scout walks to it."""
    descriptions: bool = True
    """Whether a lead is checked against the colours and the landmarks that the question gives."""
    approach: bool = True
    """Whether it walks to where a lead is seen whole, or answers from where it first saw it well."""
    viewing_distance: float = Field(2.0, gt=0)
    """It sees no gain in standing nearer to a lead than this, with a 90 degree camera."""
    stairs: bool = True
    """Whether it takes stairs."""
    planner: Literal["auto", "rules", "model"] = "auto"
    """Who reads the question. `auto` is the `ranking` model where `answering` is `plain`, and else rules."""
    calls: int | None = Field(None, ge=0)
    """How often in an episode the `perception` model may judge a lead or choose the way. Unless it is set:
    12 where `answering` is `plain`, and else none. The plan and the answer come on top."""
    views: int = Field(4, ge=1, le=16)
    """The most pictures in one call."""
