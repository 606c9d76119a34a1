"""A parsed question's targets: which room, landmarks and colour belong to which subject."""

from dataclasses import replace
from itertools import pairwise, product

from express_eqa.perception.grammar.mentions import LINKS, NAMED, PARTS, Mention
from express_eqa.perception.grammar.reader import Parse
from express_eqa.perception.grammar.wording import Wording
from express_eqa.perception.household import kind_of, usual_name
from express_eqa.perception.plan import REVERSED, Landmark, Relation, Target

PLACING: tuple[Relation, ...] = ("on", "above", "under", "near")
_HALLMARKS = {"bedroom": "bed", "bathroom": "toilet"}
"""Rooms are counted by what each has one of."""
_MOST = 4


def targets_of(parse: Parse) -> tuple[Target, ...]:
    wording, places = parse.wording, _places(parse)
    subjects = [
        m for m in parse.subjects if m not in places and m.name not in {p.room_thing for p in places.values()}
    ]
    marks = [
        m for m in parse.landmarks if not _marks_a_room(m, wording) and m.preposition not in ("just", "only")
    ]
    if not parse.combine and any(m.at in wording.asking for m in marks):
        marks = [m for m in marks if m.at >= wording.asking.start or m.link != "on"]
    if parse.combine == "sum" and subjects:
        # Another sentence calls the same things by another name.
        sentence = next(each for each in wording.sentences if subjects[0].at in each)
        subjects = [m for m in subjects if m.at in sentence]
    if parse.combine:
        targets = _sides(parse, sorted(subjects, key=lambda m: m.at), marks, places)
    else:
        subject = next((m for m in subjects if m.kind != "one"), None)
        if parse.action == "identify" and subject and subject.kind != "thing":
            subject = None
        surest = min(places, key=lambda m: parse.rooms.index(m) if m in parse.rooms else -1, default=None)
        targets = [_target(parse, subject, marks, places[surest] if surest else Target())]
    storeys = [] if parse.whole_home and wording.has("up(?:stairs)? and down(?:stairs)?") else wording.storeys
    if parse.combine and len(storeys) > 1 and len(targets) <= 2:
        return tuple(t.model_copy(update={"storey": s}) for t, s in zip(targets * 2, storeys, strict=False))
    targets = [target.model_copy(update={"storey": next(iter(storeys), None)}) for target in targets]
    return tuple(targets * 2 if len(targets) == 1 and _are_twins(parse, subjects, places) else targets)


def _are_twins(parse: Parse, subjects: list[Mention], places: dict[Mention, Target]) -> bool:
    """Whether it compares two things that nothing tells apart: "both TVs", "the bathrooms' towels"."""

    def several(mention: Mention) -> bool:
        return mention.plural or mention.determiner in ("which", "each", "every", "either")

    if parse.combine in (None, "sum"):
        return False
    return any(map(several, places or [*subjects, *parse.landmarks]))


def _places(parse: Parse) -> dict[Mention, Target]:
    """Each room to look in, as a target with no name."""
    wording, places = parse.wording, dict[Mention, Target]()
    for mention in wording.mentions:
        stood_for = _room_stood_for(mention, wording)
        if mention not in parse.rooms and not stood_for:
            continue
        after = wording.after(mention)
        mark = after if after and _marks_a_room(after, wording) else None
        walls = mark.colour if mark and mark.name in ("wall", "tile") else None
        thing = mark if mark and mark.kind in NAMED and [mark] != parse.subjects else None
        place = Target(
            room=(stood_for or mention).room,
            room_colour=walls or mention.colour,
            room_thing=thing.name if thing else None,
            room_thing_colour=thing.colour if thing else None,
        )
        if place != Target():
            places[mention] = place
    # "Which bathroom, the white one or the blue one?" speaks of two rooms, not three.
    told_apart = {place.room for place in places.values() if place != Target(room=place.room)}
    return {m: p for m, p in places.items() if p != Target(room=p.room) or p.room not in told_apart}


def _room_stood_for(mention: Mention, wording: Wording) -> Mention | None:
    """The room that a pronoun repeats, as in "the pink bedroom or the yellow one"."""
    before, after = wording.before(mention), wording.after(mention)
    rooms = [m for m in wording.mentions if m.kind == "room" and m.at < mention.at and not m.qualifies]
    told = mention.colour or (after and after.link == "with" and after.at - mention.end < 4)
    if not (mention.kind == "one" and told and rooms and before):
        return None
    paired = (before is rooms[-1] and before.colour) or _room_stood_for(before, wording)
    return rooms[-1] if mention.preposition == "in" or paired or rooms[-1].determiner == "which" else None


def _marks_a_room(mention: Mention, wording: Wording) -> bool:
    """As the fan does in "the bedroom with the fan"."""
    before = wording.before(mention)
    if before is None or not (
        mention.link == "with" or wording.tokens[before.end : before.end + 1] == ["where"]
    ):
        return False
    return (before.kind == "room" and not before.qualifies) or bool(_room_stood_for(before, wording))


