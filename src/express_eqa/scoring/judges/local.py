"""The default judge: small open models, and rules wherever rules are enough."""

from express_eqa.base.geometry import Rgb
from express_eqa.benchmarks.question import Question
from express_eqa.models.protocols import Models
from express_eqa.scoring.judges.correctness import mark_correctness
from express_eqa.scoring.judges.marks import Mark, grounding_mark
from express_eqa.scoring.judges.sight import Sight

LOCAL = "local"


class LocalJudge:
    version = "1"
    reads_frame = False

    def __init__(self, models: Models) -> None:
        self._entailment = models.entailment()
        self._sight = Sight(models.embedding())

    def mark(self, question: Question, response: str, frame: Rgb | None) -> Mark:
        references = (question.answer, *question.extra_answers)
        marks = (
            mark_correctness(question.question, answer, response, self._entailment) for answer in references
        )
        return max(marks, key=lambda mark: mark.correctness)

    def ground(self, question: Question, response: str, frame: Rgb, correctness: int) -> float:
        seen = self._sight.shows_subject(question.question, question.answer, frame)
        return grounding_mark(seen, correctness)
