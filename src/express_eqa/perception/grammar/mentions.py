"""The things and rooms that an English question mentions, each with the words that describe and place it."""

import difflib
import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

from express_eqa.perception.household import KIND_NAMED
from express_eqa.text import vocabulary
from express_eqa.text.phrases import singular
from express_eqa.text.rooms import REGION_OF, UNLABELLED_ROOMS

Kind = Literal["thing", "unlisted", "placeholder", "one", "room", "surface"]
"""A `thing` is in the household table. `one` is the pronoun, and a `placeholder` a word like "object"."""


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


LINKS = {
    link: meaning
    for meaning, links in {
        "on": "on on_top_of atop upon onto in inside within into",
        "above": "above over behind",
        "under": "under underneath beneath below",
        "near": "near next_to beside by close_to adjacent_to alongside against at around round between "
        "in_front_of infront_of opposite across_from facing left_of right_of along down side_of sides_of "
        "closest_to nearest nearest_to relation_to relative_to",
        "with": "with that_has which_has",
        "except": "besides except apart_from other_than not_counting aside_from excluding not_including",
        "of": "of for",
    }.items()
    for link in _words(links)
}
"""What each preposition says of the thing that follows it."""
COLOURS = {name: group[0] for group in vocabulary.COLOURS for name in group}
PARTS = _words("door lid drawer frame handle shade screen top leg cover knob shelf seat")
PEOPLE = _words("people person guest friend kid child children neighbour neighbor family us visitor adult")
_DETERMINERS = _words(
    "the a an my our your his her their any some that those this these many enough both which what there "
    "two three four either each every more fewer whose another"
)
_BEFORE_VERBS = _words("i we you they he she to can could should would will do not and someone anyone")
_FUNCTION_WORDS = _DETERMINERS | _words(
    "i me we us you he she him it its they them is are was were be been am do does did have has had can "
    "could should would will may might to from through and or but if when while before after so as than "
    "where who how why not no yet still currently now right just also already again anywhere somewhere here "
    "all altogether today outside please "
    "exactly away about during without out off up got get go left made open "
    "shut lit drawn put kept set hung look looks stand stands sit sits hang hangs lie lies match"
)
_PLACEHOLDERS = _words(
    "thing object item something anything furniture appliance device fixture equipment decoration "
    "instrument machine gadget"
)
_SURFACES = _words("wall floor flooring ceiling ground tile")
_SIDES = _words("middle center centre top back end foot head corner edge arm bottom")
_ABSTRACT = _SIDES | _words(
    "color colour material composition shape size style design pattern finish texture type kind sort state "
    "status condition number total position location name purpose side front "
    "area part house home place flat apartment time morning night evening moment minute bit "
    "piece pair lot way spot row set surface shade idea view rest same storey level other else"
)
_ROOM_WORDS = {*REGION_OF, *UNLABELLED_ROOMS, "room"}
_PHRASES = {name for name in (*KIND_NAMED, *_ROOM_WORDS, *LINKS) if " " in name}
_SPELLINGS = sorted(
    {word for name in (*KIND_NAMED, *REGION_OF, "colour") for word in name.split() if len(word) > 4}
)
_KNOWN_WORDS = {
    *_SPELLINGS,
    *_FUNCTION_WORDS,
    *LINKS,
    *COLOURS,
    *_ABSTRACT,
    *_SURFACES,
    *_PLACEHOLDERS,
    *PEOPLE,
}
_CONTRACTIONS = (
    (r"\b(what|where|there|that|it)'?s\b(?<!its)", r"\1 is"),
    (r"\bcan'?t\b|\bcannot\b", "can not"),
    (r"n't\b", " not"),
    (r"'\w*", ""),
)


@dataclass(frozen=True)
class Mention:
    kind: Kind
    name: str
    """In the singular."""
    words: str
    """As written, less its article and its room."""
    at: int
    """Of its first word, among the question's."""
    end: int
    determiner: str
    preposition: str
    link: str | None
    """A value of `LINKS`."""
    colour: str | None
    room: str | None
    """The region label that it is, or that qualifies it: "the kitchen sink"."""
    plural: bool


def tokenise(question: str) -> list[str]:
    """Lower-case words and punctuation. A name or a preposition of several words is one token."""
    text = question.lower().replace("\u2019", "'")
    for name in (name for name in REGION_OF if "'" in name or "-" in name):
        text = text.replace(name, REGION_OF[name])
    for pattern, replacement in _CONTRACTIONS:
        text = re.sub(pattern, replacement, text)
    words, tokens = re.findall(r"\w+(?:-(?:in|on|up|out|off)\b)?|[,.?!;:]", text), []
    words = [
        _respelt(word) if _DETERMINERS & set(words[max(n - 2, 0) : n]) else word
        for n, word in enumerate(words)
    ]
    while words:
        length = next((n for n in (4, 3, 2) if _listed(" ".join(words[:n]), _PHRASES)), 1)
        tokens.append(" ".join(words[:length]))
        del words[:length]
    return tokens


