"""The automatic filters that need no model. Each returns why it rejects a question, or None."""

import re
from collections.abc import Iterable

from express_eqa.authoring.build_folder import Rejection
from express_eqa.benchmarks.question import Question
from express_eqa.text.terms import Term, names, read_terms, words
from express_eqa.text.verdicts import verdicts

_FEWEST_WORDS, _MOST_WORDS = 3, 40
_ABOUT_THE_IMAGE = re.compile(
    r"\b(in|of) (this|the) (image|photo|picture|view|scene)\b(?! frame)|\b(back|fore)ground\b", re.IGNORECASE
)
_OPEN_TYPES = ("attribute", "object", "location", "knowledge")


def malformed(question: Question) -> Rejection | None:
    asked, answered = words(question.question), words(question.answer)
    faults = {
        "it is not a question": not question.question.endswith("?") or len(asked) < _FEWEST_WORDS,
        "it has no answer": not answered,
        "it is too long": max(len(asked), len(answered)) > _MOST_WORDS,
        "it speaks of the picture, not of the home": _ABOUT_THE_IMAGE.search(
            f"{question.question} {question.answer}"
        ),
        "a count's answer has no number": question.type == "counting"
        and not names(read_terms(question.answer), "number"),
        "the answer is neither yes nor no": question.type == "existence"
        and len(verdicts(question.answer)) != 1,
        "an open question is answered yes or no": question.type in _OPEN_TYPES and verdicts(question.answer),
    }
    return next(
        (Rejection(filter="malformed", reason=fault) for fault, found in faults.items() if found), None
    )


def duplicate(question: Question, earlier: Iterable[Question]) -> Rejection | None:
    """`earlier` are the scene's questions that passed."""
    for other in earlier:
        same_concepts = other.type == question.type and _concepts(other.question) == _concepts(
            question.question
        )
        if same_concepts or words(other.question) == words(question.question):
            return Rejection(filter="duplicate", reason=f"question {other.id} asks the same")
    return None


def gives_itself_away(question: Question) -> Rejection | None:
    adds_something = _concepts(question.answer) - _concepts(question.question)
    if question.type in _OPEN_TYPES and not adds_something:
        return Rejection(filter="answerable without looking", reason="the answer only repeats the question")
    return None


def _concepts(text: str) -> set[Term]:
    return {term for term in read_terms(text) if term.kind != "link"}