def _sides(
    parse: Parse, subjects: list[Mention], marks: list[Mention], places: dict[Mention, Target]
) -> list[Target]:
    """A target for each side of a comparison, or each term of a sum."""
    first = next((m for m in subjects if m.kind != "one"), None)
    if first is None:
        rooms = list(dict.fromkeys(places.values())) or [Target()]
        return [_target(parse, None, marks, place) for place in rooms[:_MOST]]
    subjects = [
        replace(m, kind=first.kind, name=first.name, words=first.words) if m.kind == "one" else m
        for m in subjects
    ]

    def owner(mention: Mention) -> Mention:
        said_of = [m for m in subjects if mention.qualifies and m.at == mention.at]
        return (said_of or [m for m in subjects if m.end <= mention.end][-1:] or subjects)[0]

    kinds = {usual_name(m.name) for m in subjects}
    owners = {owner(m) for m in places}
    shared = len(kinds) > 1 and len(owners) == 1 and not any(m.qualifies for m in places)
    shared &= parse.combine == "sum" or all(m.end <= subjects[0].at for m in places)
    sides = []
    for subject in subjects:
        rooms = [place for m, place in places.items() if shared or owner(m) is subject]
        own = [m for m in marks if owner(m) is subject]
        apart = len(own) > 1 and len(rooms) < 2 and len(subjects) == 1 and not parse.whole_home
        for place, by in product(rooms or [Target()], [[m] for m in own] if apart else [own]):
            sides.append(_target(parse, subject, by, place))
    sides = list({_essence(side): side for side in sides}.values())

    def is_heading(side: Target) -> bool:
        """As in "Which TV is on, the one in the study or the one in the gym?"."""
        bare = Target(name=side.name, several=side.several)
        fellows = [each for each in sides if usual_name(each.name or "") == usual_name(side.name or "")]
        return side == bare and len(fellows) > (1 if parse.combine == "sum" else 2)

    return [side for side in sides if not is_heading(side)][:_MOST] or sides[:1]


def _essence(target: Target) -> Target:
    """Equal for "the sofas" and "a couch"."""
    return target.model_copy(update={"several": False, "name": usual_name(target.name or "")})


def _target(parse: Parse, subject: Mention | None, marks: list[Mention], place: Target) -> Target:
    wording = parse.wording
    name = subject.name if subject and subject.kind in NAMED else None
    if subject and marks and _is_part_of(subject, marks[0]):
        name = marks[0].name
    elif (
        parse.action == "count"
        and not name
        and place.room in _HALLMARKS
        and wording.has(f"many {place.room}s")
    ):
        name = _HALLMARKS[place.room]
    elif parse.action == "count" and not name and wording.has("sit|seat"):
        name = "chair"
    nameless = ("placeholder", "one") if parse.action == "identify" else ("placeholder",)
    described = subject or next(
        (m for m in wording.mentions if m.kind in nameless and m.colour and not _room_stood_for(m, wording)),
        None,
    )
    besides = [m.name for m in wording.mentions if m.link == "except" and m.kind == "thing"]
    marks = [m for m in marks if usual_name(m.name) != usual_name(name or "")][:2]
    return place.model_copy(
        update={
            "name": name,
            "colour": described.colour if described and described.kind != "surface" else None,
            "several": any(map(_is_several, [*marks[:1], *([subject] if name and subject else [])])),
            "landmarks": tuple(
                Landmark(relation=_relation(m, name, wording), name=m.name, colour=m.colour) for m in marks
            ),
            "room": place.room or next((m.room for m in (subject, *marks) if m and m.room), None),
            "besides": tuple(besides[:3]),
        }
    )


def _is_part_of(subject: Mention, mark: Mention) -> bool:
    """A thing is easier to find than its handle or its trim."""
    if subject.name in PARTS - {"seat"}:
        return mark.link in (None, "of", "on")
    return subject.kind == "unlisted" and mark.preposition == "of"


def _is_several(mention: Mention) -> bool:
    """Curtains are one thing."""
    return mention.words.endswith("s") and usual_name(mention.name)[-1] != "s"


def _relation(mark: Mention, name: str | None, wording: Wording) -> Relation:
    """Where the target is from the landmark."""
    if mark.link in PLACING:
        # What is in a thing is not on top of it.
        return "near" if mark.preposition in ("in", "inside", "within", "into") else mark.link
    if mark.link == "with":
        return "near"
    for word, following in pairwise([*wording.tokens[mark.end :], "?"]):
        link = LINKS.get(word)
        if link in PLACING and following in ("it", "them", "?") and word != "in":
            # "What is the TV standing on?"
            return REVERSED[link] if following == "?" else link
    own, other = kind_of(name or ""), kind_of(mark.name)
    rests = (own is None or own.place == "top") and other and other.place == "floor"
    return "on" if rests else "near"
