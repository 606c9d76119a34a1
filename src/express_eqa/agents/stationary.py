"""Floors for comparison: agents that never leave the start."""

import math

import numpy as np

from express_eqa.agents.answering import answer_plainly
from express_eqa.agents.observer import SUFFICIENT, Answerer, Observer
from express_eqa.agents.observer_settings import AnswerSettings, ObserverSettings
from express_eqa.base.contract import Answer, Move, Observation, Task, Trace
from express_eqa.perception import prompts

_HEADINGS = 12


class Stay(Answerer):
    """Answers from the start view."""

    Settings = AnswerSettings

    def act(self, observation: Observation) -> Answer:
        return self.answer(observation)


class Blind(Stay):
    """Answers from the question alone."""

    explores = False
    unread_settings = ("answering",)

    @staticmethod
    def roles(settings: object) -> tuple[str, ...]:
        return ("answer",)

    def answer(self, observation: Observation) -> Answer:
        text = answer_plainly(self.task, self.models.chat("answer"), [], prompts.BLIND_PREFACE)
        return Answer(text, Trace("answer", "Guessing without looking."))


class Spin(Observer):
    """Turns on the spot until a view suffices. After a full circle it answers from the best one."""

    Settings = ObserverSettings

    def start(self, task: Task, rng: np.random.Generator) -> None:
        super().start(task, rng)
        self._views: list[tuple[float, float]] = []

    def act(self, observation: Observation) -> Move | Answer:
        pose = observation.pose
        sufficiency = self.perception.sufficiency(observation.rgb, observation.depth)
        if sufficiency >= SUFFICIENT or len(self._views) == _HEADINGS:
            return self.reply(observation, Trace("answer", "This is the best view from here."), sufficiency)
        self._views.append((sufficiency, pose.yaw))
        if len(self._views) == _HEADINGS or observation.steps_left == 1:
            return Move(pose.position, max(self._views)[1], Trace("look", "Turning back to the best view."))
        return Move(pose.position, pose.yaw + math.tau / _HEADINGS, Trace("look", "Turning on the spot."))
