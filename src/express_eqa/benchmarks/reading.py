"""Reading a question set, in whichever format its content shows it to be."""

import os
from pathlib import Path

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.a_eqa import read_a_eqa
from express_eqa.benchmarks.express_bench import read_express_bench
from express_eqa.benchmarks.hm_eqa import read_hm_eqa
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.row import Row
from express_eqa.benchmarks.tables import file_beside, read_rows

_USUAL_NAMES = ("questions.json", "express-bench.json", "questions.csv")


def read_questions(path: str | os.PathLike[str]) -> list[Question]:
    """The questions of an EXPRESS-Bench, Pred-EQA, HM-EQA or A-EQA file, in its order.

    `path` may also be the folder that holds the file. Any fault raises an EqaError that names the record.
    """
    file = questions_file(Path(path))
    rows = read_rows(file, "question")
    if not rows:
        raise EqaError(f"{file} holds no questions.")
    questions = _read_format(file, rows)
    first_use: dict[str, int] = {}
    for number, (row, question) in enumerate(zip(rows, questions, strict=True), start=1):
        if (first := first_use.setdefault(question.id, number)) != number:
            raise row.error(f"duplicate id: record {first} also has the id {question.id!r}")
    return questions


def questions_file(path: Path) -> Path:
    """`path` itself, or the question file in it if it is a folder."""
    if not path.is_dir():
        return path
    for name in _USUAL_NAMES:
        if found := file_beside(path / name, name):
            return found
    raise EqaError(
        f"{path} is a folder with none of {', '.join(_USUAL_NAMES)} in it. Name the question file."
    )


def _read_format(file: Path, rows: list[Row]) -> list[Question]:
    def has(*names: str) -> bool:
        return any(name in row for row in rows for name in names)

    if has("start_position", "goal_position", "scene_id"):
        return read_express_bench(rows)
    if has("choices") and has("scene"):
        return read_hm_eqa(file, rows)
    if has("position"):
        return read_a_eqa(file, rows)
    if has("episode_history"):
        raise EqaError(
            f"{file} is plain OpenEQA, which has no start poses, so an agent cannot explore it. "
            "Use A-EQA's question file, which adds a position and a rotation to each record."
        )
    raise EqaError(
        f"{file} is in no known question format. Records need scene_id and start_position (EXPRESS-Bench), "
        "episode_history and position (Pred-EQA, A-EQA), or scene and choices (HM-EQA)."
    )
