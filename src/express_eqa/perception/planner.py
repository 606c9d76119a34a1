"""A question's plan, for models that are too small to write one: classifiers and an embedding."""

import re
from dataclasses import replace

import numpy as np

from express_eqa.models.protocols import Models
from express_eqa.perception.grammar.cues import quantifier
from express_eqa.perception.grammar.mentions import COLOURS
from express_eqa.perception.grammar.plain import SHAPES_AND_MATERIALS, plain_question, traits_of
from express_eqa.perception.grammar.reader import Parse, reader
from express_eqa.perception.grammar.targets import targets_of
from express_eqa.perception.household import kind_of, usual_name
from express_eqa.perception.plan import LONGEST_TEXT, Action, Combination, Plan, Target
from express_eqa.perception.purposes import things_for
from express_eqa.perception.rephrasing import about_the_picture
from express_eqa.text.phrases import sentences
from express_eqa.text.rooms import rooms_named

_IN_SEVERAL_ROOMS = ("sink", "table", "mirror", "cabinet", "trash can")
_CLEAR_LEAD = 0.11
_ALONE: dict[tuple[Action, Combination | None], Action] = {
    ("colour", "which"): "locate", ("check", "which"): "locate",
    ("colour", "same"): "describe", ("colour", "different"): "describe",
}  # fmt: skip
"""What a comparison comes to when it has only one side."""
_NUMBERS = {
    word: number
    for number, name in enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2)
    for word in (name, str(number))
}
_MEMBERS = {
    "instrument": ("guitar", "piano", "drum set"),
    "toy": ("teddy bear", "toy"),
    "game": ("pool table", "ping pong table", "foosball table", "dartboard"),
}
_NOT_COLOUR = "|".join(
    [*SHAPES_AND_MATERIALS, "shaped?|material|made|pattern|sized?|style|(?:bigg|larg|tall|small)er"]
)


