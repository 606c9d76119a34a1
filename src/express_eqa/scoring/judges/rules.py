"""The marks that need no model: a yes or no, a state, one of two options, a number, a plain colour."""

import re

from express_eqa.benchmarks.question import Scale
from express_eqa.scoring.judges.case import Case
from express_eqa.scoring.judges.marks import Mark
from express_eqa.scoring.judges.screening import split_sentences
from express_eqa.text import vocabulary
from express_eqa.text.terms import Term, are_kin, names, opposite, placed, read_terms, states, words
from express_eqa.text.verdicts import verdicts

GUESSES = Mark(1, "it lists guesses")
NO_ANSWER = Mark(1, "it does not answer")
_NEAR_SHADES = {frozenset(pair) for pair in vocabulary.NEAR_SHADES}
_NEAR_ON_EXPRESS_BENCH = ({"white", "beige"}, {"red", "pink"})
_OPPOSITE_SIDES = ({"left of", "right of"}, {"in front of", "behind"}, {"under", "upon"}, {"under", "above"})
_ASKS_IF_THERE = re.compile(r"\b(is|are) there\b(?! enough)|\b(have|see) (a|an|any)\b")
_PRO_VERB = re.compile(
    r"(it|they|there|you|i) (is|are|was|were|did|do|does|have|has|can)(?P<no> not)?( one| some| any)?"
    r"|i (?P<doubt>do not )?(think|believe) so|(?P<none>none|nothing|not at all|not really)"
)


def mark_by_rule(case: Case, scale: Scale) -> Mark | None:
    """None where it takes a model to tell."""
    if re.search(r"\bhow many\b|\bnumber\b", case.question.lower()) and (mark := _count(case)):
        return mark
    if case.is_yes_or_no:
        return _yes_or_no(case)
    marks = (rule(case) for rule in (_option, _state, _same, _side, _two_guesses))
    return next(filter(None, marks), None) or _plain(case, scale)


def side_taken(case: Case, text: str) -> bool | None:
    """Whether the text says yes: outright, as "it is", or by the state or thing that is asked about."""
    if outright := verdicts(split_sentences(text)[0]):
        return True in outright
    if short := _PRO_VERB.fullmatch(" ".join(words(text))):
        return not any(short.groupdict().values())
    asked, claimed = states(read_terms(case.asking))[-1:], states(read_terms(split_sentences(text)[0]))
    if asked and claimed and claimed[0] in {asked[0], opposite(asked[0])}:
        return claimed[0] == asked[0]
    sought = names(read_terms(case.asking), "thing")[:1] if _ASKS_IF_THERE.search(case.asking) else []
    terms = read_terms(split_sentences(text)[0])
    mention = next((term for term in terms if term.name in sought), None)
    # "The vase is on the floor" does not say that there is one on the table.
    if mention and (mention.negated or not names(case.added(terms), "thing", "surface", "room")):
        return not mention.negated
    return None


def _yes_or_no(case: Case) -> Mark | None:
    if len(verdicts(case.response)) > 1 or _offers_both_states(case):
        return GUESSES
    truth, side = side_taken(case, case.reference), side_taken(case, case.response)
    facts, claimed = states(case.wanted), states(read_terms(split_sentences(case.response)[0]))
    claims = [state in facts for state in claimed if {state, opposite(state)} & set(facts)]
    if claims and not verdicts(case.response):
        return Mark(5, "the same state") if claims[0] else Mark(1, "the opposite state")
    if truth is None or side is None:
        return None
    if claims and claims[0] != (side == truth):
        return Mark(2, "it contradicts itself")
    return Mark(5, "the same answer") if side == truth else Mark(1, "the opposite answer")


def _offers_both_states(case: Case) -> bool:
    return any(
        link.name == "or" and first.kind == second.kind == "state" and opposite(first.name) == second.name
        for first, link, second in zip(case.said, case.said[1:], case.said[2:], strict=False)
    )


def _option(case: Case) -> Mark | None:
    def chosen(text: str) -> set[str]:
        # Before an article, "on" and "in" place a thing.
        said = " ".join(words(split_sentences(text)[0]))
        found = [
            (o, re.search(rf"(\bnot (?:\w+ )?)?\b{o}\b(?! (?:the|an?|top|this)\b)", said))
            for o in case.options
        ]
        return {case.options[(index + bool(m[1])) % 2] for index, (_, m) in enumerate(found) if m}

    truth, given = chosen(case.reference), chosen(case.response)
    if len(truth) != 1 or not given:
        return None
    if len(given) > 1:
        return GUESSES if "or" in words(case.response) or len(words(case.response)) < 6 else None
    return Mark(5, "the same option") if given == truth else Mark(1, "the other option")


