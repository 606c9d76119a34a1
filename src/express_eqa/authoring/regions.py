"""Naming the room in a question's wording."""

import re

from express_eqa.base.errors import EqaError
from express_eqa.base.regions import REGIONS, UNKNOWN_REGION
from express_eqa.text.rooms import ROOM_NAME, UNLABELLED_ROOMS

ROOM_NAMES = tuple(region for region in REGIONS if region != UNKNOWN_REGION)

_KNOWN = rf"(?:{ROOM_NAME}|{'|'.join(UNLABELLED_ROOMS)})"
_ROOM = rf"(?:{_KNOWN}|(?!broom|mushroom)\w*room)s?\b"
_DETERMINER = r"(?:the|my|our|your|his|her|their|this|that|an?|\w+['\u2019]s)"
_GRAMMAR = r"(?:the|an?|in|on|of|at|to|by|near|is|are|and|or|with|from|next|that|which|what|for)"
_ADJECTIVES = rf"(?:(?!{_GRAMMAR} )[\w'\u2019-]+ ){{0,2}}?"
# What may follow a room's name in a question. Any other word makes it part of a thing's: "the kitchen table".
_END = (
    rf"(?=\s*(?:[?.,]|$)| (?:{_GRAMMAR}|off|open|closed|shut|made|still|\w{{3,}}ed|ha(?:s|ve)|was|were"
    r"|do|does|when|so|if|right|now|clean|tidy|empty|full|lying|hanging|standing|sitting|running)\b)"
)
_PLACE = rf"{_DETERMINER} {_ADJECTIVES}{_ROOM}(?: area)?(?: with the {_ADJECTIVES}\w+(?={_END}))?"
# From the surest to the least sure. The group's name says what takes its place.
_MENTIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?P<phrase>(?:in|inside|within|on|at) (?:{_PLACE}|{_KNOWN})){_END}",
        rf"\b(?P<noun>{_DETERMINER} {_ADJECTIVES}{_KNOWN}){_END}",
        rf"\b(?P<name>(?:master |guest )?{_KNOWN})\b",
        rf"\b(?P<phrase>(?:in|inside|within) {_PLACE})",
        r"(?<!ing )(?<!went )(?<!go )\b(?P<phrase>(?:up|down)stairs)(?=[?.]|$)",
    )
]
_TYPED = re.compile(r"(?:(?:in|on|at|inside)\b\s*)?(?:(?:the|an?)\b\s*)?(?P<name>.*)", re.IGNORECASE)
_NO_ARTICLE = re.compile(r"(?:my|our|your|his|her|their|this|that|(?-i:[A-Z])\w*['\u2019]s) ", re.IGNORECASE)
_OPEN_PLACE = re.compile(
    r"(?:balcony|staircase|stairs|terrace|patio|porch|landing|deck|floor)$", re.IGNORECASE
)


def place_phrase(region: str) -> str:
    """Such as " in the kitchen", with its leading space."""
    if region in ("upstairs", "downstairs", "outside"):
        return f" {region}"
    return f" {'on' if _OPEN_PLACE.search(region) else 'in'} {_with_article(region)}"


def names_region(question: str) -> bool:
    return bool(re.search(rf"\b{_KNOWN}\b", question, re.IGNORECASE))


def with_region(question: str, region: str) -> str:
    """The question about `region`, in place of any room that it names already.

    `region` is as a person types it: "bedroom", "The Bedroom", "in the blue bedroom" or "Tom's room".
    """
    name = _bare_name(region)
    if found := next(filter(None, (pattern.search(question) for pattern in _MENTIONS)), None):
        words = {"phrase": place_phrase(name).strip(), "noun": _with_article(name)}.get(
            str(found.lastgroup), name
        )
        words = words[0].upper() + words[1:] if found.start() == 0 else words
        before, after = question[: found.start()], question[found.end() :]
        # "The kitchen cabinets in the kitchen" names it twice.
        if earlier := re.search(rf"\b{_KNOWN}\b", found[0], re.IGNORECASE):
            again = re.compile(rf"\b{re.escape(earlier[0])}\b", re.IGNORECASE)
            before, after = (again.sub(lambda _: name, part) for part in (before, after))
        return f"{before}{words}{after}"
    stem, phrase = question.rstrip("?. "), place_phrase(name)
    # "Is the lamp on in the study?" reads well, but "made of in the study" does not.
    if re.search(r"\b(of|from|for|with|to|in)$", stem):
        first = question[0] if re.match(r"I\b", question) else question[0].lower()
        return f"{phrase[1].upper()}{phrase[2:]}, {first}{question[1:]}"
    return f"{stem}{phrase}{question[len(stem) :]}"


def _bare_name(typed: str) -> str:
    found = _TYPED.fullmatch(" ".join(typed.split()).strip(" .,?!\"'"))
    if not found or not found["name"]:
        raise EqaError(f"{typed!r} names no room.")
    # Capitals stay on a person's name and on a short form such as TV.
    keeps = re.compile(r"[A-Z]\w*['\u2019]s|[A-Z]{2}")
    return " ".join(word if keeps.fullmatch(word) else word.lower() for word in found["name"].split())


def _with_article(name: str) -> str:
    return name if _NO_ARTICLE.match(name) else f"the {name}"
