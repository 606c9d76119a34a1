"""The answer to a question about several targets, each seen in a view of its own."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from express_eqa.models.protocols import Models
from express_eqa.perception.colours import basic_name
from express_eqa.perception.household import usual_name
from express_eqa.perception.inspection import Inspection
from express_eqa.perception.plan import OPPOSITE, Plan, Target
from express_eqa.perception.sighting import Sighting
from express_eqa.perception.whereabouts import whereabouts
from express_eqa.text.terms import names, read_terms

_THERE = 0.25


class _Side(NamedTuple):
    value: str
    """Such as "blue", "open" or "3"."""
    degree: float
    """How far it is as the question says. Above zero, it is."""


def compare(plan: Plan, sightings: Sequence[Sighting], models: Models) -> str:
    sides = [_measure(plan, sighting, models) for sighting in sightings]
    titles = _titles(sightings)
    degrees = [-side.degree if plan.combine == "fewer" else side.degree for side in sides]
    alike, everyone = len({side.value for side in sides}) == 1, "both" if len(sides) == 2 else "all"
    details = " and ".join(f"{title} is {side.value}" for title, side in zip(titles, sides, strict=True))
    details = f"{everyone} are {sides[0].value}" if alike else details
    if plan.combine in ("same", "different"):
        return f"{yes_or_no(alike == (plan.combine == 'same'))}, {details}."
    if plan.combine == "all":
        return f"{yes_or_no(min(degrees) > 0)}, {details}." if plan.yes_or_no else f"{details.capitalize()}."
    if plan.action == "count" and plan.yes_or_no:
        return f"{yes_or_no(degrees[0] > max(degrees[1:]))}, {details}."
    may_be_all = everyone in plan.question.lower() and min(degrees) > 0
    if may_be_all or (plan.action in ("colour", "describe") and not plan.traits):
        return f"{details.capitalize()}."
    best = degrees.index(max(degrees))
    place = _place(sightings[best].target)
    if plan.action in ("locate", "check", "count") and titles[best].endswith(place):
        place = place.capitalize()
        if plan.action == "locate" and sightings[best].target.room and "where" in plan.question.lower():
            where = whereabouts(sightings[best], models.chat("answer")).partition(",")[0]
            return f"{place}, {where.lower().rstrip('.')}."
        return f"{place}."
    return f"{titles[best].capitalize()}."


def yes_or_no(is_so: bool) -> str:
    return "Yes" if is_so else "No"


def _measure(plan: Plan, sighting: Sighting, models: Models) -> _Side:
    inspection = Inspection(plan, sighting, models)
    if plan.action == "count":
        count = inspection.count()
        return _Side(str(count), count)
    if plan.action == "state" and plan.state:
        odds = inspection.state_odds(plan.state)
        return _Side(plan.state if odds > 0 else OPPOSITE[plan.state], odds)
    if plan.action in ("locate", "check"):
        odds = inspection.presence() if sighting.certainty is None else sighting.certainty - _THERE
        return _Side("there" if odds > 0 else "not there", odds)
    if plan.action == "colour":
        of_walls = sighting.target.name is None and not re.search("floor|ceiling", plan.question.lower())
        colour = sighting.wall_colour if of_walls else basic_name(inspection.colour())
        wanted = [basic_name(trait) for trait in plan.traits[:1]]
        # Where both are called by that colour, or neither, the pixels decide.
        return _Side(colour, (colour in wanted) - 1 + sum(map(inspection.colour_share, wanted)))
    reply = inspection.describe()
    value = next(iter(names(read_terms(reply), "shape", "material", "colour")), reply.lower().strip("."))
    return _Side(value, (value in plan.traits) - 0.5)


def _titles(sightings: Sequence[Sighting]) -> list[str]:
    """Each by the first thing that tells it from the others."""
    targets = [sighting.target for sighting in sightings]
    kinds = [usual_name(target.name or "one") for target in targets]
    nouns = kinds if len(set(kinds)) > 1 else ["one"] * len(kinds)
    ways = (
        [f"the {kind}" for kind in kinds],
        [f"the {noun} {_place(target)}" for noun, target in zip(nouns, targets, strict=True)],
        [f"the one {target.storey}" for target in targets],
        [f"the {target.colour or 'other'} one" for target in targets],
        [f"the one in the {s.room or 'room'}" for s in sightings],
        [f"the one in the {s.wall_colour} {s.room or 'room'}" for s in sightings],
    )
    return next((way for way in ways if len(set(way)) == len(way)), ["one"] * len(targets))


def _place(target: Target) -> str:
    if target.room or target.room_colour or target.room_thing or not target.landmarks:
        return f"in {target.room_text}"
    return f"{target.landmarks[0].relation} the {target.landmarks[0].name}"
