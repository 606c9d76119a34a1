"""Writing questions in EXPRESS-Bench's official format."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from express_eqa.base.files import write_atomically
from express_eqa.benchmarks.question import Question


def write_questions(path: str | os.PathLike[str], questions: Iterable[Question]) -> None:
    """Write a JSON list, one record to a line. Reading it back gives the same questions."""
    lines = (json.dumps(official_record(question), ensure_ascii=False) for question in questions)
    write_atomically(Path(path), "[\n" + ",\n".join(lines) + "\n]\n")


def official_record(question: Question) -> dict[str, Any]:
    record = {
        "episode_id": _integer_if_possible(question.id),
        "trajectory_id": _integer_if_possible(question.trajectory_id),
        "scene_id": question.scene_id,
        "episode_path": question.episode_path,
        "type": question.type,
        "question": question.question,
        "answer": question.answer,
        "start_position": question.start.position,
        "start_rotation": question.start.rotation,
        "goal_position": question.goal and question.goal.position,
        "goal_rotation": question.goal and question.goal.rotation,
        "geodesic_distance": question.geodesic_distance,
        "step_length": len(question.actions) or None,
        "actions": {
            f"step_{index}": {"action": step.action, **asdict(step.pose)}
            for index, step in enumerate(question.actions)
        },
        "evidence": [asdict(box) for box in question.evidence],
        "provenance": question.provenance,
        "benchmark": None if question.rules or question.benchmark == "express-bench" else question.benchmark,
        "choices": question.choices,
        "extra_answers": question.extra_answers,
    }
    return {name: value for name, value in record.items() if value not in (None, (), [], {})}


def _integer_if_possible(identifier: str) -> int | str:
    return int(identifier) if re.fullmatch(r"0|[1-9][0-9]{0,14}", identifier) else identifier
