"""A question taken apart into words, mentions and the sentence that asks."""

import re
from functools import cached_property
from typing import Literal

from express_eqa.perception.grammar.mentions import Mention, find_mentions, tokenise

_LEVEL = "(?:floor|storey|story|level)"
_STOREYS: dict[Literal["upstairs", "downstairs"], str] = {
    "upstairs": f"upstairs|attic|(?:top|upper|second|above) {_LEVEL}|floor above",
    "downstairs": f"downstairs|basement|cellar|(?:ground|lower|bottom) {_LEVEL}|floor below",
}
_ASKS = r"^(?:is|are|was|were|do|does|did|have|has|can|could)\b|\b(?:wh\w+|how|if|tell|check|count|find)\b"


class Wording:
    def __init__(self, question: str) -> None:
        self.tokens = tokenise(question)
        self.text = " ".join(self.tokens)
        self.mentions = find_mentions(self.tokens)

    def has(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", self.text))

    @cached_property
    def sentences(self) -> list[range]:
        """The indices of each one's tokens."""
        ends = [n + 1 for n, token in enumerate(self.tokens[:-1]) if token in ".?!;"]
        return list(map(range, [0, *ends], [*ends, len(self.tokens)]))

    @cached_property
    def asking(self) -> range:
        def asks(sentence: range) -> tuple[bool, bool]:
            text = " ".join(self.tokens[n] for n in sentence)
            return text.endswith("?") and len(sentence) > 1, bool(re.search(_ASKS, text))

        return max(self.sentences, key=asks)

    @cached_property
    def asking_text(self) -> str:
        return " ".join(self.tokens[n] for n in self.asking)

    @cached_property
    def storeys(self) -> list[Literal["upstairs", "downstairs"]]:
        found = {name: re.search(rf"\b(?:{words})\b", self.text) for name, words in _STOREYS.items()}
        starts = {name: match.start() for name, match in found.items() if match}
        return sorted(starts, key=lambda name: starts[name])

    def before(self, mention: Mention) -> Mention | None:
        return next(iter(self.mentions[: self.mentions.index(mention)][-1:]), None)

    def after(self, mention: Mention) -> Mention | None:
        return next(iter(self.mentions[self.mentions.index(mention) + 1 :]), None)
