"""An outright yes or no."""

from express_eqa.text import vocabulary
from express_eqa.text.terms import tokens

_BEFORE = {"or", "and", "maybe", "perhaps", "probably", "is", "yes", "so", "say", "likely"}
_AFTER = {"or", "and", "it", "they", "the", "there", "you", "i", "its", "your", "because", "not"}


def verdicts(text: str) -> set[bool]:
    """Each outright yes (True) and no (False) in the text. The "no" of "no chairs" is not one."""
    row = [".", *tokens(text), "."]
    found = set()
    for before, word, after in zip(row, row[1:], row[2:], strict=False):
        opens = not before.isalnum() or before in _BEFORE
        stands_alone = not after.isalnum() or after in _AFTER
        if word == "yes" or (word in vocabulary.YES and opens and stands_alone):
            found.add(True)
        elif word in vocabulary.NO and (before == "yes" or (opens and stands_alone)):
            found.add(False)
    return found
