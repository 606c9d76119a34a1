"""Whether a text is in a language other than English."""

import unicodedata
from functools import cache
from typing import Any

from express_eqa.text.terms import read_terms, words

_LEAST_LEAD = 9.0
"""Of the likeliest language over English, in log likelihood."""


def is_foreign(text: str) -> bool:
    """By its script, or else by its spelling. A lone word without accents passes for English."""
    letters = [letter for letter in unicodedata.normalize("NFKC", text) if letter.isalpha()]
    if 3 * sum("LATIN" not in unicodedata.name(letter, "") for letter in letters) > len(letters):
        return True
    # "A sedan" is also Spanish.
    if len(words(text)) < 3 and words(text)[:1] in (["a"], ["an"], ["the"]):
        return False
    unknown = [term.wording for term in read_terms(text) if term.kind in {"word", "verb"}]
    if 2 * len(unknown) < len(words(text)) or not unknown:
        return False
    scores = dict(_identifier().rank(text.lower()))
    # A name such as "Nestlé" has its accent in English too.
    accented = not "".join(unknown).isascii() and len(words(text)) < 3
    return bool(max(scores.values()) - scores["en"] > (_LEAST_LEAD / 2 if accented else _LEAST_LEAD))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    # With every language in the running, some rare one fits any short English phrase.
    identifier.set_languages("en es fr de it pt nl pl tr sv id vi cs ro".split())  # noqa: SIM905
    return identifier
