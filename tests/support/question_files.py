"""Question sets written in each outside format, and an agent to run on them."""

import csv
import json

from express_eqa.base.contract import Answer
from express_eqa.benchmarks.question import QUESTION_TYPES

PADDING = "(Do not choose this option)"


def official_record(number=0, **changes):
    record = {
        "episode_id": number,
        "trajectory_id": number // 2,
        "scene_id": "hm3d/val/00001-Flat",
        "episode_path": f"{number // 2:04d}-00001-Flat",
        "type": QUESTION_TYPES[number % 7],
        "question": f"Is lamp {number} on?",
        "answer": "No, it is off.",
        "start_position": [1.5, 0.2, -2.25],
        "start_rotation": [1.0, 0.0, 0.0, 0.0],
        "goal_position": [4.5, 0.2, 1.75],
        "goal_rotation": [0.0, 0.0, 1.0, 0.0],
        "geodesic_distance": 5.0 + number,
    }
    return record | changes


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def write_table(path, rows, encoding="utf-8", **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def write_hm_eqa(folder, questions):
    """Each question gets a floor number of its own, for its start. The right choice is A, then B, in turn."""
    rows, poses = [], []
    for floor, question in enumerate(questions):
        scene = question.scene_id.rpartition("/")[2]
        choices = [question.answer, "Something else"][:: -1 if floor % 2 else 1] + [PADDING] * 2
        rows.append([scene, floor, question.question, choices, "", "AB"[floor % 2], question.type])
        poses.append([f"{scene}_{floor}", *question.start.position, question.start.yaw])
    write_table(
        folder / "scene_init_poses.csv", [["scene_floor", "init_x", "init_y", "init_z", "init_angle"], *poses]
    )
    header = ["scene", "floor", "question", "choices", "question_formatted", "answer", "label"]
    return write_table(folder / "questions.csv", [header, *rows])


def write_a_eqa(folder, questions):
    records = [
        {
            "question": question.question,
            "answer": question.answer,
            "category": question.type,
            "question_id": f"id-{question.id}",
            "episode_history": question.scene_id.rpartition("/")[2],
            "position": question.start.position,
            "rotation": question.start.rotation,
            "object_id": None,
        }
        for question in questions
    ]
    write_json(folder / "gt_path_length.json", {f"id-{q.id}": q.geodesic_distance for q in questions})
    return write_json(folder / "aeqa_questions.json", records)


class Guesser:
    """Gives the first choice, or else says yes, without moving."""

    def start(self, task, rng):
        self._guess = Answer(task.choices[0] if task.choices else "Yes.")

    def act(self, observation):
        return self._guess

    answer = act
