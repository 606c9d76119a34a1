"""The local judge's correctness: a few exact rules, and a fitted model for all that they leave open."""

from collections.abc import Sequence
from functools import partial

from express_eqa.benchmarks.question import Scale
from express_eqa.models.protocols import EntailmentModel, ModelFailure, SentenceModel
from express_eqa.scoring.judges.case import Case
from express_eqa.scoring.judges.features import Features, backward_features, claim_of, cut, features_of, gist
from express_eqa.scoring.judges.fitted import RELATED, Reading, fitted
from express_eqa.scoring.judges.guesses import without_guesses
from express_eqa.scoring.judges.marks import RIGHT, Mark
from express_eqa.scoring.judges.rules import GUESSES, NO_ANSWER, mark_by_rule, side_taken
from express_eqa.scoring.judges.screening import answering_part
from express_eqa.text.language import is_foreign
from express_eqa.text.terms import names, read_terms, words

_FOREIGN = (
    "the local judge reads English only. Give --judge a hosted model, or set judge.multilingual=true "
    "with a multilingual models.entailment"
)
_SURE = 0.5


def _is_unrelated(features: Features) -> bool:
    """It shares no word or meaning with the reference, and neither says nor contradicts it."""
    apart = not features["share of the response"] and features["similarity"] < RELATED
    return apart and max(features["entails"], features["contradicts"]) < 0


class Marker:
    """`multilingual` says that the entailment model reads other languages than English."""

    def __init__(
        self, entailment: EntailmentModel, sentences: SentenceModel, multilingual: bool = False
    ) -> None:
        self._entailment = entailment
        self._sentences = sentences
        self._multilingual = multilingual

    def mark(self, question: str, references: Sequence[str], response: str, scale: Scale) -> Mark:
        found = self.read(question, references, response, scale)
        if isinstance(found, Mark):
            return found
        mark, chance = fitted().mark(found, scale)
        if mark < RIGHT and found.listed_guesses:
            return GUESSES
        if mark < 3 and scale == "express-bench":
            # This scale keeps its 1 for the opposite and for no answer.
            mark = max(mark, 1 + found.names_something)
        return Mark(mark, f"the chance that it means the reference is {100 * chance:.0f}%")

    def read(self, question: str, references: Sequence[str], response: str, scale: Scale) -> Mark | Reading:
        """The mark, where it can be given without the fitted model."""
        question, references = question.strip(), list(dict.fromkeys(text.strip() for text in references))
        if words(response) and words(response) in map(words, references):
            return Mark(5, "the reference's words")
        answer = answering_part(question, response)
        if not answer:
            return NO_ANSWER
        first = Case(question, references[0], answer)
        if any(map(is_foreign, (question, answer))):
            return self._foreign(question, references, answer)
        kept = answer if first.is_yes_or_no else without_guesses(first)
        cases = [Case(question, reference, kept) for reference in references]
        adds = any(case.added(case.said) for case in cases)
        if kept != answer and not adds:
            return GUESSES
        empty = all(term.kind in {"link", "relation"} for term in first.said)
        marks = [mark_by_rule(case, scale) or (NO_ANSWER if empty else self._by_side(case)) for case in cases]
        best = max(filter(None, marks), default=None)
        if best and (all(marks) or best.correctness >= RIGHT):
            return best if kept == answer or best.correctness >= RIGHT else GUESSES
        if not adds and first.added(first.wanted):
            return NO_ANSWER
        named = any(
            term.kind not in {"word", "verb"} and not term.negated for term in first.added(first.said)
        )
        features, shown = features_of(cases, self._entailment, self._sentences)
        if not named and _is_unrelated(features):
            return GUESSES if kept != answer else NO_ANSWER
        return Reading(features, partial(backward_features, shown, self._entailment), named, kept != answer)

    def _by_side(self, case: Case) -> Mark | None:
        """For a yes or no that is only implied."""
        if not case.is_yes_or_no:
            return None
        truth = self._side(case, case.reference, cut(case.reference))
        side = self._side(case, case.response, gist(case).response)
        if truth is None or (side is None and case.added(case.wanted) and case.added(case.said)):
            return None
        if side is None:
            return NO_ANSWER
        return Mark(5, "it implies the same answer") if side == truth else Mark(1, "it implies the opposite")

    def _side(self, case: Case, text: str, short: str) -> bool | None:
        if (side := side_taken(case, text)) is not None:
            return side
        # To an entailment model, "A banana" contradicts that the door is open.
        terms, topic = read_terms(text), {term.name for term in (*case.asked, *case.wanted)}
        refers_back = words(text)[:1] in (["it"], ["they"]) and not names(terms, "thing")
        if not refers_back and not any(term.name in topic for term in terms if term.kind != "link"):
            return None
        against, _, towards = self._entailment.infer([(short, claim_of(case))])[0]
        return bool(towards > against) if max(against, towards) >= _SURE else None

    def _foreign(self, question: str, references: Sequence[str], answer: str) -> Mark:
        """By entailment alone, since the rules and the fitted model count English words."""
        if not self._multilingual:
            raise ModelFailure(_FOREIGN)
        pairs = [(cut(f"{question} {answer}"), cut(f"{question} {reference}")) for reference in references]
        if self._entailment.infer(pairs)[:, 2].max() >= _SURE:
            return Mark(5, "it implies the reference")
        return Mark(1, "it does not imply the reference")
