"""Taking lists of guesses out of a response.

What is left is judged. So "a stove, a sink, a table and a fridge, so it is a kitchen" keeps its kitchen, and
an answer that stands only in a list of candidates is no answer.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from express_eqa.scoring.judges.case import Case
from express_eqa.scoring.judges.screening import split_sentences
from express_eqa.text.terms import Term, read_terms

_JOINT = re.compile(
    r"([.;,/:]|\b(?:and|or|with|because|since|so|but|which|that (?=is|are)|including"
    r"|such as|like|for|suggests?|indicates?|means|makes?)\b)",
    re.IGNORECASE,
)
_LISTS = {"", ",", ";", "/", "and", "or"}
_HEDGE = re.compile(
    r"\b(or|maybe|perhaps|possibly|alternatively|otherwise|(could|might|may) (\w+ )?be)\b", re.IGNORECASE
)
_CLAUSE = re.compile(
    r"\b(it|they|there|you|i|is|are)\b|^\s*\w+(ed|ing)\s*($|(in|on|by|to|at|near|an?|the)\b)", re.IGNORECASE
)
_OFFER = re.compile(
    r"(or|maybe|perhaps|alternatively|(it|they|that|this) (could|might|may) (\w+ )?be)\b", re.IGNORECASE
)
_MOST_OFFERS = 2
_LONGEST_ITEM = 3
_QUALITIES = {"colour", "material", "shape", "shade"}


class _Item(NamedTuple):
    start: int
    end: int
    added: list[Term]
    hedged: bool
    is_clause: bool


def without_guesses(case: Case) -> str:
    """The response less each list that has clearly more candidates than the reference."""
    allowed = max((len(run) for run in _runs(case, case.reference)), default=1)
    wanted_kinds = {term.kind for term in case.added(case.wanted)}
    sentences = split_sentences(case.response)
    plain = [sentence for sentence in sentences if not _OFFER.match(sentence)]
    kept = " ".join(plain) if len(sentences) - len(plain) > _MOST_OFFERS else case.response
    for run in reversed(list(_runs(case, kept))):
        # Two names of one thing are one candidate: "a rug or carpet".
        candidates = sum({item.added[-1].name: _candidates(item.added) for item in run}.values())
        # "A red, white, blue and green rug" describes one thing.
        describes = all(item.added[0].kind in _QUALITIES - wanted_kinds for item in run)
        hedged = any(item.hedged for item in run[1:])
        # Asked what would serve, a few suggestions are an answer.
        suggests = case.asks_for_means and not run[0].hedged
        spare = 1 if hedged and not suggests else 2
        if candidates > allowed + spare and not describes:
            kept = kept[: run[0].start] + kept[run[-1].end :]
    return kept


def _runs(case: Case, text: str) -> Iterator[list[_Item]]:
    """Each row of short or hedged phrases that add something, one after another."""
    run: list[_Item] = []
    joints: set[str] = set()
    end = 0
    for index, piece in enumerate(_JOINT.split(text)):
        start, end = end, end + len(piece)
        if index % 2:
            joints.add(piece.lower().strip())
        elif added := [term for term in case.added(read_terms(piece)) if not term.negated]:
            hedged = "or" in joints or bool(_HEDGE.search(piece))
            item = _Item(start, end, added, hedged, bool(_CLAUSE.search(piece)))
            if run and not _continues(run[-1], item, joints):
                yield run
                run = []
            run.append(item)
            joints = set()
    if run:
        yield run


def _continues(last: _Item, item: _Item, joints: set[str]) -> bool:
    if joints - _LISTS - {"."}:
        return False
    if item.hedged and ("." in joints or last.hedged):
        return True
    # Plain clauses are a list only where they name the same kind of thing.
    alike = last.added[-1].kind == item.added[-1].kind != "word"
    return len(item.added) <= _LONGEST_ITEM and (alike or not ("." in joints or item.is_clause))


def _candidates(terms: list[Term]) -> int:
    """1, or more for a list without commas: "rug lamp table plant"."""
    longest = length = 1
    for before, term in pairwise(terms):
        follows = term.kind == before.kind not in {"word", "verb"} and not term.follows_article
        length = length + 1 if follows else 1
        longest = max(longest, length)
    return longest if longest > _LONGEST_ITEM else 1
