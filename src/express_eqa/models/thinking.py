"""Telling a model's thinking from its answer."""

import re

_TAGS = ("think", "thinking", "thought", "thoughts", "reason", "reasoning", "analysis", "scratchpad")
_MARKS = {
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|end|><|start|>assistant<|channel|>final<|message|>",
}
_WRAPPERS = (
    "<answer>", "</answer>", "<|begin_of_box|>", "<|end_of_box|>", "<|begin_of_solution|>",
    "<|end_of_solution|>", "<|START_RESPONSE|>", "<|END_RESPONSE|>",
)  # fmt: skip


def _marks(prompt: str = "") -> tuple[re.Pattern[str], re.Pattern[str]]:
    """What opens a thought, and what closes one. Tags that `prompt` asks for are a part of the answer."""
    names = "|".join(name for name in _TAGS if name == "think" or f"<{name}>" not in prompt)
    tag = rf"(?:\w+:)?(?:{names})>"
    closings = [*_MARKS.values(), "<|channel|>final<|message|>"]
    return (
        re.compile("|".join([f"<{tag}", *map(re.escape, _MARKS)]), re.IGNORECASE),
        re.compile("|".join([f"</{tag}", *map(re.escape, closings)]), re.IGNORECASE),
    )


def shows_thinking(text: str, prompt: str) -> bool:
    return any(mark.search(text) for mark in _marks(prompt))


def answer_in(text: str, prompt: str) -> str:
    """What follows the last closing mark, whose opening the chat template may have written."""
    opening, closing = _marks(prompt)
    answer = opening.split(closing.split(text)[-1])[0]
    for wrapper in _WRAPPERS:
        if wrapper.replace("/", "") not in prompt:
            answer = answer.replace(wrapper, "")
    return answer.strip()


def empty_thought(text: str) -> str:
    """The thought that `text` opens, closed at once. Empty if it opens none."""
    opening = _marks()[0].search(text)
    return opening[0] + closing_for(opening[0]) if opening else ""


def closing_for(prompt: str) -> str:
    """What closes the thought that `prompt` ends by opening. Empty if it does not."""
    for opening in _marks()[0].finditer(prompt):
        if not prompt[opening.end() :].strip():
            return f"\n{_MARKS.get(opening[0]) or opening[0][0] + '/' + opening[0][1:]}\n\n"
    return ""
