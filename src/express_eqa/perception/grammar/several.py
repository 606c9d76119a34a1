"""Comparisons and totals: questions with several targets, or with the whole home as their place."""

from dataclasses import replace

from express_eqa.perception.grammar.intent import read_states
from express_eqa.perception.grammar.mentions import Mention
from express_eqa.perception.grammar.wording import PLACING, Wording
from express_eqa.perception.plan import Action, Combination, Plan, Target

_COMBINATIONS: dict[Combination, str] = {
    "same": r"same|match\w*|alike|identical|differ\w*",
    "more": "more|most",
    "fewer": "fewer|fewest|less",
    "which": "which|or|either",
    "all": "both|all|every|each|and",
}
_COMPARING = ("same", "more", "fewer")
_SIDE_BY_SIDE = r"and|or|plus|add\w*|ones|together|combined"
_EVERYWHERE = (
    "whole|entire|all|every|house|home|apartment|place|total|altogether|throughout|combined|overall|own"
    "|(?:do|have) (?:we|i) (?:have|got)"
)
_HALLMARKS = {"bedroom": "bed", "bathroom": "toilet"}
"""Rooms are counted by what each has one of."""


def with_several_targets(plan: Plan, wording: Wording) -> Plan:
    """The plan of a comparison or a total, if the question is one, from that of its first target."""
    [first], subject = plan.targets, wording.subject
    if plan.action == "count":
        return _total(plan, wording)
    combine = next((name for name, words in _COMBINATIONS.items() if wording.has(words)), None)
    if not (subject and first.name and combine) or plan.action in ("identify", "suggest"):
        return plan
    targets = _targets(first, wording, combine in _COMPARING)
    several = subject.plural and not wording.places and wording.has(r"both|the two|all\b.*\b(?:house|home)")
    if len(targets) == 1 and (several or _has_several_rooms(wording)):
        targets = (first, first)
    if len(targets) == 1:
        return plan
    states = read_states(wording.text)
    action = _action(combine, wording, bool(states))
    question = {
        "count": f"How many {subject.words} are there?",
        "colour": f"What color is the {first.name}?",
        "describe": f"What {'shape' if wording.has('shape') else 'material'} is the {first.name}?",
    }.get(action, plan.question)
    changes = {"action": action, "question": question, "state": states[0] if action == "state" else None}
    return plan.model_copy(update={"targets": targets, "combine": combine, **changes})


def _total(plan: Plan, wording: Wording) -> Plan:
    [first], places = plan.targets, wording.places
    if not wording.subject and first.room in _HALLMARKS and wording.has(f"many {first.room}s"):
        first = Target(name=_HALLMARKS[first.room], room=first.room)
    targets = _targets(first, wording, False) if first.name else (first,)
    unplaced = not places and not first.landmarks
    whole_home = _has_several_rooms(wording) or (unplaced and wording.has(_EVERYWHERE))
    if first.name and (whole_home or (len(places) > 1 and len(targets) > 1)):
        return plan.model_copy(update={"targets": targets, "whole_home": whole_home, "combine": "sum"})
    return plan


def _targets(first: Target, wording: Wording, compares: bool) -> tuple[Target, ...]:
    things = [m for m in wording.mentions if m.kind == "thing" and m.link not in (*PLACING, "except", "with")]
    if len(wording.places) > 1 and (compares or wording.has(_SIDE_BY_SIDE)):

        def thing_in(room: Mention) -> dict[str, object]:
            before = [m for m in things if m.at <= room.at and wording.subject and m.at >= wording.subject.at]
            own = before[-1] if before else first
            return {"name": own.name, "colour": own.colour}

        return tuple(place.model_copy(update=thing_in(room)) for place, room in wording.places.items())[:4]
    if len(wording.storeys) > 1:
        return tuple(first.model_copy(update={"storey": storey}) for storey in wording.storeys)
    ones = [
        m for m in wording.mentions if m.kind == "one" and not m.colour and m.determiner in ("the", "that")
    ]
    for other in (*things, *ones):
        follows = wording.subject and other.at > wording.subject.at and other.determiner not in ("a", "an")
        if follows and not other.link and (compares or other.preposition in ("and", "or")):
            named = replace(other, kind="thing", name=first.name or "") if other.kind == "one" else other
            return first, wording.target(named, Target())
    return (first,)


def _has_several_rooms(wording: Wording) -> bool:
    """Of one kind, and not told apart: "both bathrooms"."""
    return len(wording.places) == 1 and all(
        place == Target(room=place.room)
        and (wording.has(f"{place.room}s") or room.determiner in ("both", "each", "every", "either"))
        for place, room in wording.places.items()
    )


def _action(combine: Combination, wording: Wording, has_state: bool) -> Action:
    if combine in ("more", "fewer") or wording.has("number|as many"):
        return "count"
    if has_state and not wording.has("colou?r"):
        return "state"
    if combine == "same":
        return "describe" if wording.has("shape|material|made|pattern") else "colour"
    if wording.subject and wording.subject.colour is None and wording.action == "colour":
        return "colour"
    return "locate" if combine == "which" else "check"
