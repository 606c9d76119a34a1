"""A-EQA's records, with the reference path lengths from the file beside them."""

import logging
from pathlib import Path

from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.row import Row
from express_eqa.benchmarks.tables import file_beside, read_object

_log = logging.getLogger(__name__)
_LENGTHS_FILE = "gt_path_length.json"


def read_a_eqa(path: Path, rows: list[Row]) -> list[Question]:
    lengths_path = file_beside(path, _LENGTHS_FILE)
    lengths = read_object(lengths_path) if lengths_path else None
    questions = [_question(row, lengths) for row in rows]
    if lengths is None:
        _log.warning("There is no %s beside %s, so efficiency cannot be scored.", _LENGTHS_FILE, path)
    return questions


def _question(row: Row, lengths: Row | None) -> Question:
    identifier = row.text("question_id")
    row.place += f" (id {identifier})"
    scene_id = row.path("episode_history")
    return Question(
        id=identifier,
        benchmark="a-eqa",
        scene_id=scene_id,
        trajectory_id=scene_id,  # A scene's questions share one recorded walk.
        type=row.keyword("category"),
        question=row.text("question"),
        answer=row.text("answer"),
        extra_answers=row.texts("extra_answers"),
        start=row.pose("position", "rotation"),
        geodesic_distance=lengths.distance(identifier) if lengths else None,
    )
