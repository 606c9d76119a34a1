"""What a frame must show for an answer to be grounded."""

import re
from typing import NamedTuple

from express_eqa.text.phrases import room_of
from express_eqa.text.terms import Term, read_terms, words

_ASKS_IF_THERE = re.compile(r"^(?!wh|how).*\b((is|are) there|have|see|leave|put|got) (a|an|any)\b")
_PURPOSE = re.compile(r"\b(for|where|so|that (i|we|can)|to (?!the\b|my\b|an?\b))\b.*")
_NAMES_THE_ANSWER = re.compile(r"\b(what|where|which|how (can|do|should))\b")
_ASKS_FOR_QUALITY = re.compile(
    r"\b(colou?rs?|hue|shade|made|material|composition|shape|pattern|design|style)\b"
)
_ASKS_FOR_MEANS = re.compile(r"\b(can|could|should) (i|we)\b(?! find)")
_NOT_OBJECTS = frozenset(
    {"composition", "texture", "number", "moment", "time", "day", "night"}
    | {"end", "corner", "center", "centre", "middle", "surface", "best", "way", "long", "family", "air"}
)


class Subjects(NamedTuple):
    things: tuple[Term, ...]
    room: str | None


def subjects_of(question: str, reference: str) -> Subjects:
    """The reference only supplies names that the question withholds. Its yes or no is never read.

    Where the question is whether a thing is there, the place for it must be seen, whatever the answer.
    """
    sentences = [sentence for sentence in re.split(r"(?<=[.!?])\s+", question) if sentence.endswith("?")]
    asking = " ".join(words(sentences[-1] if sentences else question))
    rooms = [room] if (room := room_of(question)) else []
    things = _nouns(asking)
    if re.search(r"\b(it|they|them|how many)\b", asking):
        things = things or _nouns(question)
    if _ASKS_IF_THERE.search(asking):
        things = _nouns(_PURPOSE.sub("", asking)) or things
        things = things[1:] or ([] if rooms else things)
    elif _NAMES_THE_ANSWER.search(asking) and not _ASKS_FOR_QUALITY.search(asking):
        named = _nouns(reference)
        # In "Where can I keep the milk?" the milk need not be there.
        things = named if named and _ASKS_FOR_MEANS.search(asking) else [*things, *named]
        rooms += [term.name for term in read_terms(reference) if term.kind == "room"]
    return Subjects(tuple(dict.fromkeys(things)), rooms[0] if rooms else None)


def _nouns(text: str) -> list[Term]:
    """The lexicon's things, and unknown words that stand where a noun does."""
    edge = Term("link", ".")
    terms = [edge, *read_terms(text), edge]
    found = []
    for previous, term, following in zip(terms, terms[1:], terms[2:], strict=False):
        # The door of "oven door" is a part, and it is the oven that can be recognised.
        is_part = term.name in {"door", "handle"} and previous.kind == "thing" and not term.follows_article
        describes = following.kind in {"thing", "room"} and not following.follows_article
        is_unknown_noun = term.kind == "word" and term.follows_article and not describes
        if (term.kind == "thing" and not is_part) or (is_unknown_noun and term.wording not in _NOT_OBJECTS):
            found.append(term)
    return found
