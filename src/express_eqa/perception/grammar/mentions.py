"""The things and rooms that an English question mentions, each with the words that describe and place it."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from express_eqa.perception.household import KIND_NAMED, KINDS
from express_eqa.text import vocabulary
from express_eqa.text.phrases import singular
from express_eqa.text.rooms import REGION_OF, UNLABELLED_ROOMS

Kind = Literal["thing", "unlisted", "placeholder", "one", "room", "surface"]
"""A `thing` is in the household table. `one` is the pronoun, and a `placeholder` a word like "object"."""
NAMED = ("thing", "unlisted")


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
PARTS = _words("door lid drawer frame handle shade screen top leg cover knob seat")
PEOPLE = _words("people person guest friend kid child children neighbour neighbor family us visitor adult")
_DETERMINERS = _words(
    "the a an my our your his her their any some that those this these many enough both which what there "
    "two three four either each every more fewer whose another"
)
_BEFORE_NOUNS = _DETERMINERS | _words("open shut left right lit far")
_BEFORE_VERBS = _words("i we you they he she to can could should would will do not someone anyone")
_FUNCTION_WORDS = _DETERMINERS | _words(
    "i me we us you he she him it its they them is are was were be been am do does did have has had can "
    "could should would will may might to from through and or but if when while before after so as than "
    "where who how why not no yet still currently now right just also already again anywhere somewhere here "
    "all altogether today outside please "
    "exactly away about during without out off up got get go left made open "
    "shut lit drawn put kept set hung look looks stand stands sit sits hang hangs lie lies match "
    "matches vs versus per plus whether until because since then only too really come comes need needs want"
)
_PLACEHOLDERS = _words(
    "thing object item something anything furniture appliance device fixture equipment decoration "
    "instrument machine gadget"
)
_ANY = _words("something anything")
_SURFACES = _words("wall floor flooring ceiling ground tile")
_MIDDLES = _words("middle center centre")
_SIDES = _MIDDLES | _words("top back end foot head corner edge arm bottom")
_ABSTRACT = _SIDES | _words(
    "color colour material composition shape size style design pattern finish texture type kind sort state "
    "status condition number total position location name purpose side front "
    "area part house home place flat apartment time morning night evening moment minute bit "
    "piece pair lot way spot row set surface shade idea view rest same storey level other else"
)
_CONTAINERS = _words("bottle jug box jar pot tub stack pile bag roll")
_LABEL_OF = REGION_OF | {"utility": "laundry room", "landing": "hallway", "entry": "entryway"}
_ROOM_WORDS = {*_LABEL_OF, *UNLABELLED_ROOMS, "room"}
_PHRASES = {name for name in (*KIND_NAMED, *_ROOM_WORDS, *LINKS) if " " in name}
_PHRASE_OPENERS = {name.split()[0] for name in _PHRASES}
_PUNCTUATED_ROOMS = [name for name in REGION_OF if "'" in name or "-" in name]
_USUAL_NAMES = [name for kind in KINDS for name in kind.names[:3]]
_SPELLINGS = sorted(
    {word for name in (*_USUAL_NAMES, *REGION_OF, "colour") for word in name.split() if len(word) > 4}
)
_KNOWN_WORDS = {
    *_SPELLINGS,
    *(word for name in KIND_NAMED for word in name.split()),
    *_FUNCTION_WORDS,
    *LINKS,
    *COLOURS,
    *_ABSTRACT,
    *_SURFACES,
    *_PLACEHOLDERS,
    *PEOPLE,
}
_DOUBLE = re.compile(r"(.)\1")
_CONTRACTIONS = (
    (re.compile(r"\b(what|where|there|that|it)'?s\b(?<!its)"), r"\1 is"),
    (re.compile(r"\bcan'?t\b|\bcannot\b"), "can not"),
    (re.compile(r"n't\b"), " not"),
    (re.compile(r"'(?:s|d|ll|m|re|ve)\b"), ""),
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
    """The word before its phrase, whatever that is."""
    link: str | None
    """A value of `LINKS`."""
    colour: str | None
    room: str | None
    """The region label that it is, or that is part of its name: "the kitchen table"."""
    plural: bool
    qualifies: bool
    """Whether it is a room that is said of the next mention: "the bedroom lamp"."""


def tokenise(question: str) -> list[str]:
    """Lower-case words and punctuation. A name or a preposition of several words is one token."""
    text = question.lower().replace("\u2019", "'")
    for name in _PUNCTUATED_ROOMS:
        text = text.replace(name, REGION_OF[name])
    for pattern, replacement in _CONTRACTIONS:
        text = pattern.sub(replacement, text)
    words, tokens = re.findall(r"\w+(?:-(?:in|on|up|out|off)\b)?|[,.?!;:]", text), []
    words = [
        _respelt(word) if _DETERMINERS & set(words[max(n - 2, 0) : n]) else word
        for n, word in enumerate(words)
    ]
    while words:
        lengths = (4, 3, 2) if _listed(words[0], _PHRASE_OPENERS) else ()
        length = next((n for n in lengths if _listed(" ".join(words[:n]), _PHRASES)), 1)
        tokens.append(" ".join(words[:length]))
        del words[:length]
    return tokens


def find_mentions(tokens: list[str]) -> list[Mention]:
    """Every word that may name something. Which of them matter is for the reader to say."""
    mentions: list[Mention] = []
    start = 0
    for end, token in enumerate([*tokens, "."]):
        # In "the round table" it is no preposition.
        links = token in LINKS and not (
            token == "round"
            and not _DETERMINERS.isdisjoint(tokens[max(end - 2, 0) : end])
            and class_of(tokens[end - 1]) is None
        )
        if token in _FUNCTION_WORDS or links or not token[0].isalnum():
            if start < end:
                mentions += _in_run(tokens, start, end, mentions[-1] if mentions else None)
                if len(mentions) > 1 and _is_content_of(*mentions[-2:]):
                    outer, inner = mentions[-2:]
                    words = f"{outer.words} of {inner.words}"
                    mentions[-2:] = [
                        replace(outer, kind="thing", name=inner.name, words=words, end=inner.end)
                    ]
            start = end + 1
    return mentions


def _is_content_of(outer: Mention, inner: Mention) -> bool:
    """As in "bottles of detergent"."""
    joined = inner.preposition == "of" and inner.at == outer.end + 1
    return joined and outer.name in _CONTAINERS and inner.kind == "thing"


@lru_cache(8192)
def class_of(token: str) -> Kind | None:
    noun = singular(token)
    if noun in _PLACEHOLDERS or noun == "one":
        return "one" if noun == "one" else "placeholder"
    if _listed(token, _ROOM_WORDS) and token != "stairs":
        return "room"
    return "thing" if _listed(token, KIND_NAMED) else "surface" if noun in _SURFACES else None


def _in_run(tokens: list[str], start: int, end: int, previous: Mention | None) -> list[Mention]:
    """What a run of content words names."""
    before = _phrase_start(tokens, start)
    determiner = next((token for token in tokens[before:start] if token in _DETERMINERS), "")
    lead_in = tokens[before - 1] if before else ""
    if lead_in == "of" and before > 1 and tokens[before - 2] in _SIDES:
        # "On the corner of the bed" places a thing by the bed.
        lead_in = (
            "on" if tokens[before - 2] in _MIDDLES else tokens[max(_phrase_start(tokens, before - 2) - 1, 0)]
        )
    link = LINKS.get(lead_in)
    if lead_in in ("and", "or") and previous and previous.link in ("near", "except"):
        link = previous.link
    run = tokens[start:end]
    opens_with_verb = not determiner and lead_in in _BEFORE_VERBS
    heads = _heads(run, opens_with_verb)
    mentions, first = [], int(opens_with_verb and bool(heads) and heads[0][1] > 0)
    for (kind, head), (following, _) in pairwise([*heads, (None, 0)]):
        qualifies = kind == "room" and following in ("thing", "unlisted", "one", "surface", "placeholder")
        qualifies &= _ANY.isdisjoint(run[head + 1 : head + 2])
        # "Something blue" has its colour after it.
        described = run[first : head + 1 + (run[head] in _ANY)]
        colour = None if qualifies else next((COLOURS[w] for w in reversed(described) if w in COLOURS), None)
        words = [word for word in run[first:head] if class_of(word) != "room"] + [run[head]]
        name = run[head] if run[head] in KIND_NAMED or run[head] in _ROOM_WORDS else singular(run[head])
        if kind == "unlisted":
            name = singular(" ".join([word for word in words if word not in COLOURS][-2:]))
        part = kind == "thing" and singular("".join(run[head + 1 : head + 2])) in PARTS
        room = _LABEL_OF.get(name) if kind == "room" else _room_in(name) if kind == "thing" else None
        assert kind is not None
        mentions.append(
            Mention(
                kind, name, " ".join([*words, *run[head + 1 : head + 1 + part]]), start + first,
                start + head + 1 + part, determiner, lead_in, link, colour, room,
                singular(run[head]) != run[head] or determiner in ("both", "two"), qualifies,
            )
        )  # fmt: skip
        if not qualifies:
            first, determiner, lead_in, link = head + 1 + part, "", run[head + part], None
    return mentions


def _room_in(name: str) -> str | None:
    """A garage door is in the garage, but an office chair may be anywhere."""
    first = name.rpartition(" ")[0]
    return None if name.endswith("chair") else REGION_OF.get(first)


def _phrase_start(tokens: list[str], start: int) -> int:
    while start and tokens[start - 1] in _BEFORE_NOUNS:
        start -= 1
    return start


def _heads(run: list[str], opens_with_verb: bool) -> list[tuple[Kind, int]]:
    """The kind and the index of each word of the run that names something."""
    kinds = [class_of(word) for word in run]
    heads: list[tuple[Kind, int]] = []
    for index, (kind, following) in enumerate(pairwise([*kinds, None])):
        word, after = run[index], "".join(run[index + 1 : index + 2])
        is_part = index and kinds[index - 1] == "thing" and singular(word) in PARTS
        # "Light blue" names no light, and "wall unit" no wall.
        modifies = (word == "light" and after in COLOURS) or (
            kind in ("thing", "surface") and following == "thing" and singular(after) not in PARTS
        )
        if kind and not (is_part or modifies):
            heads.append((kind, index))
    first = max(heads[-1][1] + 1 if heads else 0, opens_with_verb)
    if any(kind not in ("room", "surface") for kind, _ in heads) or first >= len(run):
        return heads
    verbs = (n for n in range(first + 1, len(run)) if run[n].endswith(("ing", "ed", "ly")))
    last = next(verbs, len(run)) - 1
    is_verb = heads and run[last].endswith(("ed", "ly"))
    if singular(run[last]) in _ABSTRACT | PEOPLE or run[last] in COLOURS or is_verb:
        return heads
    return [*heads, ("unlisted", last)]


def _listed(word: str, names: Container[str]) -> bool:
    return word in names or singular(word) in names


@lru_cache(4096)
def _respelt(word: str) -> str:
    """A known word, where this one has its letters swapped, doubled, dropped or added to."""
    if len(word) < 5 or _listed(word, _KNOWN_WORDS):
        return word
    if word.endswith("s") and (mended := _respelt(word[:-1])) != word[:-1]:
        return f"{mended}s"
    for known in (each for each in _SPELLINGS if each[0] == word[0] and abs(len(each) - len(word)) < 2):
        shorter, longer = sorted((word, known), key=len)
        # A changed letter, or one more at the end, more often makes another word: "football", "tablet".
        dropped = any(longer[:n] + longer[n + 1 :] == shorter for n in range(len(longer)))
        swapped = any(word[:n] + word[n + 1] + word[n] + word[n + 2 :] == known for n in range(len(word) - 1))
        doubled_amiss = len(word) == len(known) and _DOUBLE.sub(r"\1", word) == _DOUBLE.sub(r"\1", known)
        if (dropped or swapped or doubled_amiss) and not longer.startswith(shorter):
            return known
    return word
