"""A benchmark as a user would write it, for a format that is no table."""

from pathlib import Path

from pydantic import BaseModel

from express_eqa.base.contract import Task
from express_eqa.benchmarks.question import Question
from tests.support.metrics import AnswerLength
from tests.support.run_agents import START
from tests.support.scenes import FLAT_ID


class Riddles:
    """Lines of `question -> answer`."""

    version, scale, grounded = "2", "openeqa", False
    protocol = {"camera.width": 48, "camera.height": 32, "steps": 2}  # noqa: RUF012
    metrics = ("llm_match", AnswerLength)

    class Settings(BaseModel):
        preface: str = "Riddle: "

    def __init__(self, settings):
        self.preface = settings.preface

    def recognises(self, file):
        return " -> " in file.path.read_text()

    def read(self, file):
        for number, line in enumerate(Path(file).read_text().splitlines()):
            question, answer = line.split(" -> ")
            ids = {"id": str(number), "trajectory_id": str(number), "scene_id": FLAT_ID}
            yield Question(**ids, type="riddle", question=question, answer=answer, start=START)

    def task(self, question):
        return Task(self.preface + question.question)
