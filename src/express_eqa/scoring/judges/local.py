"""The default judge: a few rules, and small open models."""

from express_eqa.base import schema
from express_eqa.base.geometry import Rgb
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.registry import rules_of
from express_eqa.models.protocols import Models
from express_eqa.scoring.judges.correctness import Marker
from express_eqa.scoring.judges.marks import Mark


class LocalJudge:
    """It has no `ground`, and so is grounded by `Sight`, like any judge without one."""

    version = "2"
    reads_frame = False

    class Settings(schema.Settings):
        multilingual: bool = False
        """`models.entailment` reads other languages. Otherwise what is not English is left unjudged."""

    def __init__(self, settings: Settings, models: Models) -> None:
        self._marker = Marker(models.entailment(), models.sentences(), settings.multilingual)

    def mark(self, question: Question, response: str, frame: Rgb | None) -> Mark:
        references = (question.answer, *question.extra_answers)
        return self._marker.mark(question.question, references, response, rules_of(question).scale)
