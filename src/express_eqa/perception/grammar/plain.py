"""A parsed question put plainly, as a small model needs it: about one picture, and with no story."""

import re

from express_eqa.perception.grammar.mentions import COLOURS, PARTS, Mention
from express_eqa.perception.grammar.reader import Parse
from express_eqa.perception.plan import Target
from express_eqa.text import vocabulary
from express_eqa.text.phrases import is_plural

SHAPES_AND_MATERIALS = {
    word: group[0] for group in (*vocabulary.SHAPES, *vocabulary.MATERIALS) for word in group
}
_SHAPES = {group[0] for group in vocabulary.SHAPES}
_SORTS = ("appliance", "furniture", "device", "decoration")
_SIZES = ("big", "large", "small", "tall")
_PLAIN_OPENINGS = {"identify": "what|which", "count": "how many (?!.* (?:i|we|can) )"}


def plain_question(parse: Parse, target: Target, traits: tuple[str, ...]) -> str | None:
    """None where the question's own words are better."""
    wording, action = parse.wording, parse.action
    is_short = len(wording.sentences) == 1 and not (parse.combine or target.besides or "," in wording.tokens)
    if is_short and action in _PLAIN_OPENINGS and re.match(_PLAIN_OPENINGS[action], wording.text):
        return None
    if action == "identify":
        return None if target.name else _what_is(parse, target)
    own = (
        m for m in parse.subjects if m.kind != "one" and (m.name in (target.name, *PARTS) or not target.name)
    )
    subject = None if parse.combine and target.name else next(own, None)
    if not (words := subject.words if subject else target.name):
        return None
    if action == "count":
        return _how_many("pairs of " * wording.has("pairs") + words, subject, target)
    if action == "colour":
        words = " ".join(word for word in words.split() if COLOURS.get(word) not in traits)
        return f"What color {'are' if is_plural(words) else 'is'} the {words}{_placed(target)}?"
    if action == "describe" and parse.combine:
        of_shape = wording.has("shape") or not _SHAPES.isdisjoint(traits)
        return f"What {'shape' if of_shape else 'material'} is the {words}?"
    return None


def traits_of(parse: Parse, targets: tuple[Target, ...]) -> tuple[str, ...]:
    """Those that are offered or asked after, and not those that pick a thing or a room out."""
    known = {"colour": COLOURS, "describe": SHAPES_AND_MATERIALS}.get(parse.action, {})
    walls = {target.room_colour for target in targets} - {None}
    picking = [m for m in parse.wording.mentions if m.kind != "one" or m.colour in walls]
    if (parse.action, parse.combine) == ("describe", "which"):
        picking = [m for m in picking if m not in parse.subjects]
    said = dict.fromkeys(
        known[token]
        for n, token in enumerate(parse.wording.tokens)
        if token in known and not any(m.at <= n < m.end - 1 for m in picking)
    )
    return tuple(said)[:4] if parse.yes_or_no or parse.combine == "which" or len(said) > 1 else ()


def _what_is(parse: Parse, target: Target) -> str | None:
    mentions = parse.wording.mentions
    placed = _placed(target) or next((f" on the {m.name}" for m in mentions if m.kind == "surface"), "")
    told = [word for m in mentions if m.kind == "placeholder" for word in m.words.split()]
    shape = next((word for word in told if word in _SHAPES or word in _SIZES), None)
    thing = " ".join(filter(None, (shape, target.colour, next((w for w in told if w in _SORTS), "thing"))))
    if not (placed or target.colour):
        return None
    return f"What is{placed}?" if thing == "thing" else f"What is the {thing}{placed}?"


def _how_many(words: str, subject: Mention | None, target: Target) -> str:
    words += "" if is_plural(words) or (subject and subject.plural) else "s"
    is_part = subject and target.name not in (None, subject.name)
    return f"How many {words} does the {target.name} have?" if is_part else f"How many {words} are there?"


def _placed(target: Target) -> str:
    marks = target.landmarks[:1]
    return "".join(f" {'next to' if m.relation == 'near' else m.relation} the {m.name}" for m in marks)
