"""Fine-EQA's reading of a question: which regions to search, and for which thing.

The baselines' results rest on it, so it stays as it is. Newer code uses `planner`.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from express_eqa.base.regions import REGIONS, UNKNOWN_REGION
from express_eqa.models.protocols import ChatModel
from express_eqa.perception import prompts
from express_eqa.perception.rephrasing import (
    about_the_picture,
    state_question,
    without_room_mark,
)
from express_eqa.text.phrases import (
    asks_for_property,
    is_placeholder,
    is_surface,
    room_of,
    sentences,
    things_mentioned,
    with_article,
)
from express_eqa.text.rooms import ROOM_NAME, rooms_named

Relation = Literal["on", "above", "near"]

_ASKS_FOR_MEANS = re.compile(
    r"\b(?:what|where|how|which)\b(?! many)[^.?]*\b(?:can|could|should|would|might) "
    r"(?:i|we|you|help|be used)\b(?! (?:find|see|say|call|describe)\b)"
    r"|\bwhat if\b"
)
_ASKS_FOR_COUNT = re.compile(r"\b(?:how many|number of)\b")
_WH_WORD = re.compile(r"(?:what|which|where)\b")
_RELATIONS: dict[Relation, str] = {
    "on": "on|on top of|atop|in|inside",
    "above": "above|over",
}
_ASKS_WHETHER_THERE = re.compile(
    r"\b(?:is|are) there\b"
    r"|\b(?:do|does|did|have|has|can) [\w ]+? (?:have|got|see|put|find|hang|leave) an?y?\b"
)


@dataclass(frozen=True)
class Reading:
    question: str
    named_region: str | None
    """The region that the question itself names."""
    subject: str | None
    """What is asked about. None for the room itself, or for a thing known only by where it is."""
    landmark: str | None
    """The thing by which the question places its subject."""
    may_be_absent: bool
    """The question is whether the subject is there at all."""

    @cached_property
    def purpose(self) -> str | None:
        """The question itself, where it asks which thing would serve. The subject is then only a guess."""
        return about_the_picture(self.question) if asks_for_means(self.question) else None

    @property
    def seeks_a_thing(self) -> bool:
        return bool(self.target or self.purpose)

    @property
    def counts(self) -> bool:
        return bool(_ASKS_FOR_COUNT.search(self.question.lower()))

    @property
    def target(self) -> str | None:
        """What a view must show: the subject, or where the subject would be."""
        if self.may_be_absent or self.counts:
            return self.landmark or self.subject
        return self.subject or self.landmark


def asks_for_means(question: str) -> bool:
    """Whether it asks which thing would serve: outright, or by naming nothing to look at."""
    text = without_room_mark(question)
    asking = sentences(text)[0]
    if _ASKS_FOR_MEANS.search(text):
        return not asking.startswith(("is there", "are there"))
    return _is_open(text) and all(
        is_placeholder(thing) and " " not in thing for thing in things_mentioned(text)
    )


def read_question(question: str, model: ChatModel) -> Reading:
    """Grammar finds what the question mentions. The model names a thing that it only describes by its use."""
    text = without_room_mark(question)
    named_region = room_of(text)
    if asks_for_means(text):
        return Reading(question, named_region, _thing_needed(question, model), None, False)
    things = things_mentioned(text)
    landmarks = [thing for thing in things[1:] if not is_placeholder(thing) and not is_surface(thing)]
    subject = things[0] if things and not is_surface(things[0]) else None
    if subject and is_placeholder(subject) and (landmarks or " " not in subject):
        subject = None
    elif subject and _is_open(text) and _relation_to(subject, text) != "near":
        landmarks = [subject]
        subject = None
    may_be_absent = bool(_ASKS_WHETHER_THERE.search(text)) and not (
        _ASKS_FOR_COUNT.search(text) or state_question(question) or _WH_WORD.match(sentences(text)[0])
    )
    return Reading(question, named_region, subject, next(iter(landmarks), None), may_be_absent)


def _is_open(text: str) -> bool:
    """Whether it asks which thing, rather than what a thing is like."""
    return sentences(text)[0].startswith(("what", "which")) and not asks_for_property(text)


def _relation_to(landmark: str, text: str) -> Relation:
    name = rf"\w+ (?:{ROOM_NAME} )?{re.escape(landmark)}"
    found = (kind for kind, words in _RELATIONS.items() if re.search(rf"\b(?:{words}) {name}\b", text))
    return next(found, "near")


def rank_regions(question: str, model: ChatModel) -> list[str]:
    """The paper's way: a capable model ranks the regions from the question alone."""
    labels = ", ".join(region for region in REGIONS if region != UNKNOWN_REGION)
    return rooms_named(model.generate(prompts.RANK_REGIONS.format(question=question, regions=labels)))


def likely_regions(reading: Reading, model: ChatModel) -> list[str]:
    """The way for a small model: the rooms that the question names, or else where its target is kept."""
    if reading.named_region:
        return list(dict.fromkeys([reading.named_region, *rooms_named(reading.question)]))
    if not reading.target:
        return []
    prompt = prompts.LIKELY_ROOM.format(subject=with_article(reading.target))
    return rooms_named(model.generate(prompt, max_tokens=16))


def _thing_needed(question: str, model: ChatModel) -> str | None:
    reply = model.generate(prompts.NEEDED_THING.format(question=question), max_tokens=24)
    # Small models answer in sentences. The first one's last verb comes just before the name.
    things = things_mentioned("the " + re.split(r"\b(?:is|needs?)\b", reply.partition(". ")[0])[-1])
    return next((thing for thing in things if not is_placeholder(thing)), None)
