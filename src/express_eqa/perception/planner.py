"""A question's plan, for models that are too small to write one: grammar, a vocabulary and an embedding."""

import numpy as np

from express_eqa.models.protocols import Models
from express_eqa.perception.grammar.mentions import COLOURS, PARTS
from express_eqa.perception.grammar.several import with_several_targets
from express_eqa.perception.grammar.wording import NAMED, PLACING, Wording
from express_eqa.perception.household import kind_of
from express_eqa.perception.plan import LONGEST_TEXT, Plan, Target
from express_eqa.perception.purposes import things_for
from express_eqa.perception.rephrasing import about_the_picture
from express_eqa.text.phrases import sentences
from express_eqa.text.rooms import rooms_named

_IN_SEVERAL_ROOMS = ("sink", "table", "mirror", "cabinet", "trash can")
_CLEAR_LEAD = 0.11


def plan_question(question: str, models: Models) -> Plan:
    """English only. The sentence embedding is called for a thing asked for by its use, or a room implied."""
    # What is asked comes last, after any reasons for asking.
    question = question[-LONGEST_TEXT // 2 :]
    wording = Wording(question)
    if wording.action == "suggest":
        return _suggestion(about_the_picture(question), wording, models)
    target = wording.target(wording.subject, wording.place)
    plan = Plan(
        action=wording.action,
        targets=(target,),
        question=_plain_question(wording, target) or about_the_picture(sentences(question)[0]),
        state=wording.intent.state,
        yes_or_no=wording.intent.yes_or_no or wording.action == "check",
    )
    plan = with_several_targets(plan, wording)
    if not plan.combine and (room := _room_implied(question, target, models)):
        return plan.model_copy(update={"targets": (target.model_copy(update={"room": room}),)})
    return plan


def normalised(plan: Plan) -> Plan:
    """A model's plan, with its rooms and colours in the words that perception knows."""

    def colour(text: str | None) -> str | None:
        return next((COLOURS[word] for word in (text or "").lower().split()[::-1] if word in COLOURS), None)

    def known(target: Target) -> Target:
        marks = tuple(mark.model_copy(update={"colour": colour(mark.colour)}) for mark in target.landmarks)
        room = next(iter(rooms_named(target.room or "")), None)
        colours = {"colour": colour(target.colour), "room_colour": colour(target.room_colour)}
        return target.model_copy(
            update={"name": target.name or None, "room": room, "landmarks": marks, **colours}
        )

    return plan.model_copy(update={"targets": tuple(map(known, plan.targets))})


def _suggestion(need: str, wording: Wording, models: Models) -> Plan:
    things = things_for(need, models)
    # A room that only comes up in the story, such as a kitchen that is in a mess, need not hold the means.
    entered = any(m.room for m in wording.asked) or any(m.room and m.link == "on" for m in wording.mentions)
    place = wording.place if entered else Target()
    target = place.model_copy(update={"name": next(iter(things), None), "alternatives": tuple(things[1:])})
    return Plan(action="suggest", targets=(target,), question=need)


def _room_implied(question: str, target: Target, models: Models) -> str | None:
    """Which of a home's sinks, say, is meant by "I brushed my teeth"."""
    names = [name for name in (target.name, *(mark.name for mark in target.landmarks)) if name]
    kind = kind_of(names[-1]) if names else None
    if target.room or target.room_colour or kind is None or kind.name not in _IN_SEVERAL_ROOMS:
        return None
    asked, *rooms = models.sentences().embed_texts([question, *kind.rooms])
    (likeness, room), (second, _), *_ = sorted(
        zip(np.array(rooms) @ asked, kind.rooms, strict=True), reverse=True
    )
    return room if likeness > second + _CLEAR_LEAD else None


def _plain_question(wording: Wording, target: Target) -> str | None:
    """About the picture, where the plan holds all that was asked."""
    subject = wording.subject
    by = [m for m in wording.asked if m.link in PLACING and m.kind in NAMED and m is not subject]
    placed = "".join(
        f" {m.preposition} the {m.words}" for m in by[:1] if "of" not in m.preposition or " " in m.preposition
    )
    if wording.action == "count" and subject and subject.name in PARTS and target.name != subject.name:
        return f"How many {subject.words} does the {target.name} have?"
    if wording.action == "count" and (subject or target.name):
        counted = "pairs of " * wording.has("pairs") + (subject.words if subject else f"{target.name}s")
        return f"How many {counted} are{placed or ' there'}?"
    if wording.action == "identify" and not wording.asked and target.landmarks:
        mark = target.landmarks[0]
        relation = "next to" if mark.relation == "near" else mark.relation
        return " ".join(filter(None, ("What is the", target.colour, "thing", relation, f"the {mark.name}?")))
    if wording.action == "colour" and subject and subject.kind != "placeholder":
        return f"What color {'are' if subject.plural else 'is'} the {subject.words}{placed}?"
    return None
