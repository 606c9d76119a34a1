"""The layouts that log every step: Fine-EQA's, MemoryEQA's and ToolEQA's."""

import re
from string import ascii_uppercase

from express_eqa.base.geometry import Pose, Vec3, vec3
from express_eqa.benchmarks.results.result import QuestionIndex, Result, metres_in, response_in
from express_eqa.benchmarks.row import Row


def read_fine_eqa(row: Row, index: QuestionIndex) -> Result:
    question = index.by_place_or_wording(row)
    numbered = {int(re.sub(r"\D", "", key)[:9] or 0): step for key, step in row.rows("path").items()}
    steps = [numbered[number] for number in sorted(numbered)]
    pose = _fine_eqa_pose(steps[-1], first=max(numbered) == 0) if steps else None
    return Result(
        question,
        row.place,
        response=response_in(row, "gen_answer"),
        steps=row.count("cnt_step") + 1 if "cnt_step" in row else len(steps) or None,
        path_length=metres_in(row, "path_len"),
        final_pose=pose,
        final_position=_position(row, "end_pts") or (pose.position if pose else None),
        final_distance=metres_in(row, "goal_dis"),
        trail=_trail(steps),
        mark=", ".join(row.spoken("EAC")) if row.mentions("EAC") else None,
    )


def read_memory_eqa(row: Row, index: QuestionIndex) -> Result:
    summary = row.part("summary")
    predicted = summary.get("smx_vlm_pred")
    if isinstance(predicted, list) and predicted and all(isinstance(each, int | float) for each in predicted):
        # The probability of each letter, as in the code base that it grew from.
        return _logged(row, index, ascii_uppercase[predicted.index(max(predicted)) % 26], "path_length")
    return _logged(row, index, response_in(summary, "smx_vlm_pred"), "path_length")


def read_tool_eqa(row: Row, index: QuestionIndex) -> Result:
    # Despite its name, that is the length of the path walked.
    return _logged(row, index, response_in(row.part("summary"), "final_answer"), "shorest_path")


def _logged(row: Row, index: QuestionIndex, response: str, path_key: str) -> Result:
    meta, steps = row.part("meta"), list(row.rows("step").values())
    question = index.by_place_or_wording(meta)
    position = _position(steps[-1], "pts") if steps else question.start.position
    if steps:
        pose = Pose.facing(position, steps[-1].number("angle")) if position and "angle" in steps[-1] else None
    else:
        pose = question.start
    known = row.mentions("step")
    return Result(
        question,
        row.place,
        response=response,
        steps=len(steps) if known else None,
        budget=meta.count("max_steps") if "max_steps" in meta else None,
        path_length=metres_in(row.part("summary"), path_key),
        final_pose=pose if known else None,
        final_position=position if known else None,
        trail=_trail(steps),
    )


def _fine_eqa_pose(step: Row, first: bool) -> Pose | None:
    """Its first rotation is the question's (w, x, y, z), and later ones are Habitat's (x, y, z, w)."""
    position = _position(step, "pts")
    if position is None or "rotation" not in step:
        return None
    # Read in the wrong order, a level rotation is upside down.
    for axes in ("wxyz", "xyzw") if first else ("xyzw", "wxyz"):
        pose = step.pose("pts", "rotation", axes)
        if pose.matrix[1, 1] > 0:
            return Pose.facing(position, pose.yaw)  # Any tilt in it is the camera's.
    raise step.error("rotation is upside down")


def _position(row: Row, name: str) -> Vec3 | None:
    """None also for NaN, which Habitat gives for a point that it cannot put on the navmesh."""
    value = row.get(name)
    if value is None or (isinstance(value, list) and any(each != each for each in value)):
        return None
    return vec3(row.vector(name))


def _trail(steps: list[Row]) -> tuple[Vec3, ...]:
    return tuple(position for step in steps if (position := _position(step, "pts")))
