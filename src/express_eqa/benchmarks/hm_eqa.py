"""HM-EQA's multiple-choice table, with the start poses from the file beside it."""

import string
from pathlib import Path

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.row import Row
from express_eqa.benchmarks.tables import file_beside, read_rows

_POSES_FILE = "scene_init_poses.csv"


def read_hm_eqa(path: Path, rows: list[Row]) -> list[Question]:
    """A question's id is its place in the table, from 0."""
    starts = _read_starts(path)
    return [_question(row, str(index), starts) for index, row in enumerate(rows)]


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
    # Padding options stay, so that letters mean what they mean in the file.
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
