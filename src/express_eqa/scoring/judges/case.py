"""A question, a reference and a response, and what each answer adds to the question."""

import re
from dataclasses import dataclass
from functools import cached_property

from express_eqa.text import vocabulary
from express_eqa.text.phrases import sentences
from express_eqa.text.terms import Term, read_terms, words
from express_eqa.text.verdicts import verdicts

_OR_NOT = re.compile(r",?\s+or\s+(not|no)\W*$")
_REQUEST = re.compile(
    r"(can|could|would|will|do) you (please )?(tell|describe|guess|know|say|name|identify)\b"
)


@dataclass(frozen=True)
class Case:
    question: str
    reference: str
    response: str

    @cached_property
    def asking(self) -> str:
        """The sentence that asks, in lower case and without a closing "or not"."""
        return _OR_NOT.sub("", sentences(self.question)[0])

    @cached_property
    def asked(self) -> list[Term]:
        return read_terms(_OR_NOT.sub("", self.question.lower()))

    @cached_property
    def wanted(self) -> list[Term]:
        return read_terms(self.reference)

    @cached_property
    def said(self) -> list[Term]:
        return read_terms(self.response)

    @cached_property
    def is_yes_or_no(self) -> bool:
        said = words(self.asking)
        opens = bool(said) and said[0] in vocabulary.AUXILIARIES - {"can", "could"}
        return bool(verdicts(self.reference)) or (
            opens and "or" not in said and not _REQUEST.match(self.asking)
        )

    @cached_property
    def asks_for_means(self) -> bool:
        """Whether it asks what would serve, which has many right answers."""
        return bool(re.search(r"\b(can|could|should) (i|we)\b(?! find| see)", self.asking))

    @cached_property
    def options(self) -> tuple[str, ...]:
        """The two words between which the question offers a choice, as in "Is the blind up or down?"."""
        left, _, right = " ".join(words(self.asking)).rpartition(" or ")
        earlier = {*left.split(), *vocabulary.DETERMINERS, *vocabulary.AUXILIARIES, "it", "they"}
        second = next((word for word in right.split() if word not in earlier), None)
        options = (left.split()[-1], second) if left and second else ()
        return options if set(options) & set(words(self.reference)) and not verdicts(self.reference) else ()

    def added(self, terms: list[Term]) -> list[Term]:
        """Those that say something which the question does not give away."""
        return [t for t in terms if t.kind not in {"link", "relation"} and t.name not in self._given_away]

    @cached_property
    def _given_away(self) -> set[str]:
        offered = {term.name for option in self.options for term in read_terms(option)}
        return {term.name for term in self.asked} - offered
