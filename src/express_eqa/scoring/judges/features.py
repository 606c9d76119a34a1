"""What the fitted model reads of a response: entailment, embeddings and shared words."""

import math
import re
from collections.abc import Sequence

import numpy as np

from express_eqa.models.protocols import EntailmentModel, SentenceModel
from express_eqa.scoring.judges.case import Case
from express_eqa.scoring.judges.screening import split_sentences
from express_eqa.text import vocabulary
from express_eqa.text.rooms import lookalikes
from express_eqa.text.terms import Kind, Term, are_kin, names, read_terms, split_at, words

Features = dict[str, float]

_MOST_WORDS = 45
"""Of a text, for the entailment model: its cost grows with them."""
_CONCLUDES = re.compile(r"\b(so|therefore|thus|hence|overall|conclusion|answer|suggests?|must be)\b", re.I)


def closest_reference(cases: Sequence[Case], sentences: SentenceModel) -> Case:
    """Of one response under several references, the case in which it comes nearest."""
    if len(cases) == 1:
        return cases[0]
    vectors = sentences.embed_texts([cases[0].response, *(case.reference for case in cases)])
    shared = [_share(case.added(case.wanted), case.added(case.said)) for case in cases]
    return cases[int(np.argmax(vectors[1:] @ vectors[0] + shared))]


def gist(case: Case) -> Case:
    """The case with a long response cut to its first sentence and the one that is most to the point."""
    first, *rest = split_sentences(case.response)
    wanted = case.added(case.wanted)
    subject = [term for term in case.asked if term.kind not in {"link", "relation"}]

    def point(sentence: str) -> tuple[float, bool]:
        one = Case(case.question, case.reference, sentence)
        return _share(wanted, one.added(one.said)), bool(_CONCLUDES.search(sentence))

    kept = [first]
    if rest and point(best := max(rest, key=point)) > point(first):
        # A first sentence that is less about the question than the answering one is a preamble.
        on_topic = [_share(subject, read_terms(sentence)) for sentence in (first, best)]
        kept = [best] if on_topic[1] > on_topic[0] else [first, best]
    elif rest and len(f"{first} {rest[0]}".split()) <= _MOST_WORDS // 2:
        kept.append(rest[0])
    limit = _MOST_WORDS if len(kept) == 1 else _MOST_WORDS * 2 // 3
    return Case(case.question, case.reference, " ".join(cut(sentence, limit) for sentence in kept))


def cut(text: str, limit: int = _MOST_WORDS) -> str:
    return " ".join(text.split()[:limit]).rstrip(".") + "."


def features_of(
    cases: Sequence[Case], entailment: EntailmentModel, sentences: SentenceModel
) -> tuple[Features, Case]:
    """`cases` hold one response under each of its references. The case is what the models were shown."""
    whole = closest_reference(cases, sentences)
    case = gist(whole)
    wanted, said = case.added(case.wanted), case.added(case.said)
    accepted = [term for each in cases for term in each.added(each.wanted)]
    first = next(iter(split_at(case.said, ".")), [])
    colours = [set(names(terms, "colour")) for terms in (wanted, said)]
    vectors = sentences.embed_texts([_wording(wanted), _wording(said)])
    # Without the question in them, the reference is entailed only by a response that says it.
    entails, contradicts = _log_odds(entailment, case.response, cut(case.reference))
    features = {
        "entails": entails,
        "contradicts": contradicts,
        "similarity": vectors[0] @ vectors[1],
        "share of the reference": _share(wanted, said),
        "share of the response": _share(said, accepted),
        "misses nothing": _share(wanted, said) == 1,
        "another quality": any(_clash(case, kind) for kind in ("colour", "material", "shape", "number")),
        "another room": _clash(case, "room"),
        "some of the colours": bool(colours[0] & colours[1]) and colours[0] != colours[1],
        "denies": any(term.negated for term in first) and not any(term.negated for term in case.wanted),
        "answers late": _share(wanted, said) > _share(wanted, first),
        "length": (length := math.log1p(len(whole.added(whole.said)))),
        "entails, by length": entails * length,
        "contradicts, by length": contradicts * length,
        "the reference's length": math.log1p(len(wanted)),
        "several references": len(cases) > 1,
        "asks where": "where" in words(case.question),
        "asks for a means": case.asks_for_means,
    }
    return {name: float(value) for name, value in features.items()}, case


def backward_features(case: Case, entailment: EntailmentModel) -> Features:
    """Whether the question and its reference entail the response, as they do a true but more general one."""
    follows, conflicts = _log_odds(
        entailment, f"{cut(case.question)[:-1]} {cut(case.reference)}", case.response
    )
    return {"is entailed": follows, "is contradicted": conflicts}


def _log_odds(entailment: EntailmentModel, premise: str, hypothesis: str) -> tuple[float, float]:
    """Of entailment and of contradiction, each against neutral."""
    against, neutral, towards = np.log(entailment.infer([(premise, hypothesis)])[0] + 1e-6)
    return float(towards - neutral), float(against - neutral)


def claim_of(case: Case) -> str:
    """A yes-or-no question as the statement that yes would make, near enough for an entailment model."""
    said = case.asking.rstrip("?.! ").split()
    start = next((i for i, word in enumerate(said) if word in vocabulary.AUXILIARIES), None)
    if start is None or start + 2 >= len(said):
        return " ".join(said) + "."
    verb, subject, *rest = said[start:]
    if subject in {"there", "it", "they", "i", "we", "you", "this"}:
        return " ".join([subject, verb, *rest]).capitalize() + "."
    return " ".join([subject, *rest]).capitalize() + "."


def _wording(terms: Sequence[Term]) -> str:
    return " ".join(dict.fromkeys(term.wording for term in terms))


def _share(terms: Sequence[Term], others: Sequence[Term]) -> float:
    return sum(_found(term, others) for term in terms) / max(len(terms), 1)


def _found(term: Term, others: Sequence[Term]) -> bool:
    return any(term.negated == other.negated and _alike(term.name, other.name) for other in others)


def _alike(first: str, second: str) -> bool:
    return first in lookalikes(second) or are_kin(first, second)


def _clash(case: Case, kind: Kind) -> bool:
    """Whether the first of that kind in the response is none of the reference's."""
    wanted, said = (names(case.added(terms), kind) for terms in (case.wanted, case.said))
    return bool(wanted and said) and not any(_alike(name, said[0]) for name in wanted)
