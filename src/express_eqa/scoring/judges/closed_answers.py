"""Marks for answers that come from a short list: yes or no, a number, a state, a colour, a material."""

import re
from dataclasses import dataclass
from functools import cached_property

from express_eqa.scoring.judges.marks import Mark
from express_eqa.text import vocabulary
from express_eqa.text.terms import (
    Kind,
    Term,
    names,
    opposite,
    read_terms,
    split_at,
    states,
    words,
)
from express_eqa.text.verdicts import verdicts as verdicts

GUESSES = Mark(1, "it lists guesses")
_BARE_YES = re.compile(
    r"(it|they|there|you|i) (is|are|was|were|did|do|does|have|has|can)( one| some)?|i (think|believe) so"
)
_QUALITIES: tuple[Kind, ...] = ("colour", "material", "shape")
_NEAR_SHADES = {frozenset(pair) for pair in vocabulary.NEAR_SHADES}


@dataclass(frozen=True)
class Exchange:
    """A question with its reference answer and a response, each also read as terms."""

    question: str
    reference: str
    response: str

    @cached_property
    def asked(self) -> list[Term]:
        return read_terms(self.question)

    @cached_property
    def wanted(self) -> list[Term]:
        return read_terms(self.reference)

    @cached_property
    def said(self) -> list[Term]:
        return read_terms(self.response)


def is_yes_or_no(question: str, reference: str) -> bool:
    if verdicts(reference):
        return True
    last = words(_asking_sentence(question))
    return bool(last) and last[0] in vocabulary.AUXILIARIES - {"can", "could"} and "or" not in last


def _asking_sentence(question: str) -> str:
    return re.split(r"[.!?]\s+(?=\w)", question)[-1]


def mark_yes_or_no(exchange: Exchange) -> Mark | None:
    """None where the response takes no side that rules can read."""
    truth = _side(exchange.reference, exchange.wanted, exchange)
    if truth is None:
        return None
    outright = verdicts(exchange.response)
    facts = states(exchange.wanted) or [s if truth else opposite(s) for s in states(exchange.asked)[:1]]
    claims = [state in facts for state in states(exchange.said) if {state, opposite(state)} & set(facts)]
    if len(outright) > 1 or _offers_both_states(exchange.said):
        return GUESSES
    if not outright and claims:
        return Mark(5, "the same state") if claims[0] else Mark(1, "the opposite state")
    side = _side(exchange.response, exchange.said, exchange)
    if side is None:
        return None
    if claims and claims[0] != (side == truth):
        return Mark(2, "it contradicts itself")
    if side != truth:
        return Mark(1, "the opposite answer")
    counted, given = (set(names(terms, "number")) for terms in (exchange.wanted, exchange.said))
    if counted and given - counted - set(names(exchange.asked, "number")):
        return Mark(4, "the same answer, with another number")
    return Mark(5, "the same answer")


def _offers_both_states(said: list[Term]) -> bool:
    claimed = states(said)
    return Term("link", "or") in said and any(opposite(state) in claimed for state in claimed)


def _side(text: str, terms: list[Term], exchange: Exchange) -> bool | None:
    """Whether the text says yes, outright or by repeating or denying the question's claim."""
    if outright := verdicts(text):
        return True in outright
    asked_states, claimed = states(exchange.asked), states(terms)
    if asked_states and claimed and claimed[0] in {asked_states[0], opposite(asked_states[0])}:
        return claimed[0] == asked_states[0]
    said = words(re.split(r"[.;]|\bbut\b", text)[0])
    subject = names(read_terms(_asking_sentence(exchange.question)), "thing", "word", *_QUALITIES)
    about = {term.name for term in terms if term.kind not in {"link", "relation", "room"}}
    if {*vocabulary.NEGATIONS, "none", "zero"} & set(said):
        return False if said[0] == "no" or not about - {"0"} or about & set(subject) else None
    if _BARE_YES.fullmatch(" ".join(said)):
        return True
    for kind in _QUALITIES:
        if (proposed := names(exchange.asked, kind)) and (given := names(terms, kind)):
            return proposed[-1] in given
    if re.search(r"\b(is|are) there\b(?! enough)|\b(have|see) (a|an|any)\b", exchange.question.casefold()):
        sought = names(read_terms(_asking_sentence(exchange.question)), "thing")[:1] or subject[:1]
        return True if about & set(sought) or said[:3] == ["there", "is", "one"] else None
    return True if len(subject) > 1 and about >= set(subject) else None


