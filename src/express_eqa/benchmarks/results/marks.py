"""A file of the marks that another code base's judge gave."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.results.files import is_pickle, read_data
from express_eqa.benchmarks.results.result import QuestionIndex
from express_eqa.benchmarks.row import Row
from express_eqa.benchmarks.tables import is_json, numbered_rows, read_rows

_IDS = ("id", "question_id", "episode_id")
_MARKS = ("mark", "score", "correctness")


def read_marks_file(path: Path, questions: Sequence[Question]) -> dict[str, str]:
    """Each mark as it was written, by question id: "4", or a judge's reply such as "1, 4"."""
    index = QuestionIndex(questions)
    marks: dict[str, str] = {}
    for row in _rows(path):
        identifier = index.by_id(row, row.first_of(*_IDS) or "id").id
        if identifier in marks:
            raise row.error(f"duplicate id: {identifier!r} has two marks")
        name = next((name for name in _MARKS if row.mentions(name)), None)
        if name is None:
            raise row.error(f"it has none of {', '.join(_MARKS)}. Is this the file of marks?")
        marks[identifier] = ", ".join([*row.spoken("grounding"), *row.spoken(name)]) if name in row else ""
    if not marks:
        raise EqaError(f"{path} holds no marks.")
    return marks


def _rows(path: Path) -> Iterator[Row]:
    if not is_pickle(path) and not is_json(path):
        yield from read_rows(path, *_MARKS, least_columns=2)
    elif isinstance(content := read_data(path), dict) and not Row(content, str(path)).first_of(*_IDS):
        for key, value in content.items():
            fields = value if isinstance(value, dict) else {"mark": value}
            yield Row({**fields, "id": key}, f"{path}, id {key}")
    else:
        yield from numbered_rows(path, content if isinstance(content, list) else [content])
