"""The local judge's correctness mark: content checks first, and entailment for what they leave open."""

import re

from express_eqa.models.protocols import EntailmentModel
from express_eqa.scoring.judges.closed_answers import (
    GUESSES,
    Exchange,
    is_yes_or_no,
    mark_attribute,
    mark_count,
    mark_yes_or_no,
    verdicts,
)
from express_eqa.scoring.judges.marks import Mark
from express_eqa.scoring.judges.open_answers import lists_guesses, mark_place, mark_things, news
from express_eqa.scoring.judges.screening import answering_part
from express_eqa.text.terms import Kind, Term, read_terms, words
from express_eqa.text.vocabulary import NEGATIONS

_NO_ANSWER = Mark(1, "it does not answer")
_ASKS_FOR: dict[Kind, str] = {
    "colour": r"\b(colou?rs?|hue|shade)\b",
    "material": r"\b(made (of|from|out)|materials?|composition)\b",
    "shape": r"\bshape\b",
    "state": r"\bor\b|\b(state|status)\b",
}
_SURE = 0.7


def mark_correctness(question: str, reference: str, response: str, entailment: EntailmentModel) -> Mark:
    """From 1 to 5. `entailment` is called only where the rules cannot tell."""
    if words(response) and words(response) == words(reference):
        return Mark(5, "the reference's words")
    exchange = Exchange(question, reference, answering_part(question, response))
    if not exchange.response:
        return _NO_ANSWER
    if _says_the_same(exchange):
        return Mark(5, "the reference's content")
    # After a plain yes or no, a list is detail and not a hedge.
    decided = is_yes_or_no(question, reference) and len(verdicts(exchange.response)) == 1
    if not decided and lists_guesses(exchange):
        return GUESSES
    return _mark_closed(exchange) or _mark_open(exchange) or _mark_by_entailment(exchange, entailment)


def _says_the_same(exchange: Exchange) -> bool:
    """The same concepts, in the same order and equally negated. A leading yes or no may be left out."""

    def content(text: str) -> tuple[list[Term], bool]:
        claim = re.sub(r"^\W*(yes|no)\s*[,.!]", "", text, flags=re.IGNORECASE)
        terms = [term for term in read_terms(claim) if term.kind != "link" or term.name == "or"]
        return terms, bool(NEGATIONS & set(words(claim)))

    wanted, given = content(exchange.reference), content(exchange.response)
    return bool(wanted[0]) and wanted == given and verdicts(exchange.response) <= verdicts(exchange.reference)


def _mark_closed(exchange: Exchange) -> Mark | None:
    asked = " ".join(words(exchange.question))
    if re.search(r"\bhow many\b|\bnumber of\b", asked) and (mark := mark_count(exchange)):
        return mark
    if is_yes_or_no(exchange.question, exchange.reference):
        return mark_yes_or_no(exchange)
    added = {term.kind for term in news(exchange.wanted, exchange)} - {"shade"}
    for kind, pattern in _ASKS_FOR.items():
        if (re.search(pattern, asked) or added == {kind}) and (mark := mark_attribute(exchange, kind)):
            return mark
    return None


def _mark_open(exchange: Exchange) -> Mark | None:
    asks_where = "where" in words(exchange.question) or (
        [term.kind for term in exchange.wanted[:1]] == ["relation"]
        and re.match(r"(it|they) (is|are) ", " ".join(words(exchange.reference))) is not None
    )
    if asks_where and (mark := mark_place(exchange)) and mark.correctness > 2:
        return mark
    if not news(exchange.said, exchange):
        return _NO_ANSWER
    if is_yes_or_no(exchange.question, exchange.reference):
        return None
    return mark_place(exchange) if asks_where else mark_things(exchange)


def _mark_by_entailment(exchange: Exchange, entailment: EntailmentModel) -> Mark:
    """The response must imply the reference. The other way round, any vague sentence would pass."""
    reference = f"{exchange.question} {exchange.reference}"
    response = f"{exchange.question} {exchange.response}."
    contradicts, _, implies = entailment.infer([(response, reference)])[0]
    if implies >= _SURE:
        return Mark(4, "it implies the reference")
    if is_yes_or_no(exchange.question, exchange.reference):
        return Mark(1, "the opposite answer") if contradicts >= _SURE else _NO_ANSWER
    return Mark(2, "it does not imply the reference")
