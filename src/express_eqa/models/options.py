"""Which option a reply names."""

import re
from collections.abc import Sequence

DECORATION = re.compile(r"^[\W_]+")


def named_option(text: str, options: Sequence[str]) -> tuple[int, int] | None:
    """The option that opens `text`, or the only one that ends a clause, and where it starts."""
    closing: dict[int, int] = {}
    for index, option in sorted(enumerate(map(str.strip, options)), key=lambda pair: -len(pair[1])):
        word = rf"(?<!\w){re.escape(option)}(?!\w)"
        for match in re.finditer(word, text, re.IGNORECASE if len(option) > 1 else 0):
            ends_clause = not re.match(r" +\w", text[match.end() :])
            opens = not DECORATION.sub("", text[: match.start()])
            if opens and (ends_clause or len(option) > 1):
                return index, match.start()
            if ends_clause:
                closing.setdefault(index, match.start())
    return closing.popitem() if len(closing) == 1 else None


def all_on_the_named(text: str, options: Sequence[str]) -> list[float] | None:
    """Probabilities from the text alone. None if it names no one option."""
    named = named_option(text, options)
    return [float(index == named[0]) for index in range(len(options))] if named else None
