"""Reading a sentence as a row of concepts, so that wording, plurals and synonyms stop mattering."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

import snowballstemmer

from express_eqa.text import vocabulary
from express_eqa.text.numbers import leading_number
from express_eqa.text.rooms import NOT_ROOMS, REGION_OF, UNLABELLED_ROOMS

Kind = Literal[
    "thing", "surface", "room", "colour", "shade", "material", "shape", "state", "relation", "number",
    "word", "verb", "link",
]  # fmt: skip
"""A `word` or `verb` carries meaning but is not in the vocabulary. A `link` joins clauses or items."""

_LINKS = {
    "or": "or", "/": "or", "and": "and", "&": "and", ",": ",", ";": ",", "with": "with", "but": ".",
    "that": "with", "which": "with", "because": ".", ".": ".", "!": ".", "?": ".", ":": ".", "\n": ",",
}  # fmt: skip
_LONGEST_NAME = 3
_LONGEST_NUMBER = 9


@dataclass(frozen=True)
class Term:
    kind: Kind
    name: str
    """The concept's first name in the vocabulary, a region label, a number's digits, or a word's stem."""
    negated: bool = False
    wording: str = field(default="", compare=False)
    """As the text has it."""
    follows_article: bool = field(default=False, compare=False)


def tokens(text: str) -> list[str]:
    """Lower-case words and punctuation, with "n't" spelled out."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    text = re.sub(r"\bcannot\b|\bcan't", "can not", text).replace("n't", " not")
    text = re.sub(r"(?<=\d)\.0\b", "", text)
    return re.findall(r"[^\W_]+|[.,;:!?/&\n]", re.sub(r"'(s|re|ve|m|ll|d)\b", " is", text))


def words(text: str) -> list[str]:
    return [token for token in tokens(text) if token.isalnum()]


def read_terms(text: str) -> list[Term]:
    """The concepts in `text`, in order. A negation reaches to the end of its clause."""
    row = tokens(text)
    terms = []
    negated = False
    position = 0
    while position < len(row):
        term, length = _term_at(row, position)
        if row[position] in vocabulary.NEGATIONS and not _is_verdict(row, position):
            negated = True
        elif term is not None and term.kind == "link":
            negated = negated and term.name == "or"
            terms.append(term)
        elif term is not None:
            wording = " ".join(row[position : position + length])
            article = position > 0 and row[position - 1] in vocabulary.DETERMINERS | {"many"}
            terms.append(replace(term, negated=negated, wording=wording, follows_article=article))
        position += length
    return terms


def names(terms: Iterable[Term], *kinds: Kind) -> list[str]:
    """The distinct names of the affirmed terms of those kinds, in order."""
    return list(dict.fromkeys(term.name for term in terms if term.kind in kinds and not term.negated))


def split_at(terms: Sequence[Term], *links: str) -> list[list[Term]]:
    """The non-empty runs of terms between those links."""
    runs: list[list[Term]] = [[]]
    for term in terms:
        if term.kind == "link" and term.name in links:
            runs.append([])
        else:
            runs[-1].append(term)
    return [run for run in runs if run]


def opposite(state: str) -> str:
    states = [group[0] for group in vocabulary.STATES]
    return states[states.index(state) ^ 1]


def states(terms: Iterable[Term]) -> list[str]:
    """The states that are claimed, "not open" counting as "closed"."""
    return [opposite(term.name) if term.negated else term.name for term in terms if term.kind == "state"]


def placed(terms: Iterable[Term]) -> list[tuple[str, str]]:
    """Each relation with the thing that comes next: ("under", "table")."""
    found, relation = [], None
    for term in terms:
        if term.kind == "relation":
            relation = term.name
        elif term.kind == "thing" and relation and not term.negated:
            found.append((relation, term.name))
            relation = None
    return found


def are_kin(first: str, second: str) -> bool:
    """Whether two concepts are the same, or one is a kind of the other."""
    return first == second or any(
        specific.endswith(f" {general}") or specific in vocabulary.KINDS_OF.get(general, ())
        for specific, general in ((first, second), (second, first))
    )


def _is_verdict(row: Sequence[str], position: int) -> bool:
    """Whether this is the "no" of "no it is closed", which negates nothing."""
    following = row[position + 1 : position + 2]
    return row[position] == "no" and bool({"it", "they", "the", "there", "you", "i", "your"} & set(following))


def _term_at(row: Sequence[str], position: int) -> tuple[Term | None, int]:
    for length in range(min(_LONGEST_NAME, len(row) - position), 1, -1):
        if term := _known().get(" ".join(row[position : position + length])):
            return term, length
    word = row[position]
    before = row[position - 1] if position else "."
    after = row[position + 1] if position + 1 < len(row) else "."
    if word == "make" and "bed" in row[position + 1 : position + 4]:
        return Term("state", "made"), 1
    if word in _LINKS:
        return Term("link", _LINKS[word]), 1
    if number := leading_number(row[position : position + _LONGEST_NUMBER]):
        return Term("number", str(number[0])), number[1]
    if term := _by_context(before, word, after):
        return term, 1
    if word in vocabulary.FILLER:
        return None, 1
    unknown: Kind = "verb" if before in {"can", "could", "should", "to", "try"} else "word"
    return _known().get(word) or Term(unknown, _stem(word)), 1


def _by_context(before: str, word: str, after: str) -> Term | None:
    """The sense of a word that has several, where its neighbours rule out the vocabulary's."""
    following = _known().get(after)
    if word in REGION_OF and {f"{before} {word}", f"{word} {after}"} & set(NOT_ROOMS):
        return Term("word", _stem(word))
    if word == "on" and before not in {"turn", "turned", "switched"}:
        ends_phrase = after in _LINKS or after in {"in", "at", "when", "before", "after", "now", "right"}
        return None if ends_phrase else Term("relation", "upon")
    if word == "made" and after not in {"of", "from", "out", "with"}:
        return Term("state", "made")
    describes = following is not None and following.kind in {"colour", "material"}
    if word in {"light", "print", "iron", "step"} and before in {"can", "could", "should", "to"}:
        return Term("verb", word)
    if word == "light" and (describes or after.startswith("colo")):
        return Term("shade", "pale")
    return None


@cache
def _stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word))


@cache
def _known() -> dict[str, Term]:
    classes: dict[Kind, Sequence[Sequence[str]]] = {
        "thing": vocabulary.THINGS, "surface": vocabulary.SURFACES,
        "colour": vocabulary.COLOURS, "shade": vocabulary.SHADES, "material": vocabulary.MATERIALS,
        "shape": vocabulary.SHAPES, "state": vocabulary.STATES, "relation": vocabulary.RELATIONS,
    }  # fmt: skip
    known = {
        name: Term(kind, group[0]) for kind, groups in classes.items() for group in groups for name in group
    }
    rooms = REGION_OF | {name: name for name in UNLABELLED_ROOMS}
    known |= {" ".join(tokens(name)): Term("room", region) for name, region in rooms.items()}
    nouns = {"thing", "surface", "room", "material"}
    plurals = {
        plural: term for name, term in known.items() if term.kind in nouns for plural in _plurals(name)
    }
    return plurals | known


def _plurals(name: str) -> Iterator[str]:
    yield re.sub(r"(s|x|ch|sh)$", r"\1e", name) + "s"
    yield re.sub(r"fe?$", "ves", name)
    yield re.sub(r"y$", "ies", name)