def mark_count(exchange: Exchange) -> Mark | None:
    """None where the reference holds no number."""
    truth = _counts(exchange.reference, exchange.wanted, exchange)
    if not truth:
        return None
    given = _counts(exchange.response, exchange.said, exchange)
    if not given:
        return Mark(1, "it gives no number")
    if len(given) > 1 and given != truth:
        return GUESSES
    if given[0] == truth[0]:
        return Mark(5, "the same number")
    return Mark(2 if abs(given[0] - truth[0]) == 1 else 1, "another number")


def _counts(text: str, terms: list[Term], exchange: Exchange) -> list[int]:
    """The number that the text gives, or several where it will not choose."""
    counted = names(read_terms(exchange.question.casefold().rpartition("how many")[2]), "thing")[:1]
    numbers = [index for index, term in enumerate(terms) if term.kind == "number" and not term.negated]
    if not numbers:
        if vocabulary.NEGATIONS & set(words(text)) and not verdicts(text):
            return [] if any(term.kind == "number" for term in terms) else [0]
        article = re.search(r"\b(is|'s|only|just) an? ", text.casefold())
        return [1] if article and counted and counted[0] in names(terms, "thing") else []
    of_subject = [
        index for index in numbers if counted and names(terms[index + 1 : index + 2], "thing") == counted
    ]
    bare = [
        index
        for index in numbers
        if all(term.kind in {"link", "number"} for term in terms[index + 1 : index + 2])
    ]
    if Term("link", "or") in terms:
        bare = numbers
    values = list(dict.fromkeys(terms[index].name for index in sorted({*of_subject, *bare} or numbers[:1])))
    given_away = names(exchange.asked, "number")
    return [int(value[:9]) for value in [v for v in values if v not in given_away] or values]


def mark_attribute(exchange: Exchange, kind: Kind) -> Mark | None:
    """For a colour, material, shape or state. None where the reference names none of that kind."""
    in_question = set() if kind == "state" else set(names(exchange.asked, kind))
    named = _values(exchange.wanted, kind)
    truth = [value for value in named if value not in in_question]
    # Asked for a type of fabric, "sheer fabric" answers with its first word.
    if not truth and (kind == "colour" or not any(term not in exchange.asked for term in exchange.wanted)):
        truth = named
    if not truth:
        return None
    said = _about_subject(exchange)
    # In "white with blue cushions", what follows the first answer describes something else.
    clauses = [said] if len(truth) > 1 else split_at(said, "with", ".")
    per_clause = (
        [v for v in _values(clause, kind) if v in truth or v not in in_question] for clause in clauses
    )
    given = next(filter(None, per_clause), [])
    if not given:
        unread = any(term.kind == "word" and term not in exchange.asked for term in exchange.said)
        return None if unread and kind != "colour" else Mark(1, f"it gives no {kind}")
    if len(_values(exchange.said, kind)) > len(truth) + 2 or len(given) > len(truth) + 1:
        return GUESSES
    if kind == "state":
        return _mark_state(truth[0], given)
    return _mark_values(exchange, kind, truth, given)


def _about_subject(exchange: Exchange) -> list[Term]:
    """The response less its clauses about other things: "The table is brown and the chairs are blue"."""
    subject = set(names(exchange.asked, "thing")[:1])
    clauses = split_at(exchange.said, "and", ",", ".")
    if not subject & set(names(exchange.said, "thing")):
        return exchange.said
    kept = [run for run in clauses if subject & set(names(run, "thing")) or not names(run, "thing")]
    return exchange.said if kept == clauses else [term for run in kept for term in run]


def _values(terms: list[Term], kind: Kind) -> list[str]:
    if kind == "state":
        return list(dict.fromkeys(states(terms)))
    if kind == "colour" and not names(terms, kind) and "wood" in names(terms, "material"):
        return ["brown"]
    return names(terms, kind)


def _mark_state(truth: str, given: list[str]) -> Mark:
    if opposite(truth) in given:
        return GUESSES if truth in given else Mark(1, "the opposite state")
    return Mark(5, "the same state") if truth in given else Mark(2, "another state")


def _mark_values(exchange: Exchange, kind: Kind, truth: list[str], given: list[str]) -> Mark:
    def alike(first: str, second: str) -> bool:
        return first == second or frozenset((first, second)) in _NEAR_SHADES

    found = [value for value in truth if any(alike(value, other) for other in given)]
    extra = [value for value in given if not any(alike(value, other) for other in truth)]
    if not found:
        return Mark(2, f"another {kind}")
    if extra or 2 * len(found) <= len(truth):
        return Mark(3, f"partly the same {kind}")
    shades = {*names(exchange.wanted, "shade")[:1], *names(exchange.said, "shade")[:1]}
    if set(given) != set(truth) or len(shades) > 1:
        return Mark(4, f"nearly the same {kind}")
    return Mark(5, f"the same {kind}")
