"""What an English question wants done with its subject, read from its wording."""

import re
from dataclasses import dataclass

from express_eqa.perception.grammar.mentions import COLOURS
from express_eqa.perception.plan import OPPOSITE, Action, State

_AUXILIARY = r"(?:is|are|was|were|do|does|did|have|has|had|can|could|will|would|should)"
_PERSON = r"(?:i|we|you|he|she|they|someone|people|guests|(?:my|our|the|a) \w+)"
_COLOUR = f"(?:{'|'.join(COLOURS)})"
_NUMBER = r"(?:one|two|three|four|five|six|\d)"
_ANY = "(?:any|some)(?:thing|where)"
_OPEN = rf"(?:what|where|how|which|{_ANY})\b[^.?]*?\b"
_NOT_OF = "(?! of| from| out| with)"
_STATES: dict[State, tuple[str, ...]] = {
    "open": ("open|opened|ajar|(?:pulled|drawn) back", r"(?:lid|seat|blinds?)\b.* (?:up|raised)"),
    "closed": (
        "close(?! to| by)|closed|shut|drawn(?! back)|draw|pulled (?:across|together|down)",
        r"(?:lid|seat|blinds?)\b.* (?:down|lowered)",
    ),
    "on": (
        r"(?:turn|switch)\w* on|running|lit|burning|playing|showing|glowing|dripping|going(?= [?.,]| in\b)",
        r"on(?= [?.,]| *$| (?:in|at|or|when|before|after|right|now|again|while|next|by|near|all)\b)",
        r"on(?= (?:upstairs|downstairs|anywhere|over|above|and|but|too|still|as)\b)",
    ),
    "off": ("off|unlit", r"(?:put|blow\w*|blew|go|gone|went)\b.* out|out(?= \?)"),
    "made": (rf"(?:made|make){_NOT_OF}(?=.*\bbeds?\b)", rf"beds?\b.* (?:made{_NOT_OF}|tidy|neat)"),
    "unmade": ("unmade", r"beds?\b.* (?:messy|mess|untidy)"),
}
_ACTIONS: tuple[tuple[Action, str], ...] = (
    ("count", "how many|number of|count (?:the|up|all|every|my|our)"),
    ("count", rf"{_NUMBER} or {_NUMBER}(?! [?.])"),
    ("colour", r"(?:what|which)(?: \w+){0,3} (?:colou?rs?|shade of|hue)|colou?r (?:of|is|are)"),
    ("colour", f"{_COLOUR} or {_COLOUR}|(?:it|that) the {_COLOUR} one or"),
    ("describe", r"(?:what|which)(?: \w+){0,3} (?:shape|material|pattern|style|design)"),
    ("describe", "made (?:of|from|out)"),
    ("locate", r"(?<!\w )(?:above|under|beside|next to|near|behind|on|in) (?:which|what)\b"),
    ("locate", "where (?:can|could|would|do|might) (?:i|we) find"),
    ("locate", "where do (?:i|we) (?:keep|store) (?:my|our|the)"),
    ("suggest", rf"{_OPEN}(?:can|could|should|would|might|shall) {_PERSON}\b(?! (?:see|say|call|tell)\b)"),
    ("suggest", rf"{_OPEN}(?:(?:i|we|she|he|they) (?:can|could|should|might)\b(?! see)|to use)"),
    ("suggest", rf"{_OPEN}(?<!trash )(?<!garbage )(?:could|would|will|can|might) (?!you|i |see|be (?!used))"),
    ("suggest", rf"(?:what|{_ANY})(?: (?:do|have|is|are|there|we|i|got|here))* (?:to|for) (?!the\b)"),
    ("suggest", r"(?:any|some)thing\b[^.?]* to (?!the\b|my\b|it\b)|what do (?:i|we) .* (?:with|on|in) \?"),
    ("suggest", "what if|how do (?:i|we)|where do (?:i|we) (?:go|put)|any (?:ideas|suggestions)(?! where)"),
    ("locate", r"where(?:abouts)?\b(?! (?:i|we) (?!left|put|placed))|(?:what|which) room|looking for"),
    ("locate", "(?:can|could) (?:you|not) (?:find|locate|spot)|(?:trying|need|help me) (?:to )?find"),
    ("locate", "seen (?:my|our|the)"),
)
"""The first that fits counts."""


@dataclass(frozen=True)
class Intent:
    action: Action
    at: int
    """Where the asking begins, in characters."""
    state: State | None = None
    yes_or_no: bool = False


def read_intent(text: str) -> Intent:
    """`text` is in lower case, with spaces round its punctuation."""
    sentences = list(re.finditer(r"[^.?!;:]+[.?!;: ]*", text))
    questions = [sentence for sentence in sentences if "?" in sentence[0]]
    asking = (
        questions
        or [s for s in sentences if re.search(rf"^{_AUXILIARY}\b|\b(?:wh\w+|how|if)\b", s[0])]
        or sentences
    )
    for action, pattern in _ACTIONS:
        for each in asking:
            names_it = action == "suggest" and re.match(
                r"(?:is|are) there (?:an?|any) (?!place|way|spot)", each[0]
            )
            if not names_it and (found := re.search(rf"\b(?:{pattern})", each[0])):
                return Intent(action, each.start() + found.start())
    if not asking:
        return Intent("describe", 0)
    start, sentence = asking[0].start(), asking[0][0]
    opening = re.search(
        rf"(?:^|, (?:but |so |and )?)((?:{_AUXILIARY}|any(?! idea))\b)|\b(?:if|whether)\b", sentence
    )
    open_ended = re.search(r"\bwhat\b", sentence)
    if open_ended and not (opening and opening.start() == 0 and " you " not in sentence):
        return Intent("identify", start + open_ended.start())
    if re.search(r"\bwhich\b", sentence) and not opening and not re.search(r"\bor\b", text):
        return Intent("identify", start)
    at = start + (opening.start() if opening else 0)
    # "A mat to wipe my feet on" speaks of no state.
    sentence = re.sub(r"\b(an?|any) (.*) (?:to|for|where) .*", r"\1 \2", sentence)
    # What a comparison is of is often said first, in a sentence of its own.
    if states := read_states(sentence) or (read_states(text) if re.search(r"\bone\b", sentence) else []):
        plain = len(states) == 1 and not re.search(r"\bor\b", sentence)
        negated = bool(re.search(r"\bforg[eo]t\w* to\b", sentence))
        return Intent("state", at, OPPOSITE[states[0]] if negated else states[0], plain)
    return Intent(
        "describe",
        at,
        yes_or_no=bool(opening) and not re.search(r"\bor\b(?! (?:not|any|just|only|a\b|an\b))", sentence),
    )


def read_states(text: str) -> list[State]:
    """The first state that the text speaks of, and then its opposite if it speaks of that too."""
    found = {
        s: match.start()
        for s, words in _STATES.items()
        if (match := re.search(rf"\b(?:{'|'.join(words)})(?!\w)", text))
    }
    order = sorted(found, key=lambda state: found[state])
    return [state for state in order if state in (order[0], OPPOSITE[order[0]])]