def plan_question(question: str, models: Models) -> Plan:
    """English only. The sentence embedding is called for a thing asked for by its use, or a room implied."""
    # What is asked comes last, after any reasons for asking.
    question = question[-LONGEST_TEXT // 2 :]
    parse = reader().parse(question)
    targets = targets_of(parse)
    if parse.action == "suggest":
        return _suggestion(about_the_picture(question), targets[0], models)
    if combine := _of_the_whole_home(parse, targets):
        parse, targets = replace(parse, combine=combine, whole_home=True), targets[:1]
    parse = _reconciled(parse, targets)
    if (use := _known_by_its_use(parse)) and (things := things_for(use, models, targets[0].room)):
        targets = (targets[0].model_copy(update={"name": things[0], "several": False, "landmarks": ()}),)
        parse = replace(parse, subjects=[])
    if parse.action == "identify" and not parse.combine:
        targets = (_with_members(targets[0], parse),)
    traits = traits_of(parse, targets)
    if parse.action == "colour":
        # The colour that is asked after does not tell what to look for.
        targets = tuple(t.model_copy(update={"colour": None}) if t.colour in traits else t for t in targets)
    if not parse.combine and (room := _room_implied(question, targets[0], models)):
        targets = (targets[0].model_copy(update={"room": room}),)
    # "What kind is it?" needs the sentence before it.
    stands_alone = all(m.at in parse.wording.asking for m in parse.subjects[:1])
    asked = sentences(question)[0] if stands_alone else question
    return Plan(
        action=parse.action,
        targets=targets,
        question=plain_question(parse, targets[0], traits) or about_the_picture(asked),
        state=parse.state,
        traits=traits,
        enough=_enough(parse),
        yes_or_no=parse.yes_or_no or (parse.action == "check" and parse.combine != "which"),
        combine=parse.combine,
        whole_home=parse.whole_home,
    )


def normalised(plan: Plan) -> Plan:
    """A model's plan, with its rooms and colours in the words that perception knows."""

    def colour(text: str | None) -> str | None:
        return next((COLOURS[word] for word in (text or "").lower().split()[::-1] if word in COLOURS), None)

    def known(target: Target) -> Target:
        marks = tuple(mark.model_copy(update={"colour": colour(mark.colour)}) for mark in target.landmarks)
        room = next(iter(rooms_named(target.room or "")), None)
        colours = {
            key: colour(getattr(target, key)) for key in ("colour", "room_colour", "room_thing_colour")
        }
        return target.model_copy(
            update={"name": target.name or None, "room": room, "landmarks": marks, **colours}
        )

    return plan.model_copy(update={"targets": tuple(map(known, plan.targets))})


def _of_the_whole_home(parse: Parse, targets: tuple[Target, ...]) -> Combination | None:
    """All or any, where a state is asked of things that may be anywhere: "Did I leave any lamps on?"."""
    target, wording = targets[0], parse.wording
    if not (parse.action == "state" and parse.state and parse.yes_or_no and parse.combine in (None, "all")):
        return None
    if len(set(targets)) > 1 or not kind_of(target.name or "") or target.landmarks or wording.has("both"):
        return None
    # "All the dresser drawers" are those of one dresser.
    if wording.has("drawers|(?:cabinet|cupboard|wardrobe) doors"):
        return None
    if target.room and not any(room.plural or quantifier(wording, room) for room in parse.rooms):
        return None
    said = (quantifier(wording, mention) for mention in (*parse.subjects, *parse.rooms))
    return next(filter(None, said), "any" if "anywhere" in wording.asking_text else None)


def _reconciled(parse: Parse, targets: tuple[Target, ...]) -> Parse:
    """Each classifier decides alone, so the action may not suit the targets."""
    if parse.combine and len(targets) == 1 and not parse.whole_home:
        parse = replace(parse, combine=None, action=_ALONE.get((parse.action, parse.combine), parse.action))
    if parse.action == "count" and parse.yes_or_no and not parse.combine and _enough(parse) is None:
        parse = replace(parse, action="describe")
    if parse.action == "describe" and parse.combine and not parse.wording.has(_NOT_COLOUR):
        parse = replace(parse, action="colour")
    if (
        (parse.action, parse.combine) == ("colour", "which")
        and targets[0].colour
        and not traits_of(parse, targets)
    ):
        parse = replace(parse, action="locate")
    return parse


def _enough(parse: Parse) -> int | None:
    """The number in "Are there enough chairs for six?"."""
    asks = parse.action == "count" and parse.yes_or_no and parse.combine in (None, "sum")
    return next((_NUMBERS[word] for word in parse.wording.tokens if asks and word in _NUMBERS), None)


def _suggestion(need: str, place: Target, models: Models) -> Plan:
    things = things_for(need, models, place.room)
    target = place.model_copy(
        update={
            "name": next(iter(things), None),
            "alternatives": tuple(things[1:]),
            "colour": None,
            "landmarks": (),
        }
    )
    return Plan(action="suggest", targets=(target,), question=need)


def _known_by_its_use(parse: Parse) -> str | None:
    """The words for a subject that is not named: "the thing you boil water in"."""
    wording = parse.wording
    for mention in wording.mentions if parse.action != "identify" and not parse.combine else ():
        use = re.match(
            r"(?:that )?(?:you|we|i|for|the kids) [^,.?!]+", " ".join(wording.tokens[mention.end :])
        )
        if use and mention.kind == "placeholder" and mention.determiner in ("the", "that", "those"):
            named = [m for m in parse.subjects[:1] if m.kind == "thing" and not 0 < m.at - mention.at < 9]
            return None if named else about_the_picture(f"What is the thing {use[0]}?")
    return None


def _with_members(target: Target, parse: Parse) -> Target:
    """A thing that is known by its class is looked for as each of that class."""
    classes = (m.name for m in parse.wording.mentions if m.name in _MEMBERS and m not in parse.landmarks)
    ruled_out = set(map(usual_name, target.besides))
    names = [name for name in _MEMBERS.get(next(classes, ""), ()) if name not in ruled_out]
    return target.model_copy(update={"name": names[0], "alternatives": tuple(names[1:])}) if names else target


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
