"""Reading the marks out of a judging model's reply."""

import re

from express_eqa.scoring.judges.marks import Mark

_NUMBER = r"-?(?:\d+(?:\.\d+)?|\.\d+)"
_FRACTION = rf"{_NUMBER}(?:/{_NUMBER})?"
_ALLOWED = {"grounding": (0, 0.5, 1), "correctness": (1, 2, 3, 4, 5)}
_SCALES = {"grounding": 1, "correctness": 5}
_HALF_OR_WHOLE = "1/2"
"""As a grounding, this may be a half, or a 1 over a scale that the judge made up."""


def read_marks(reply: str, with_grounding: bool, *, partial: bool = False) -> Mark:
    """The marks in a judge's reply, or a ValueError that says why it cannot be trusted.

    With `partial`, an ambiguous grounding is None, so that the correctness beside it is not lost.
    """
    wanted = ("grounding", "correctness") if with_grounding else ("correctness",)
    text = re.sub(r"\([^()]*\d\s*(?:-|to|,|or)\s*\d[^()]*\)\s*(?=[:=])", "", reply.casefold())
    text = re.sub(r"(?<=\d)\s*(?:/|out of)\s*(?=\d)", "/", text)
    found = {name: _labelled(name, re.sub(r"\b0,5\b", "0.5", text)) for name in wanted}
    if not any(found.values()):
        numbers = _bare(text)
        if len(numbers) != len(wanted):
            raise ValueError(f"expected {' and '.join(wanted)}, not {reply[:80]!r}")
        found = {name: [number] for name, number in zip(wanted, numbers, strict=True)}
    reason = " ".join(reply.split())[:200]
    correctness = int(_value("correctness", found["correctness"]))
    if not with_grounding or (partial and found["grounding"] == [_HALF_OR_WHOLE]):
        return Mark(correctness, reason)
    return Mark(correctness, reason, _value("grounding", found["grounding"]))


def _value(name: str, given: list[str]) -> float:
    """The one mark given, which may stand over its own scale, as in "4/5"."""
    parts = [number.partition("/") for number in given]
    values = {float(top) for top, _, _ in parts}
    on_scale = all(not scale or float(scale) == _SCALES[name] or not float(top) for top, _, scale in parts)
    if len(values) != 1 or not on_scale or not values <= set(_ALLOWED[name]):
        allowed = ", ".join(map(str, _ALLOWED[name]))
        raise ValueError(f"{name} must be one of {allowed}, not {' and '.join(given) or 'missing'}")
    return values.pop()


def _labelled(name: str, text: str) -> list[str]:
    """Every value given for `name`, both ends of a range such as "4 or 5" included."""
    link = r"(?:[\s:=*\"'`<]|mark|score|is|of|gets|would be)*"
    alternative = rf"(?:\s*(?:-|or|to)\s*({_FRACTION})|,\s*({_FRACTION})(?=\s*(?:,|or)))?"
    matches = re.findall(rf"{name}{link}({_FRACTION}){alternative}", text)
    return [number for match in matches for number in match if number]


def _bare(text: str) -> list[str]:
    """The numbers that open the reply or follow "mark:". Only an explanation may come after them."""
    row = rf"[\s(\[*`\"]*({_FRACTION}(?:[,;\s]+{_FRACTION})*)(?![\d/]|\.\d)[ )\]*`\"]*"
    ending = r"(?:$|\n|\(|[.:]\s*$|(?:[.:]| [-\u2013\u2014])\s+[a-z])"
    tagged = re.findall(rf"\b(?:marks?|scores?|rating)\**(?: is| of|:)+{row}{ending}", text)
    opening = re.match(rf"(?:\D*:)?{row}{ending}", text)
    rows = {tuple(re.findall(_FRACTION, found)) for found in tagged or (opening.groups() if opening else ())}
    return list(rows.pop()) if len(rows) == 1 else []