def find_mentions(tokens: list[str]) -> list[Mention]:
    mentions: list[Mention] = []
    start = 0
    for end, token in enumerate([*tokens, "."]):
        divides = token in _FUNCTION_WORDS or token in LINKS or not token[0].isalnum()
        if divides or token in ("something", "anything"):
            if start < end and (mention := _mention(tokens, start, end, mentions[-1] if mentions else None)):
                mentions.append(mention)
            start = end + divides
    return mentions


def _mention(tokens: list[str], start: int, end: int, previous: Mention | None) -> Mention | None:
    """What a run of content words names, if anything."""
    before = _phrase_start(tokens, start)
    determiner = next((token for token in tokens[before:start] if token in _DETERMINERS), "")
    lead_in = tokens[before - 1] if before else ""
    if not determiner and lead_in in _BEFORE_VERBS and not (lead_in == "and" and previous):
        start += 1
    if lead_in == "of" and before > 1 and tokens[before - 2] in _SIDES:
        # "On the corner of the bed" places a thing by the bed.
        lead_in = tokens[max(_phrase_start(tokens, before - 2) - 1, 0)]
    link = LINKS.get(lead_in)
    if lead_in in ("and", "or") and previous and previous.link in ("near", "except"):
        link = previous.link
    run = tokens[start:end]
    if determiner in ("what", "which") and tokens[end : end + 1] in (["the"], ["a"], ["my"]):
        # Only a verb comes straight before an article: "What covers the sofa?"
        run = run[:-1]
    kind, head = _head(run, bool(determiner))
    if kind is None:
        return None
    name = run[head] if run[head] in KIND_NAMED or run[head] in _ROOM_WORDS else singular(run[head])
    rooms = [word for word in run[: head + 1] if _listed(word, _ROOM_WORDS)]
    named_in = [word for word in name.split()[:-1] if word in REGION_OF and kind == "thing"]
    room = next((REGION_OF.get(word, REGION_OF.get(singular(word))) for word in rooms + named_in), None)
    colour = next(
        (COLOURS[word] for word in reversed(run[: head + 2 * (kind == "placeholder")]) if word in COLOURS),
        None,
    )
    if kind == "thing" and run[head + 1 : head + 2] and singular(run[head + 1]) in PARTS:
        head += 1
    words = [word for word in run[: head + 1] if word not in rooms or word == run[head]]
    if kind == "unlisted":
        name = singular(" ".join(word for word in words if word not in COLOURS) or name)
    plural = any(singular(word) != word for word in (run[head], *rooms)) or determiner in ("both", "two")
    return Mention(
        kind, name, " ".join(words), start, start + head + 1, determiner, lead_in, link, colour, room, plural
    )


def _phrase_start(tokens: list[str], start: int) -> int:
    while start and tokens[start - 1] in _DETERMINERS | {"open", "shut", "left", "right", "lit", "far"}:
        start -= 1
    return start


def _head(run: list[str], determined: bool) -> tuple[Kind | None, int]:
    """The kind and the index of the word that says what the run names."""
    nouns = [singular(word) for word in run]
    things = [
        index
        for index, word in enumerate(run)
        if _listed(word, KIND_NAMED)
        and not (word == "light" and set(run[index + 1 :][:1]) <= set(COLOURS) and run[index + 1 :])
    ]
    for kind, names in (("placeholder", _PLACEHOLDERS), ("one", {"one"})):
        if found := [index for index, noun in enumerate(nouns) if noun in names]:
            return ("one" if kind == "one" else "placeholder"), found[0]
    if things:
        head = things[0]
        while head + 1 in things and nouns[head + 1] not in PARTS:
            head += 1
        return "thing", head
    length = next(
        (n for n in range(1, len(run)) if run[n].endswith(("ing", "ed", "ly")) and nouns[n] not in _SURFACES),
        len(run),
    )
    rooms = [index for index, word in enumerate(run) if _listed(word, _ROOM_WORDS)]
    if surfaces := [index for index, noun in enumerate(nouns) if noun in _SURFACES]:
        return "surface", surfaces[0]
    if rooms and (rooms[-1] >= length - 1 or not determined or nouns[length - 1] in _ABSTRACT):
        return "room", rooms[-1]
    if (
        run
        and determined
        and nouns[length - 1] not in _ABSTRACT
        and PEOPLE.isdisjoint(nouns)
        and run[length - 1] not in COLOURS
    ):
        return "unlisted", length - 1
    return None, 0


def _listed(word: str, names: Container[str]) -> bool:
    return word in names or singular(word) in names


def _respelt(word: str) -> str:
    """A known word, where this one has its letters swapped, doubled, dropped or added to."""
    if len(word) < 5 or _listed(word, _KNOWN_WORDS):
        return word
    for known in difflib.get_close_matches(word, _SPELLINGS, 2, 0.8):
        shorter, longer = sorted((word, known), key=len)
        # A changed letter, or one more at the end, more often makes another word: "football", "tablet".
        dropped = any(longer[:n] + longer[n + 1 :] == shorter for n in range(len(longer)))
        slipped = dropped or (len(word) == len(known) and set(word) == set(known))
        if slipped and word[0] == known[0] and not longer.startswith(shorter):
            return known
    return word
