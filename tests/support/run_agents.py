"""Scripted agents and a small question set, for the tests of runs."""

import os
import time
from pathlib import Path

from benchmarks.scripted_agent import Wanderer
from express_eqa.base.contract import Answer
from express_eqa.base.geometry import Pose
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.writing import write_questions
from tests.support.scenes import FLAT_ID, OBJECTS, write_flat

REPOSITORY = Path(__file__).parents[2]
OBEDIENT = "tests.support.run_agents:Obedient"
CALLER = "tests.support.run_agents:Caller"
SMALL = {"protocol.camera.width": 64, "protocol.camera.height": 64, "protocol.max_steps": 4}
SMALL_OPTIONS = [word for key, value in SMALL.items() for word in ("--set", f"{key}={value}")]
SECOND_FLAT_ID = "hm3d/val/00002-Twin"
START = Pose.facing((2.0, 0.2, 2.0), 1.57)
FRIDGE_VIEW = Pose.facing((7.0, 0.2, 2.8), 0.0)


def fridge_question(number=0, **fields):
    """The start faces away from the door to the kitchen, where the fridge stands."""
    defaults = {
        "scene_id": FLAT_ID,
        "trajectory_id": str(number),
        "type": "existence",
        "question": "Is there a fridge?",
        "answer": "Yes.",
        "start": START,
        "goal": FRIDGE_VIEW,
        "geodesic_distance": 5.1,
        "evidence": (OBJECTS["fridge"],),
    }
    return Question(**{"id": str(number)} | defaults | fields)


def write_dataset(root, orders=None, count=8):
    """Questions in two flats by turns. `orders` gives some of them, by number, a text for `Obedient`."""
    scenes = write_flat(root), write_flat(root, SECOND_FLAT_ID)
    texts = {number: f"Is there a fridge, number {number}?" for number in range(count)} | (orders or {})
    questions = [fridge_question(n, scene_id=scenes[n % 2], question=text) for n, text in texts.items()]
    write_questions(root / "questions.json", questions)
    return root / "questions.json"


class Obedient(Wanderer):
    """Wanders. A question of `wait`, `raise` or `crash` and a folder makes it do so, while that exists."""

    def answer(self, observation):
        order, _, folder = self.task.question.partition(" ")
        print("An agent may print.")
        if order in ("wait", "raise", "crash") and Path(folder).exists():
            (Path(folder) / str(os.getpid())).touch()
            if order == "raise":
                raise RuntimeError("as ordered")
            if order == "crash":
                os._exit(3)
            while Path(folder).exists():
                time.sleep(0.02)
        return super().answer(observation)


class Caller(Wanderer):
    """Wanders, and puts the question and its last view to the answering model."""

    def __init__(self, models):
        self.models = models

    @staticmethod
    def roles(settings):
        return ("answer",)

    def answer(self, observation):
        return Answer(self.models.chat("answer").generate(self.task.question, [observation.rgb]))
