"""A question's plan, for models that are too small to write one: grammar, a vocabulary and an embedding."""

from express_eqa.models.protocols import Models
from express_eqa.perception.grammar.mentions import COLOURS, PARTS
from express_eqa.perception.grammar.several import with_several_targets
from express_eqa.perception.grammar.wording import NAMED, PLACING, Wording
from express_eqa.perception.plan import LONGEST_TEXT, Plan, Target
from express_eqa.perception.purposes import things_for
from express_eqa.perception.rephrasing import about_the_picture
from express_eqa.text.phrases import sentences
from express_eqa.text.rooms import rooms_named


def plan_question(question: str, models: Models) -> Plan:
    """English only. The sentence embedding is called where a thing is asked for by its use."""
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
    return with_several_targets(plan, wording)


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
    if wording.action == "colour" and subject and subject.kind != "placeholder":
        return f"What color {'are' if subject.plural else 'is'} the {subject.words}{placed}?"
    return None