def _state(case: Case) -> Mark | None:
    wanted = case.added(case.wanted)
    if not wanted or any(term.kind != "state" for term in wanted):
        return None
    if _offers_both_states(case):
        return GUESSES
    truth = states(wanted)[0]
    claimed = [state for state in states(case.said) if state in {truth, opposite(truth)}]
    if not claimed:
        return None
    return Mark(5, "the same state") if claimed[0] == truth else Mark(1, "the opposite state")


def _count(case: Case) -> Mark | None:
    truth = _numbers(case, case.reference)
    if not truth:
        return None
    given = next(filter(None, (_numbers(case, part) for part in split_sentences(case.response))), [])
    if not given:
        return Mark(1, "it gives no number")
    if len(given) > 1 and given != truth:
        return GUESSES
    if given[0] in truth:
        return Mark(5, "the same number")
    return Mark(2 if abs(given[0] - truth[0]) == 1 else 1, "another number")


def _numbers(case: Case, text: str) -> list[int]:
    """The number that the text gives, or several where it will not choose."""
    terms = read_terms(text)
    counted = names(read_terms(case.question.lower().rpartition("how many")[2]), "thing", "word")[:2]
    found = [index for index, term in enumerate(terms) if term.kind == "number" and not term.negated]
    if not found:
        if vocabulary.NEGATIONS & set(words(text)) and not verdicts(text):
            return [] if any(term.kind == "number" for term in terms) else [0]
        article = re.search(r"(\bis|'s|\bonly|\bjust) an? ", text.lower())
        return [1] if article and set(counted) & set(names(terms, "thing")) else []

    def counts_the_subject(index: int) -> bool:
        following = terms[index + 1 : index + 2]
        return all(t.kind in {"link", "number", "relation"} or t.name in counted for t in following)

    meant = found if Term("link", "or") in terms else list(filter(counts_the_subject, found)) or found[:1]
    values = list(dict.fromkeys(terms[index].name for index in meant))
    given_away = names(case.asked, "number")
    return [int(value) for value in [v for v in values if v not in given_away] or values]


def _same(case: Case) -> Mark | None:
    """The same concepts in the same order, whatever the wording."""

    def content(terms: list[Term]) -> list[Term]:
        added = case.added(terms)
        return [
            t for t in terms if t in added or t.name == "or" or (t.kind == "relation" and t not in case.asked)
        ]

    wanted, said = content(case.wanted), content(case.said)
    if not wanted or wanted != said:
        return None
    # Oak and pine are both wood, and yet not each other.
    kinds = ({a.wording, b.wording} for a, b in zip(wanted, said, strict=True))
    if any(len(pair & vocabulary.PARTICULAR_MATERIALS) == 2 for pair in kinds):
        return Mark(2, "another material")
    return Mark(5, "the reference's content")


def _two_guesses(case: Case) -> Mark | None:
    wanted, said = case.added(case.wanted), case.added(case.said)
    if Term("link", "or") not in case.said or len(said) != 2 or case.asks_for_means:
        return None
    first, second = said
    rivals = first.kind == second.kind != "word" and (first in wanted) != (second in wanted)
    near = frozenset((first.name, second.name)) in _NEAR_SHADES or are_kin(first.name, second.name)
    return Mark(3, "one of two guesses") if rivals and not near else None


def _side(case: Case) -> Mark | None:
    """A landmark that both name, with the subject on opposite sides of it."""
    wanted, said = placed(case.wanted), placed(read_terms(split_sentences(case.response)[0]))
    reversed_ = any(
        landmark == other and {first, second} in _OPPOSITE_SIDES
        for first, landmark in wanted
        for second, other in said
        if (first, landmark) not in said
    )
    return Mark(2, "the right landmark, on the wrong side") if reversed_ else None


def _plain(case: Case, scale: Scale) -> Mark | None:
    """Where neither answer adds anything to the question but one colour, or one number."""
    wanted, said = ([t for t in case.added(terms) if t.kind != "shade"] for terms in (case.wanted, case.said))
    if len(wanted) != 1 or len(said) != 1 or wanted[0].negated or wanted[0].kind not in {"colour", "number"}:
        return None
    (truth,), (given,) = wanted, said
    if given.kind == "state" or given.negated:
        return Mark(1, f"it gives no {truth.kind}")
    if truth.kind != given.kind:
        return None
    if truth == given:
        shades = {*names(case.wanted, "shade"), *names(case.said, "shade")}
        return Mark(4, "another shade") if len(shades) > 1 else Mark(5, f"the same {truth.kind}")
    pair = frozenset((truth.name, given.name))
    if pair in _NEAR_SHADES or (pair in _NEAR_ON_EXPRESS_BENCH and scale == "express-bench"):
        return Mark(4, "a neighbouring shade")
    return Mark(2 if scale == "express-bench" else 1, f"another {truth.kind}")
