"""Moved to `express_eqa.text.terms`."""

from express_eqa.text.terms import Term, names, read_terms, states, words

__all__ = ["Term", "names", "read_terms", "states", "words"]
