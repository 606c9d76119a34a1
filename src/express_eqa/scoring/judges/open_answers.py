"""Marks for answers that name things and places: the response must carry what the reference adds."""

from itertools import takewhile

from express_eqa.scoring.judges.closed_answers import GUESSES, Exchange
from express_eqa.scoring.judges.marks import Mark
from express_eqa.text.terms import Kind, Term, is_kind_of, names, opposite, split_at, states

_NOUNS: tuple[Kind, ...] = ("thing", "surface", "room", "word")
_CONTENT: tuple[Kind, ...] = (*_NOUNS, "verb", "colour", "material", "shape", "state", "number", "shade")
_BESIDE = {"next to", "left of", "right of", "in front of", "behind"}


def news(terms: list[Term], exchange: Exchange) -> list[Term]:
    """The terms that carry content which the question does not give away."""
    given_away = {term.name for term in exchange.asked} - _alternatives(exchange.asked)
    return [term for term in terms if term.kind in _CONTENT and term.name not in given_away]


def _alternatives(asked: list[Term]) -> set[str]:
    """The two options of a question such as "Is it ornate or simple?"."""
    if Term("link", "or") not in asked:
        return set()
    index = asked.index(Term("link", "or"))
    after = [term for term in asked[index + 1 :] if term.kind in _CONTENT]
    return {term.name for term in asked[index - 1 : index] + after[:1]}


def lists_guesses(exchange: Exchange) -> bool:
    """Whether the response offers clearly more candidates than the reference holds."""

    def count(terms: list[Term], *links: str) -> int:
        return sum(bool(names(news(run, exchange), *_CONTENT)) for run in split_at(terms, *links))

    def beyond_reference(*links: str) -> int:
        return count(exchange.said, *links) - max(count(exchange.wanted, *links), 1)

    options = _alternatives(exchange.asked)
    if len(options) > 1 and options <= set(names(exchange.said, *_CONTENT)):
        return True
    strays = set(names(news(exchange.said, exchange), "thing")) - set(names(exchange.wanted, "thing"))
    hedges = Term("link", "or") in exchange.said and beyond_reference("or", ",") >= 2
    runs_on = any(
        all(term.kind == "thing" and not term.follows_article for term in exchange.said[start : start + 4])
        for start in range(len(exchange.said) - 3)
    )
    return (
        hedges
        or (runs_on and len(strays) >= 3)
        or beyond_reference("or", ",", "and") >= 3
        or len(strays) >= 5
    )


def mark_things(exchange: Exchange) -> Mark | None:
    """None where the words differ and the lexicon cannot say whether the meanings do."""
    wanted = main_things(exchange.wanted, exchange)
    offered = main_things(exchange.said, exchange)
    mentioned = [term for term in news(exchange.said, exchange) if not term.negated]
    if all(term.negated for term in wanted):
        return None
    # A thing that only locates the answer ("a lamp beside the TV") is not the answer.
    candidates = offered if any(term.kind == "thing" for term in offered) else mentioned
    fits = [max((_likeness(want, term) for term in candidates), default=0) for want in wanted]
    if not any(fits):
        known = all(term.kind == "thing" for term in wanted) and bool(names(offered, "thing"))
        if any(
            _likeness(want, term)
            for want in news(exchange.wanted, exchange)
            for term in mentioned
            if term.kind == "thing"
        ):
            return Mark(3, "it names only what is near the answer")
        return Mark(2, "another thing") if known else None
    strays = [t for t in offered if not any(_likeness(want, t) for want in news(exchange.wanted, exchange))]
    if len(strays) > 1 and len(strays) > sum(map(bool, fits)):
        return GUESSES if Term("link", "or") in exchange.said else Mark(2, "one of several things named")
    if strays and Term("link", "or") in exchange.said:
        return Mark(3, "one of two guesses")
    if any(opposite(state) in states(exchange.wanted) for state in states(exchange.said)[:1]):
        return Mark(2, "the right thing, in the opposite state")
    if 2 * sum(map(bool, fits)) < len(wanted):
        return Mark(3, "some of the things")
    if strays or min(fits) < 2:
        return Mark(4, "nearly the same thing")
    return Mark(5, "the same thing")


def main_things(terms: list[Term], exchange: Exchange) -> list[Term]:
    """The head of each item in the text's first list: "a red vase and books on the shelf" gives two."""
    for sentence in split_at(terms, "."):
        start = next((index for index, term in enumerate(sentence) if _is_named(term, exchange)), None)
        if start is None:
            continue
        phrase = list(takewhile(lambda t: t.kind != "relation" and t.name != "with", sentence[start:]))
        items = (news(item, exchange) for item in split_at(phrase, ",", "and", "or"))
        return [_head(item) for item in items if item]
    return news(terms, exchange)[-1:]


def _is_named(term: Term, exchange: Exchange) -> bool:
    return term.kind in {"thing", "word"} and not term.negated and bool(news([term], exchange))


def _head(item: list[Term]) -> Term:
    things = [term for term in item if term.kind == "thing"]
    return (things or item)[-1]


def _likeness(wanted: Term, given: Term) -> int:
    """2 for the same concept, 1 where one is a kind of the other, and otherwise 0."""
    if wanted.negated != given.negated:
        return 0
    if wanted.name == given.name:
        return 2
    return int(is_kind_of(wanted.name, given.name) or is_kind_of(given.name, wanted.name))


def mark_place(exchange: Exchange) -> Mark | None:
    """None where the words differ and the lexicon cannot say whether the meanings do."""
    wanted, given = _landmarks(exchange.wanted, exchange), _landmarks(exchange.said, exchange)
    shared = [
        (landmark, _compatible(relation, other_relation))
        for relation, landmark in wanted
        for other_relation, other in given
        if _likeness(landmark, other)
    ]
    if not shared:
        return None if any(term.kind == "word" for _, term in wanted + given) else Mark(2, "another place")
    if not any(agrees for _, agrees in shared):
        return Mark(2, "the right landmark, on the wrong side")
    if Term("link", "or") in exchange.said and len(given) > len(shared):
        return Mark(3, "one of two guesses")
    precise = [term for _, term in wanted if term.kind in {"thing", "word"}]
    if precise and not any(agrees and landmark in precise for landmark, agrees in shared):
        return Mark(3, "only the room, floor or wall")
    rooms = [set(names(terms, "room")) for terms in (exchange.wanted + exchange.asked, exchange.said)]
    if all(rooms) and not rooms[0] & rooms[1]:
        return Mark(3, "the right landmark, in another room")
    return Mark(5 if len(shared) >= len(given) else 4, "the same place")


def _landmarks(terms: list[Term], exchange: Exchange) -> list[tuple[str | None, Term]]:
    """Each (relation, noun) that the text locates its subject by."""
    subject = names(exchange.asked, "thing")[:1]
    relation = None
    found = []
    for term in terms:
        if term.kind == "relation":
            relation = term.name
        elif term.kind in _NOUNS and not term.negated:
            # "Where is it in relation to the bed?" gives the landmark away, but not the side.
            relative = term.kind == "thing" and relation is not None and term.name not in subject
            if relative or news([term], exchange):
                found.append((relation, term))
    return found


def _compatible(first: str | None, second: str | None) -> bool:
    if first is None or second is None or first == second:
        return True
    pair = {first, second}
    return (
        pair <= {"upon", "in"}
        or pair == {"upon", "above"}
        or ("next to" in pair and pair <= _BESIDE | {"above"})
    )
