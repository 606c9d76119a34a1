"""OpenEQA's list of answers, and the files that 3D-Mem and Pred-EQA keep beside theirs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import vec3
from express_eqa.benchmarks.results.files import read_data
from express_eqa.benchmarks.results.result import QuestionIndex, Result, metres_in, response_in
from express_eqa.benchmarks.row import Row

_ANSWERS = "gpt_answer"
_LENGTHS, _SUCCESSES, _FAILURES, _GOALS = (
    "path_length_list",
    "success_list",
    "fail_list",
    "express_bench_info",
)
COMPANIONS = (_LENGTHS, _SUCCESSES, _FAILURES, _GOALS)
_OTHER_ANSWERS = ("prediction", "pred", "pred_answer", "predicted_answer", "model_answer", "output")
_SAME_GOAL = 0.1


def read_open_eqa(row: Row, index: QuestionIndex) -> Result:
    if other := row.first_of(*_OTHER_ANSWERS):
        raise row.error(f"it has both answer and {other}. Name the agent's answer `response`")
    return Result(index.by_id(row, "question_id"), row.place, response=response_in(row, "answer"))


def companions(answers: Path) -> list[Path]:
    """The files beside `answers` that tell more of its episodes. A shard has those with its own suffix."""
    beside = sorted(answers.parent.iterdir())
    if not answers.name.startswith(_ANSWERS) and any(path.name.startswith(_ANSWERS) for path in beside):
        return []
    suffix = answers.stem.removeprefix(_ANSWERS) if answers.name.startswith(_ANSWERS) else ""
    found = []
    for name in COMPANIONS:
        family = [path for path in beside if path.name.startswith(name) and path.suffix in (".pkl", ".json")]
        own = [path for path in family if path.stem == name + suffix]
        found += own if own or suffix else family
    return found


def completed(results: Sequence[Result], files: Sequence[Path], index: QuestionIndex) -> list[Result]:
    """`results` with what their companion `files` say, and the unsuccessful episodes that those list."""
    lengths, successes, failures, goals = (dict(_entries(files, name, index)) for name in COMPANIONS)
    answered = {result.question.id for result in results}
    unanswered = [
        Result(index.by_id(row, "id"), row.place) for key, row in failures.items() if key not in answered
    ]
    listed = any(path.name.startswith(_SUCCESSES) for path in files)
    whole = []
    for result in (*results, *unanswered):
        identifier = result.question.id
        if identifier in lengths:
            result = replace(result, path_length=metres_in(lengths[identifier], "value"))
        if identifier in goals:
            result = _with_goal(result, goals[identifier].part("value"))
        unsuccessful = identifier in failures or (listed and identifier not in successes)
        # That costs it its efficiency, which is a figure only where paths are known.
        whole.append(
            replace(result, out_of_steps=unsuccessful and any(_LENGTHS in path.name for path in files))
        )
    return whole


def _entries(files: Sequence[Path], name: str, index: QuestionIndex) -> Iterator[tuple[str, Row]]:
    """By question id. A file is a list of ids, or has a value for each id."""
    for path in (path for path in files if path.name.startswith(name)):
        content: Any = read_data(path)
        if not isinstance(content, dict | list | set):
            raise EqaError(f"{path} should hold a list of question ids, or a value for each.")
        for key in content:
            row = Row({"id": key, "value": content[key] if isinstance(content, dict) else None}, str(path))
            row.place += f", id {row.text('id')}"
            yield index.by_id(row, "id").id, row


def _with_goal(result: Result, row: Row) -> Result:
    goal = result.question.goal
    if goal and "goal_position" in row and math.dist(row.vector("goal_position"), goal.position) > _SAME_GOAL:
        raise row.error("its goal_position is not the dataset's. Are these results for another question set?")
    position = vec3(row.vector("final_position")) if "final_position" in row else None
    return replace(result, final_position=position, final_distance=metres_in(row, "goal_dis"))
