"""The few words that decide a question on their own, which a classifier would only weigh."""

import re
from typing import Literal, get_args

from express_eqa.perception.grammar.mentions import COLOURS, Mention
from express_eqa.perception.grammar.wording import Wording
from express_eqa.perception.plan import OPPOSITE, Action, State

_NOT_OF = "(?! of| from| out| with| sure)"
_STATES: dict[State, tuple[str, ...]] = {
    "open": (r"open|opened|ajar|(?:pulled|drawn|tied) (?:back|open)|(?:pulled|sticking|hanging) out",),
    "closed": (
        r"close(?! to| by)|clos(?:ed|ing)|shut(?:ting)?(?! off| down| [\w ]+ off)|drawn|draw|latched",
        r"pulled(?! back| open| out)|pushed in",
    ),
    "on": (
        r"(?:turn|switch)\w* on|running|lit|burning|playing|showing|glowing|dripping",
        r"spinning|blazing|shining|powered (?:up|on)|going(?= [?.,]|$| in\b| round)",
        r"on(?= [?.,!:]| *$| (?:in|at|or|when|before|after|right|now|again)\b)",
        r"on(?= (?:while|next|by|near|all|upstairs|downstairs|anywhere|over|above|and|but|too|still|as)\b)",
    ),
    "off": (
        "off(?! to| the| for)|(?:turn|switch|shut)\\w* off|unlit|stopped",
        r"(?:put|blow\w*|blew|gone|went)\b[\w ]* out|is out|out(?= \?)",
    ),
    "made": (rf"(?:made|make){_NOT_OF}", r"tidy(?= [?,])|neat"),
    "unmade": ("unmade|needs? making", r"messy|mess|untidy|rumpled|thrown back"),
}
_DECISIVE: tuple[tuple[Action, str], ...] = (
    ("count", r"\bhow many\b"),
    ("colour", r"^what (?:(?:is|are) the )?colou?rs?\b"),
    (
        "describe",
        r"^(?:what|which) (?:is the )?(?:shape|material|pattern)\b|^what .* made (?:of|from|out of)\b",
    ),
    ("describe", r"^(?:is|are|did) .*\b(?:un)?locked\b"),
    ("state", r"^where (?:is|are) .* (?:drawn|shut|closed|open|lit|running|on|off) [,:] .* or "),
    (
        "state",
        r"^(?:is|are|did|have) (?:there |(?:i|we) (?:leave|left) )?any (?:of (?:the|my|our) )?(?:\w+ ){1,3}"
        r"(?:on|off|open|running|lit)(?= [?,]|$| anywhere| in | upstairs| downstairs)",
    ),
    ("locate", r"^where (?:is|are) (?:the|my|our) (?!best|nearest)|^where did (?:i|we) (?:leave|put)\b"),
    ("locate", r"^(?:above|under|beside|next to|near|behind|on) (?:which|what)\b"),
)


def possible_actions(wording: Wording) -> list[Action]:
    text = wording.asking_text
    if decided := [action for action, pattern in _DECISIVE if re.search(pattern, text)]:
        return decided[:1]
    described = {n for m in wording.mentions if m.kind != "one" for n in range(m.at, m.end - 1)}
    hues = any(token in COLOURS and n not in described for n, token in enumerate(wording.tokens))
    colourless = not (
        hues or wording.has(r"colou?r(?:s|ed)?|shades?|hues?|paint\w*|match\w*|same|alike|go(?:es)? with")
    )
    closed = re.match(r"(?:is|are|did|do|does) (?!there (?:any|some)|you)", text) and not wording.has(
        "or|wh\\w+"
    )
    open_ended = wording.has(
        r"what|where|which|how|(?:any|some)(?:thing|where)|place|spot|way|machine|gadget|appliance|needs?"
    )
    ruled_out = {
        "colour": colourless,
        "locate": closed,
        "identify": closed and len(wording.sentences) == 1,
        "suggest": re.match(r"(?:is|are|do|does|did|can) (?!you)", text) and not open_ended,
    }
    return [action for action in get_args(Action) if not ruled_out.get(action)]


def quantifier(wording: Wording, mention: Mention) -> Literal["all", "any"] | None:
    """Of "every bed", and of "any of the lamps"."""
    opening = " ".join(wording.tokens[: mention.at])
    match = re.search(r"\b(all|every|each|any)(?: single| one)?(?: of)?(?: the| my| our)?$", opening)
    return None if match is None else "any" if match[1] == "any" else "all"


def state_named(wording: Wording) -> State | None:
    """The state for which the answer is yes: the first in the sentence that asks, or else the nearest."""
    has_cover = wording.has("lids?|seats?|blinds?|shades?|garage door")
    for sentence in sorted(wording.sentences, key=lambda each: abs(each.start - wording.asking.start)):
        text = " ".join(wording.tokens[n] for n in sentence)
        found = []
        for state, patterns in _STATES.items():
            if state in ("made", "unmade") and not wording.has("(?:day)?beds?|duvets?|covers"):
                continue
            if match := re.search(rf"\b(?:{'|'.join(patterns)})(?!\w)", text):
                found.append((match.start(), state))
        if not found and has_cover and (match := re.search(r"\b(?:(up|raised)|down|lowered)\b", text)):
            found.append((match.start(), "open" if match[1] else "closed"))
        if found:
            at, state = min(found, key=lambda each: each[0])
            return OPPOSITE[state] if re.search(r"\bforg[eo]t\w* to\b", text[:at]) else state
    return None
