"""What a judge is, and what it hands back."""

from typing import Literal, NamedTuple, Protocol

from pydantic import Field, JsonValue

from express_eqa.base.geometry import Rgb
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question, Scale

RIGHT = 4
"""The lowest correctness that counts as a right answer."""

Grounding = Literal["model", "evidence"]
"""Who says whether the last frame shows the subject: the judge's vision model, or the evidence boxes."""


class Mark(NamedTuple):
    correctness: int
    """From 1 to 5, on the scale of the question's benchmark. 4 and 5 are right."""
    reason: str = ""
    grounding: float | None = None
    """0, 0.5 or 1, where the judge has looked at the frame."""


class Judge(Protocol):
    """Marks answers. The constructor may ask for `models`, and for `settings` if it has a `Settings`.

    A judge may also have a `version`, the model `roles` that it calls, and a method
    `ground(question, response, frame, correctness) -> float`. Without that, the local judge grounds for it.
    """

    def mark(self, question: Question, response: str, frame: Rgb | None) -> Mark:
        """`frame` is the last one, where grounding counts. Raise ModelFailure to leave it unjudged."""


class JudgeIdentity(Record):
    """Marks can be compared only where all of this agrees."""

    name: str
    """The judge's, or that of the model which applies a rubric."""
    revision: int | str
    """The judge's `version`."""
    models: dict[str, str] = Field(default_factory=dict)
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    """By dotted key. Of a built-in judge, only those that were changed."""
    code: str | None = None
    """A hash of a user's source."""
    scale: Scale = "express-bench"

    def __str__(self) -> str:
        details = [
            f"revision {self.revision}",
            *([f"code {self.code[:6]}"] if self.code else []),
            *(["OpenEQA's scale"] if self.scale == "openeqa" else []),
            *(f"{key}={value}" for key, value in self.settings.items()),
            *(model.split("/")[-1] for model in self.models.values()),
        ]
        return f"{self.name} ({', '.join(details)})"


def grounding_mark(seen: bool, correctness: int) -> float:
    """0 unless the last frame shows the subject; then 1 for a right answer and 0.5 for another."""
    if not seen:
        return 0.0
    return 1.0 if correctness >= RIGHT else 0.5
