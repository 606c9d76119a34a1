"""Whole numbers, written in digits or in English words."""

from collections.abc import Sequence

NUMBER_NAMES = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
"""From zero to nineteen."""
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {name: value for value, name in enumerate(NUMBER_NAMES)} | {
    name: 20 + 10 * index for index, name in enumerate(_TENS)
}
_MULTIPLIERS = {"dozen": 12, "hundred": 100, "thousand": 1000}
_IDIOMS = {("half", "a", "dozen"): 6, ("none",): 0, ("single",): 1, ("pair",): 2, ("couple",): 2}
_MOST_DIGITS = 18


def leading_number(words: Sequence[str]) -> tuple[int, int] | None:
    """The number with which these lower-case words begin, and how many of them spell it."""
    if words and words[0].isdecimal() and len(words[0]) <= _MOST_DIGITS:
        return int(words[0]), 1
    for idiom, value in _IDIOMS.items():
        if tuple(words[: len(idiom)]) == idiom:
            return value, len(idiom)
    # `room` is the largest number that may still be added: 9 after "twenty", 99 after "hundred".
    thousands, value, length, room = 0, 0, 0, 99
    for index, word in enumerate(words):
        if word in _VALUES and _VALUES[word] <= room and (_VALUES[word] or not length):
            value += _VALUES[word]
            room = 9 if word in _TENS else 0
        elif word in _MULTIPLIERS and value < _MULTIPLIERS[word]:
            value = max(value, 1) * _MULTIPLIERS[word]
            room = 0 if word == "dozen" else 99
            if word == "thousand":
                thousands, value = thousands + value, 0
        elif word == "and" and length == index > 0 and room == 99:
            continue
        else:
            break
        length = index + 1
    return (thousands + value, length) if length else None
