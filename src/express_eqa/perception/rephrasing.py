"""A household question put as a question about a picture, which small vision models answer far better."""

import re
from dataclasses import dataclass

from express_eqa.perception.grammar.mentions import class_of
from express_eqa.text.phrases import sentences
from express_eqa.text.rooms import ROOM_NAME

_STATE_WORDS = {
    ("open", "closed"): ("open|opened|ajar", "close(?! to| by)|closed|shut|drawn|draw"),
    ("on", "off"): (
        r"(?:turn|switch)\w* on|running|lit|burning"
        r"|on(?=\s*[?.,]| (?:in|at|or|when|before|after|right|now|again|while|next|by|near|this)\b)",
        "off|unlit",
    ),
    ("made", "unmade"): (r"(?:made|make)(?! of| from| out| to| with)", "unmade"),
}
_AFTER_MARK = "|".join(
    [*(state for pair in _STATE_WORDS for state in pair), "left", "still", "turned", "switched"]
)
_YES_OR_NO = re.compile(r"(?:is|are|was|were|do|does|did|have|has|can)\b")
_ROOM = rf"(?:the|my|our|this) {ROOM_NAME}(?: area| space)?\b(?!')"
_ROOM_PHRASE = re.compile(
    rf"(\b(?:is|are))?(?: located| situated)?,? (in|of|within|inside) {_ROOM}(?= (\w+)|)"
)
ROOM_MARK = re.compile(rf"(\b{ROOM_NAME}) (with [\w' -]+?)(?= (?:{_AFTER_MARK})\b|[?.,]|$)")
"""What tells a room from others of its kind: "the bedroom with two beds"."""
_REWRITES = (
    (r"^(?:can|could) you (?:please )?(?:tell me|describe) (?=the\b)", "what is "),
    (r"^(?:can|could) you (?:please )?tell me where (.+?) (is|are)(?: there)?\?", r"where \2 \1?"),
    (r"^where did i (?:put|leave|hang|place|park) ", "where is "),
    (r"^(?:do|did) (?:i|we) (?:have|own|place|put)(?= an? )", "is there"),
    (r"\b(?:do|did) (?:i|we) (?:have|own|place|put)\b", "are there"),
    (r"\b(?:my|our)\b", "the"),
    (r"\bi\b", "I"),
)


@dataclass(frozen=True)
class StateQuestion:
    """Whether something is in one of two opposite states."""

    states: tuple[str, str]
    yes_means: str | None
    """The state for which the answer is yes. None when the question offers both."""


def without_room_mark(question: str) -> str:
    return ROOM_MARK.sub(r"\1", question.lower())


def about_the_picture(question: str) -> str:
    """The question without its speaker, and without the room, which the picture is already of."""
    text = _ROOM_PHRASE.sub(_without_room, without_room_mark(" ".join(question.split())))
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text[:1].upper() + text[1:]


def _without_room(phrase: re.Match[str]) -> str:
    """ "Of the kitchen window" leaves "of the", and "are in the kitchen" leaves "are there"."""
    verb, preposition, following = phrase.groups()
    # In "Is the sofa in the den light or dark?" it names no thing.
    if following and following != "light" and class_of(following) in ("thing", "surface"):
        return f"{verb or ''} {preposition} the"
    return f"{verb} there" if verb else ""


def state_question(question: str) -> StateQuestion | None:
    text = sentences(about_the_picture(question))[0]
    if not _YES_OR_NO.match(text) or re.match(r"\w+ there\b", text):
        return None
    for states, patterns in _STATE_WORDS.items():
        found = [bool(re.search(rf"\b(?:{pattern})(?!\w)", text)) for pattern in patterns]
        if states[0] == "made" and not re.search(r"\bbeds?\b", text):
            continue
        if all(found):
            return StateQuestion(states, None)
        if any(found):
            negated = bool(re.search(r"\bforg[eo]t\w* to\b|\bnot\b", text))
            return StateQuestion(states, states[found.index(not negated)])
    return None
