"""Telling a model's thinking from its answer."""

import re

_TAG = r"(?:\w+:)?(?:think|thinking|thoughts?|reason|reasoning|analysis|scratchpad)"
_MARKS = {
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|end|><|start|>assistant<|channel|>final<|message|>",
}
_OPENING = re.compile("|".join([f"<{_TAG}>", *map(re.escape, _MARKS)]), re.IGNORECASE)
_CLOSING = re.compile(
    "|".join([f"</{_TAG}>", r"<\|channel\|>final<\|message\|>", *map(re.escape, _MARKS.values())]),
    re.IGNORECASE,
)
_WRAPPER = re.compile(r"</?answer>|<\|(?:begin|end)_of_(?:box|solution)\|>|<\|(?:START|END)_RESPONSE\|>")


def shows_thinking(text: str) -> bool:
    return bool(_OPENING.search(text) or _CLOSING.search(text))


def answer_in(text: str) -> str:
    """What follows the last closing mark, whose opening may be in the prompt."""
    return _WRAPPER.sub("", _OPENING.split(_CLOSING.split(text)[-1])[0]).strip()


def empty_thought(text: str) -> str:
    """The thought that `text` opens, closed at once. Empty if it opens none."""
    opening = _OPENING.search(text)
    return opening[0] + closing_for(opening[0]) if opening else ""


def closing_for(prompt: str) -> str:
    """What closes the thought that `prompt` ends by opening. Empty if it does not."""
    for opening in _OPENING.finditer(prompt):
        if not prompt[opening.end() :].strip():
            return f"\n{_MARKS.get(opening[0]) or opening[0][0] + '/' + opening[0][1:]}\n\n"
    return ""
