"""Which option of a multiple-choice question a response picks."""

import re
from collections.abc import Sequence

from express_eqa.scoring.judges.screening import without_appeals
from express_eqa.text.terms import words
from express_eqa.text.verdicts import verdicts

_LETTER = re.compile(r"(?i:(?:the )?(?:answer|option|choice)(?: is)?:? *)?[(*]*([A-Za-z])(?:[).:*]|$)")


def chosen_option(response: str, choices: Sequence[str]) -> str | None:
    """By its text, its letter, or a plain yes or no. None where it picks none, or several."""
    response = without_appeals(response)
    said = " ".join(words(response))
    spelled = {choice: " ".join(words(choice)) for choice in choices}
    if exact := [choice for choice, text in spelled.items() if text == said]:
        return response if response in exact else exact[0]
    if (letter := _LETTER.match(response)) and len(set(re.findall(r"\b([A-Z])\)", response))) < 2:
        index = ord(letter[1].upper()) - ord("A")
        return choices[index] if index < len(choices) else None
    quoted = [
        choice for choice, text in spelled.items() if re.search(rf"(?<!not )\b{re.escape(text)}\b", said)
    ]
    # "Dark blue" also quotes the option "Blue".
    picked = [a for a in quoted if not any(a != b and spelled[a] in spelled[b] for b in quoted)]
    if not picked and len(verdicts(response)) == 1:
        picked = [choice for choice in spelled if verdicts(choice) == verdicts(response)]
    return picked[0] if len(picked) == 1 else None
