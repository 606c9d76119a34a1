"""OpenEQA, and A-EQA: the part of it that 3D-Mem gave start poses and reference path lengths."""

import logging
from types import MappingProxyType

from express_eqa.base.geometry import Pose
from express_eqa.benchmarks.benchmark import Benchmark, QuestionFile
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.row import Row
from express_eqa.benchmarks.tables import file_beside, read_object

_log = logging.getLogger(__name__)
_LENGTHS_FILE = "gt_path_length.json"


class OpenEqa(Benchmark):
    """Answers only: its questions are about recorded videos, and have no poses."""

    scale = "openeqa"
    metrics = ("llm_match",)
    grounded = False
    explorable = False

    def recognises(self, file: QuestionFile) -> bool:
        return file.has("episode_history")

    def read(self, file: QuestionFile) -> list[Question]:
        return [_question(row, posed=False) for row in file.rows()]


class ActiveEqa(Benchmark):
    protocol = MappingProxyType(
        {
            "camera.width": 1280,
            "camera.height": 1280,
            "camera.hfov_degrees": 120.0,
            "camera.tilt_degrees": -30.0,
            "steps": 50,
        }
    )
    scale = "openeqa"
    metrics = ("llm_match", "efficiency")
    grounded = False

    def recognises(self, file: QuestionFile) -> bool:
        return file.has("position")

    def read(self, file: QuestionFile) -> list[Question]:
        lengths_path = file_beside(file.path, _LENGTHS_FILE)
        lengths = read_object(lengths_path) if lengths_path else None
        questions = [_question(row, posed=True, lengths=lengths) for row in file.rows()]
        if lengths is None:
            _log.warning(
                "There is no %s beside %s, so efficiency cannot be scored.", _LENGTHS_FILE, file.path
            )
        return questions


def _question(row: Row, posed: bool, lengths: Row | None = None) -> Question:
    identifier = row.identifier("question_id")
    row.place += f" (id {identifier})"
    scene_id = row.path("episode_history")
    return Question(
        id=identifier,
        benchmark="a-eqa" if posed else "openeqa",
        scene_id=scene_id,
        trajectory_id=scene_id,  # A scene's questions share one recorded walk.
        type=row.keyword("category"),
        question=row.text("question"),
        answer=row.text("answer"),
        extra_answers=row.texts("extra_answers"),
        start=row.pose("position", "rotation") if posed else Pose((0, 0, 0)),
        geodesic_distance=lengths.distance(identifier) if lengths else None,
    )
