"""Questions and answers that a vision model writes about a goal view.

The model is led in small steps (what is here, one question, its answer), because a small model asked for
several pairs at once only copies the examples.
"""

import re
from dataclasses import dataclass

import numpy as np

from express_eqa.authoring.exact.vocabulary import plural
from express_eqa.base.geometry import Rgb
from express_eqa.models.protocols import ChatModel, ModelFailure, ServerFailure
from express_eqa.text.rooms import rooms_named
from express_eqa.text.terms import names, read_terms

_ROOM = "What kind of room is this? Answer briefly."
_THINGS = "What are the three largest objects in this picture? Answer briefly."
_QUESTION = (
    "Example questions that people ask at home: {examples}\n"
    'Write one question that suits the {thing} in this picture. Begin with "{opening}".'
)
# No example suits every thing here, and one that does not is copied all the same: "Is the chair open?"
_WITHOUT_EXAMPLES = {
    "state": (
        'Write one question about the present state of the {thing} in this picture. Begin with "Is the".'
    ),
    "knowledge": (
        "Write one question about what the {thing} is good for in this picture. "
        'Begin with "What can I use to".'
    ),
}
_ANSWER = "{question} Answer in one short sentence."


@dataclass(frozen=True)
class _Style:
    opening: str
    examples: tuple[str, ...]


_STYLES = {
    "existence": _Style(
        "Is there",
        (
            "Is there a lamp next to the {thing}?",
            "Is there a picture above the {thing}?",
            "Is there a window near the {thing}?",
            "Is there a plant by the {thing}?",
        ),
    ),
    "attribute": _Style("What", ("What color is the {thing}?", "What is the {thing} made of?")),
    "object": _Style(
        "What is", ("What is next to the {thing}?", "What is on the {thing}?", "What is above the {thing}?")
    ),
    "location": _Style("Where", ("Where is the {thing}?", "Where can I find the {thing}?")),
    "counting": _Style("How many", ("How many {things} are there?", "How many {things} do I have?")),
}


@dataclass(frozen=True)
class Sighting:
    """What the model makes of a view."""

    room: str | None
    things: tuple[str, ...]


class ModelWriter:
    def __init__(self, model: ChatModel) -> None:
        self._model = model

    def sight(self, view: Rgb) -> Sighting:
        rooms = rooms_named(self._say(_ROOM, view, 8))
        things = names(read_terms(self._say(_THINGS, view, 32)), "thing")
        return Sighting(next(iter(rooms), None), tuple(things))

    def write(self, kind: str, thing: str, view: Rgb, rng: np.random.Generator) -> tuple[str, str]:
        """A question of that type about `thing`, and its answer. Either is empty if the model gave none."""
        if style := _STYLES.get(kind):
            # Small models favour the first example.
            shuffled = (style.examples[i] for i in rng.permutation(len(style.examples)))
            examples = " ".join(f'"{example}"' for example in shuffled if f"a {thing} " not in example)
            prompt = _QUESTION.format(
                examples=examples.format(thing=thing, things=plural(thing)),
                thing=thing,
                opening=style.opening,
            )
        else:
            prompt = _WITHOUT_EXAMPLES[kind].format(thing=thing)
        question = _first_question(self._say(prompt, view, 40))
        answer = self._say(_ANSWER.format(question=question), view, 40) if question.endswith("?") else ""
        return question, _first_sentence(answer)

    def _say(self, prompt: str, view: Rgb, max_tokens: int) -> str:
        try:
            return self._model.generate(prompt, [view], max_tokens=max_tokens).strip()
        except ServerFailure:
            raise
        except ModelFailure:
            return ""


def _first_question(reply: str) -> str:
    """Without the label, quotes or Markdown that models put round it, or their echo of the prompt."""
    found = re.search(r'[^\n:"\u201c*?]+\?', reply)
    return (
        re.sub(r" in (this picture|this image|the image)\b", "", found[0].strip(" -1.")) if found else reply
    )


def _first_sentence(reply: str) -> str:
    text = re.sub(r"^(?:answer|a):\s*", "", " ".join(reply.replace("*", "").split()), flags=re.IGNORECASE)
    sentence = re.split(r"(?<=[.!])\s", text)[0].strip('" ')
    return sentence[:1].upper() + sentence[1:]
