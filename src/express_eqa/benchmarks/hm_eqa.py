"""HM-EQA's multiple-choice table, with the start poses from the file beside it."""

import string
from pathlib import Path
from types import MappingProxyType
from typing import Literal

from express_eqa.base import schema
from express_eqa.base.contract import Task
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose
from express_eqa.benchmarks.benchmark import Benchmark, QuestionFile
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.row import Row
from express_eqa.benchmarks.tables import file_beside, read_rows

_POSES_FILE = "scene_init_poses.csv"
_PADDING = "do not choose this option"


class HmEqa(Benchmark):
    """MT-HM3D is in the same format."""

    class Settings(schema.Settings):
        padding: Literal["shown", "dropped"] = "shown"
        """Of the "(Do not choose this option)" choices. Dropping them lifts chance from 25% to 34%."""

    protocol = MappingProxyType(
        {
            "camera.width": 640,
            "camera.height": 480,
            "camera.hfov_degrees": 120.0,
            "camera.tilt_degrees": -30.0,
            "max_move": 3.0,
        }
    )
    metrics = ("accuracy", "normalised_steps")
    multiple_choice = True
    grounded = False

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or self.Settings()

    def recognises(self, file: QuestionFile) -> bool:
        return file.has("choices") and file.has("scene")

    def read(self, file: QuestionFile) -> list[Question]:
        """A question's id is its place in the table, from 0."""
        starts = _read_starts(file.path)
        return [_question(row, str(index), starts) for index, row in enumerate(file.rows())]

    def task(self, question: Question) -> Task:
        real = tuple(choice for choice in question.choices if _PADDING not in choice.lower())
        return Task(
            question.question, real if real and self.settings.padding == "dropped" else question.choices
        )


def _read_starts(path: Path) -> dict[str, Pose]:
    poses_path = file_beside(path, _POSES_FILE)
    if poses_path is None:
        raise EqaError(
            f"{path} is in HM-EQA's format, which needs its start poses: put {_POSES_FILE} beside it."
        )
    starts: dict[str, Pose] = {}
    for row in read_rows(poses_path, "scene_floor"):
        pose = Pose.facing([row.number(f"init_{axis}") for axis in "xyz"], row.number("init_angle"))
        if starts.setdefault(row.path("scene_floor"), pose) != pose:
            raise row.error(f"{row.text('scene_floor')} has two different start poses")
    return starts


def _question(row: Row, identifier: str, starts: dict[str, Pose]) -> Question:
    scene_floor = f"{row.path('scene')}_{row.number('floor'):g}"
    if scene_floor not in starts:
        raise row.error(f"{_POSES_FILE} has no start pose for {scene_floor}")
    choices = row.texts("choices")
    if len(choices) < 2:
        raise row.error("choices must list at least two options")
    lettered = dict(zip(string.ascii_uppercase, choices, strict=False))
    letter = row.text("answer").upper()
    if letter not in lettered:
        raise row.error(f"answer is {row.text('answer')!r}. Choose from: {', '.join(lettered)}")
    return Question(
        id=identifier,
        benchmark="hm-eqa",
        scene_id=row.path("scene"),
        trajectory_id=scene_floor,
        type=row.keyword("label"),
        question=row.text("question"),
        answer=lettered[letter],
        choices=choices,
        start=starts[scene_floor],
    )
