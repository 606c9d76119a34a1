"""A question taken apart: its subject, what places the subject, and the rooms that it speaks of."""

import re
from functools import cached_property
from itertools import pairwise
from typing import Literal, cast

from express_eqa.perception.grammar.intent import read_intent
from express_eqa.perception.grammar.mentions import LINKS, PARTS, Mention, find_mentions, tokenise
from express_eqa.perception.household import usual_name
from express_eqa.perception.plan import Action, Landmark, Relation, Target

PLACING = ("on", "above", "under", "near")
NAMED = ("thing", "unlisted")
_LEVEL = "(?:floor|storey|story|level)"
_STOREYS: dict[Literal["upstairs", "downstairs"], str] = {
    "upstairs": f"upstairs|attic|(?:top|upper|second|above) {_LEVEL}|floor above",
    "downstairs": f"downstairs|basement|cellar|(?:ground|lower|bottom) {_LEVEL}|floor below",
}
_PLACE_WORD = "(?:in|on|next to|by)"
_RESTING = "(?:still|left|hanging|lying|sitting|standing)"


class Wording:
    def __init__(self, question: str) -> None:
        self.tokens = tokens = tokenise(question)
        self.text = " ".join(tokens)
        self.intent = read_intent(self.text)
        self.mentions = find_mentions(tokens)
        self._begins = next(
            n for n in range(len(tokens) + 1) if len(" ".join(tokens[:n])) >= self.intent.at - 1
        )
        ends = next((n for n in range(self._begins, len(tokens)) if tokens[n] in ".?!;"), len(tokens))
        self._asking = " ".join(tokens[self._begins : ends])
        self.asked = [mention for mention in self.mentions if self._begins <= mention.at < ends]
        """The mentions of the clause that asks."""

    def has(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", self.text))

    @cached_property
    def subject(self) -> Mention | None:
        """The first thing in the asking clause that places no other, or else the one that it refers to."""
        action, earlier = self.intent.action, [m for m in self.mentions if m not in self.asked]
        for group in (self.asked, earlier):
            free = [m for m in group if m.link not in (*PLACING, "except") and not self._marks_a_room(m)]
            first = next((m for m in free if m.kind in (*NAMED, "placeholder", "surface")), None)
            listed = [m for m in free if m.kind == "thing"]
            if listed and group is earlier and action != "identify":
                return self._referent(listed)
            if first and first.kind == "unlisted" and action != "identify":
                # A listed thing is surer than a word that may name none. But parts of it can be counted.
                surer = [m for m in listed if m.link != "with" and (action != "count" or m.link == "of")]
                wholes = [m for m in self.mentions if m.kind == "thing" and first.name in PARTS]
                return next(iter(surer + wholes * (action != "count")), first)
            if (
                group is earlier
                and action == "identify"
                and not re.search(r"\b(?:it|they|that)\b", self._asking)
            ):
                return None
            if first and not (
                first.kind == "placeholder" and (action == "state" or (action == "locate" and listed))
            ):
                return first
            if listed:
                return listed[0]
            if action == "identify" and any(m.kind in (*NAMED, "surface") for m in group):
                return None
        things = (m for m in (*self.asked, *earlier) if m.kind == "thing" and m.link != "except")
        return next(things, None) if action not in ("identify", "count") else None

    @cached_property
    def action(self) -> Action:
        """The wording leaves some actions open, which the kind of subject then settles."""
        intent, subject, asking = self.intent, self.subject, self._asking
        if intent.action == "identify":
            if subject and subject.kind != "placeholder":
                return "identify" if subject.determiner in ("what", "which") else "describe"
            placed = any(m.link in PLACING or m.colour for m in self.mentions if m.kind != "room")
            return "identify" if placed or re.match("what is (?:the|that|this)", asking) else "suggest"
        if intent.action != "describe" or (subject and subject.kind == "surface"):
            return intent.action
        if intent.yes_or_no:
            return "check" if subject and self._asks_if_there(subject) else "describe"
        if subject and re.search(rf"\b{_PLACE_WORD} [\w ]+ or (?:{_PLACE_WORD} )?(?:the|my|our)\b", asking):
            return "locate"
        # A need may be followed by a bare "Options?".
        is_bare = len(asking.split()) < 4 and self.mentions and all(m.kind != "thing" for m in self.mentions)
        return "suggest" if is_bare else "describe"

    @cached_property
    def storeys(self) -> list[Literal["upstairs", "downstairs"]]:
        found = {name: re.search(rf"\b(?:{words})\b", self.text) for name, words in _STOREYS.items()}
        starts = {name: match.start() for name, match in found.items() if match}
        return sorted(starts, key=lambda name: starts[name])

    @cached_property
    def places(self) -> dict[Target, Mention]:
        """Each room spoken of, as a target with no name, and its mention."""
        places: dict[Target, Mention] = {}
        for mention, following in pairwise([*self.mentions, None]):
            assert mention is not None
            # "Which bathroom, the white one or the blue one?" speaks of two rooms, not three.
            stands_in = mention.kind == "one" and bool(places) and (mention.colour or mention.link == "on")
            if not (mention.room or mention.kind == "room" or stands_in):
                continue
            mark = following if following and self._marks_a_room(following) else None
            walls = mark.colour if mark and mark.kind == "surface" else None
            place = Target(
                room=mention.room or (list(places)[-1].room if stands_in else None),
                room_colour=walls or (None if mention.kind in (*NAMED, "placeholder") else mention.colour),
                room_thing=mark.name if mark and mark.kind in NAMED and mark is not self.subject else None,
            )
            if stands_in:
                places.pop(Target(room=place.room), None)
            if place != Target():
                places.setdefault(place, mention)
        return places

    @cached_property
    def place(self) -> Target:
        """The room of the asking clause, or else the first one, and the storey."""
        asked = [place for place, mention in self.places.items() if mention.at >= self._begins]
        place = next(iter([*asked, *self.places]), Target())
        return place.model_copy(update={"storey": next(iter(self.storeys), None)})

    def target(self, subject: Mention | None, place: Target) -> Target:
        name = subject.name if subject and subject.kind in NAMED else None
        landmarks = self._landmarks(subject)
        if self.action == "count" and name in PARTS:
            name = next((m.name for m in self.mentions if m.kind in NAMED and m is not subject), name)
        elif self.action == "count" and not name and self.has("sit|seat"):
            name = "chair"
        described = {
            "name": name,
            "colour": subject.colour if subject and subject.kind != "surface" else None,
            "several": bool(name and subject and subject.words.endswith("s") and usual_name(name)[-1] != "s"),
            "landmarks": tuple(mark for mark in landmarks if mark.name != name)[:2],
        }
        return place.model_copy(update=described)

    def _landmarks(self, subject: Mention | None) -> list[Landmark]:
        after, tokens = subject.at if subject else -1, self.tokens
        ends = (n for n in range(after + 1, len(tokens)) if tokens[n] in (".", "?", "!", "or", "as", "than"))
        stop = next(ends, len(tokens))
        placed = any(after < m.at < stop and m.link in PLACING for m in self.mentions)
        if not placed and (not subject or subject.kind == "placeholder" or self.action == "check"):
            stop = len(tokens)
        marks = [
            m
            for m in self.mentions
            if after < m.at < stop and m.link in (*PLACING, "with") and not self._marks_a_room(m)
            if m.kind == "thing" or (m.kind == "unlisted" and m.preposition not in ("in", "at", "with"))
        ]
        by_it = any(a in LINKS and b in ("it", "them") for a, b in pairwise(tokens[after + 1 : stop]))
        earlier = [m for m in self.mentions if m.at < after and m.kind == "thing" and m.link != "except"]
        if earlier and not marks and (by_it or (self.action == "count" and earlier[-1].link in PLACING)):
            marks = earlier[-1:]
        return [Landmark(relation=_relation(m), name=m.name, colour=m.colour) for m in marks]

    def _referent(self, things: list[Mention]) -> Mention:
        """What "it" or "they" stands for."""
        plural = self.intent.action == "count" or bool(re.search(r"\b(?:they|them)\b", self._asking))
        fitting = [thing for thing in things if thing.plural == plural] or things
        return next((m for m in fitting if m.determiner in ("my", "our", "her", "his")), fitting[0])

    def _marks_a_room(self, mention: Mention) -> bool:
        """As the fan does in "the bedroom with the fan"."""
        *others, before = [None, *self.mentions[: self.mentions.index(mention)]]
        if mention.link != "with" or before is None:
            return False
        return before.kind == "room" or (before.kind == "one" and any(m and m.room for m in others))

    def _asks_if_there(self, subject: Mention) -> bool:
        """Either its subject is indefinite, or all that it says of it is where it is."""
        if re.search(r"\b(?:enough|more than)\b", self._asking):
            return False
        goes_on = re.match(rf"(?:{_RESTING} )?(?:{'|'.join(LINKS)})\b", " ".join(self.tokens[subject.end :]))
        places = (m for m in self.asked if m.at > subject.at and m.link in PLACING)
        only_placed = goes_on and any(self._asking.endswith(m.words) for m in places)
        return bool(only_placed) or subject.determiner in ("a", "an", "any", "some", "there", "")


def _relation(landmark: Mention) -> Relation:
    """What is in a thing is not on top of it."""
    inside = landmark.preposition in ("in", "inside", "within", "into")
    return cast(Relation, landmark.link if landmark.link in PLACING and not inside else "near")
