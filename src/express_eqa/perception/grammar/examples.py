"""The marked questions that the reader learns from.

A line of `examples.tsv` is its labels, a tab, and the question with [subjects], {landmarks} and <rooms>.
The labels are the action, then any of a state, `yn`, a combination, `home`, and `=` with the things that
meet a need. A language model wrote and marked them.
"""

import re
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Literal

from express_eqa.perception.grammar.mentions import tokenise
from express_eqa.perception.grammar.wording import Wording

Role = Literal["subject", "landmark", "room", "none"]

_ROLES: dict[str, Role] = {"]": "subject", "}": "landmark", ">": "room"}
_UNMARKED = str.maketrans("", "", "[]{}<>")


@dataclass(frozen=True)
class Example:
    labels: tuple[str, ...]
    means: tuple[str, ...]
    """The things that meet its need, the best first."""
    marked: str

    @property
    def question(self) -> str:
        return self.marked.translate(_UNMARKED)

    def label(self, choices: tuple[str, ...]) -> str:
        """Which of the choices it has, or an empty text."""
        return next((label for label in self.labels if label in choices), "")

    def roles(self, wording: Wording) -> list[Role]:
        """Of each of the mentions of its `wording`."""
        marks = [
            (len(tokenise(self.marked[: end.start()].translate(_UNMARKED))) - 1, _ROLES[end[0]])
            for end in re.finditer(r"[]}>]", self.marked)
        ]
        return [
            next((r for at, r in marks if m.at <= at < m.end and (r == "room") == (m.kind == "room")), "none")
            for m in wording.mentions
        ]


def read_example(line: str) -> Example:
    labels, marked = line.split("\t")
    words, _, means = labels.partition("=")
    return Example(tuple(words.split()), tuple(filter(None, means.split(","))), marked)


@cache
def examples() -> tuple[Example, ...]:
    lines = resources.files(__package__).joinpath("examples.tsv").read_text("utf-8").splitlines()
    return tuple(map(read_example, lines))
