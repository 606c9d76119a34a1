"""What a judge is, and what it hands back."""

from typing import Literal, NamedTuple, Protocol

from pydantic import Field

from express_eqa.base.geometry import Rgb
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question

RIGHT = 4
"""The lowest correctness that counts as a right answer."""

Grounding = Literal["model", "evidence"]
"""Who says whether the last frame shows the subject: the judge's vision model, or the evidence boxes."""


class Mark(NamedTuple):
    correctness: int
    """5 right, 4 nearly right, 3 partly right, 2 wrong, 1 the opposite or no answer."""
    reason: str
    grounding: float | None = None
    """0, 0.5 or 1 by the judge's vision model. None until it has looked."""


class JudgeIdentity(Record):
    """Marks can be compared only where all of this agrees."""

    name: str
    """`local`, or the model that applies the paper's rubric."""
    revision: int
    """Goes up whenever the rules or the rubric change."""
    models: dict[str, str] = Field(default_factory=dict)

    def __str__(self) -> str:
        details = [f"revision {self.revision}", *(model.split("/")[-1] for model in self.models.values())]
        return f"{self.name} ({', '.join(details)})"


class Judge(Protocol):
    """Either method raises ModelFailure where it gets no usable reply."""

    @property
    def identity(self) -> JudgeIdentity: ...

    def mark(self, question: Question, response: str, frame: Rgb | None) -> Mark:
        """Correctness, with the grounding too where the same call gives it."""

    def ground(self, question: Question, response: str, frame: Rgb, correctness: int) -> float: ...


def grounding_mark(seen: bool, correctness: int) -> float:
    """0 unless the last frame shows the subject; then 1 for a right answer and 0.5 for another."""
    if not seen:
        return 0.0
    return 1.0 if correctness >= RIGHT else 0.5
