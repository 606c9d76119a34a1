"""EXPRESS-Bench's records, under the official field names or Pred-EQA's."""

import logging
import re
from typing import TypeVar, get_args

from express_eqa.base.geometry import Box, vec3
from express_eqa.benchmarks.benchmark import Benchmark, QuestionFile
from express_eqa.benchmarks.question import ActionName, Question, RecordedAction
from express_eqa.benchmarks.registry import BENCHMARKS
from express_eqa.benchmarks.row import Row, field_name

_log = logging.getLogger(__name__)
_Name = TypeVar("_Name", bound=str)

_GOAL_FIELDS = ("goal_position", "goal_rotation", "geodesic_distance")
_PRED_EQA_NAMES = {
    "episode_id": "question_id",
    "scene_id": "episode_history",
    "type": "category",
    "start_position": "position",
    "start_rotation": "rotation",
}


class ExpressBench(Benchmark):
    def recognises(self, file: QuestionFile) -> bool:
        return file.has("start_position", "goal_position", "scene_id")

    def read(self, file: QuestionFile) -> list[Question]:
        rows = file.rows()
        single = [row for row in rows if not _has_no_single_view(row)]
        for name in ("goal_position", "geodesic_distance"):
            # A set may do without these, but a record that lost one would silently leave a metric's mean.
            lacking = [row for row in single if name not in row]
            if 0 < len(lacking) < len(single):
                raise lacking[0].error(f"{name} is missing or empty, though other records have it")
        return [_question(row) for row in rows]


def _has_no_single_view(row: Row) -> bool:
    return "evidence" in row and not any(name in row for name in _GOAL_FIELDS)


def _question(row: Row) -> Question:
    names = {
        official: other if other in row and official not in row else official
        for official, other in _PRED_EQA_NAMES.items()
    }
    identifier = row.identifier(names["episode_id"])
    row.place += f" (id {identifier})"
    has_goal = "goal_position" in row or "goal_rotation" in row
    return Question(
        id=identifier,
        benchmark=_one_of(row, "benchmark", tuple(BENCHMARKS.built_in))
        if "benchmark" in row
        else "express-bench",
        scene_id=row.path(names["scene_id"]),
        trajectory_id=row.identifier("trajectory_id") if "trajectory_id" in row else identifier,
        episode_path=row.path("episode_path") if "episode_path" in row else None,
        type=row.keyword(names["type"]),
        question=row.text("question"),
        answer=row.text("answer"),
        extra_answers=row.texts("extra_answers"),
        choices=row.texts("choices"),
        start=row.pose(names["start_position"], names["start_rotation"]),
        goal=row.pose("goal_position", "goal_rotation") if has_goal else None,
        geodesic_distance=row.distance("geodesic_distance") if "geodesic_distance" in row else None,
        actions=_actions(row),
        evidence=tuple(_box(box) for box in row.rows("evidence").values()),
        provenance=row.optional_text("provenance"),
    )


def _one_of(row: Row, name: str, valid: tuple[_Name, ...]) -> _Name:
    written = row.text(name)
    for option in valid:
        if field_name(option) == field_name(written):
            return option
    raise row.error(f"{name} is {written!r}. Choose from: {', '.join(valid)}")


def _actions(row: Row) -> tuple[RecordedAction, ...]:
    # The keys give the order: a file saved with sorted keys has step_10 before step_2.
    steps = {}
    for key, step in row.rows("actions").items():
        number = re.fullmatch(r"(?:step)?(\d{1,9})", field_name(key))
        if not number or int(number[1]) in steps:
            raise step.error("the keys of actions must be step_0, step_1 and so on")
        action = _one_of(step, "action", get_args(ActionName))
        steps[int(number[1])] = RecordedAction(action=action, pose=step.pose("position", "rotation"))
    if not steps:
        return ()
    expected = row.number("step_length") if "step_length" in row else max(steps) - min(*steps, 1) + 1
    if len(steps) < expected:
        _log.warning(
            "%s holds only %d of its %d actions, so they are ignored.", row.place, len(steps), expected
        )
        return ()
    return tuple(steps[number] for number in sorted(steps))


def _box(row: Row) -> Box:
    try:
        return Box(row.optional_text("name") or "evidence", vec3(row.vector("min")), vec3(row.vector("max")))
    except ValueError as error:
        raise row.error(str(error)) from error
