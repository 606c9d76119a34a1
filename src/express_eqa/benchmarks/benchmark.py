"""What a benchmark is: a question format, with the rules that its questions are run and scored under."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

from express_eqa.base.contract import Task
from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question, Rules, Scale
from express_eqa.benchmarks.row import Row
from express_eqa.benchmarks.tables import read_rows


class QuestionFile:
    """The file that a benchmark is asked to read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._rows: dict[str, list[Row] | EqaError] = {}

    def __fspath__(self) -> str:
        return str(self.path)

    def rows(self, column: str = "question") -> list[Row]:
        """Its records, if it is JSON, JSON Lines or a table whose header names `column`."""
        if column not in self._rows:
            try:
                self._rows[column] = read_rows(self.path, column)
            except EqaError as error:  # Kept, so that each benchmark in turn does not read it again.
                self._rows[column] = error
        rows = self._rows[column]
        if isinstance(rows, EqaError):
            raise rows
        return rows

    def has(self, *names: str) -> bool:
        """Whether any record has any of these fields."""
        return any(name in row for row in self.rows() for name in names)


class Benchmark:
    """Only `read` is needed. The rest are EXPRESS-Bench's unless a benchmark says otherwise."""

    version = "1"
    protocol: Mapping[str, Any] = MappingProxyType({})
    """Protocol settings by dotted key, such as `camera.hfov_degrees`. A user's own settings go over them."""
    scale: Scale = "express-bench"
    """What a judge's marks mean."""
    metrics: Sequence[object] = Rules().metrics
    """Names or classes, besides the distances and counts that every benchmark gets."""
    multiple_choice = False
    """Marked by the option chosen, with no judge."""
    grounded = True
    """The last frame is judged too."""
    explorable = True
    """False for a set without start poses, whose answers can only be imported."""

    def recognises(self, file: QuestionFile) -> bool:
        """Whether the file is in this format. An installed benchmark is then taken without being named."""
        return False

    def read(self, file: QuestionFile) -> Iterable[Question]:
        raise NotImplementedError

    def task(self, question: Question) -> Task:
        """What the agent is told."""
        return Task(question.question, question.choices)
