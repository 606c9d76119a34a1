"""What the agents that look for themselves have in common: perception, the stop test and the answer."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from express_eqa.agents.answering import answer_from_frames, answer_plainly
from express_eqa.agents.observer_settings import ObserverSettings
from express_eqa.base.contract import Answer, Move, Observation, Task, Trace
from express_eqa.base.geometry import Rgb
from express_eqa.mapping.settings import MarkerSettings
from express_eqa.models.protocols import ChatRole, Models
from express_eqa.perception.embedding import EmbeddingPerception
from express_eqa.perception.inquiry import Inquiry
from express_eqa.perception.protocol import Perception
from express_eqa.perception.vlm import VlmPerception

SUFFICIENT = 0.5


class Answerer(ABC):
    """An agent that answers from its last view."""

    reader: ClassVar[ChatRole] = "answer"
    """The model that helps to read the question."""

    def __init__(self, models: Models, settings: Any) -> None:
        self.models = models
        self.settings = settings

    @staticmethod
    def roles(settings: Any) -> tuple[str, ...]:
        return ("answer", "embedding", "sentence") if settings.answering == "guided" else ("answer",)

    def start(self, task: Task, rng: np.random.Generator) -> None:
        self.task = task
        self.rng = rng
        self._inquiry: Inquiry | None = None

    @property
    def inquiry(self) -> Inquiry:
        """Made when it is first needed, since it loads models that not every agent uses."""
        if self._inquiry is None:
            self._inquiry = Inquiry(
                self.task.question, self.models.chat(self.reader), self.models.embedding()
            )
        return self._inquiry

    @abstractmethod
    def act(self, observation: Observation) -> Move | Answer: ...

    def answer(self, observation: Observation) -> Answer:
        return self.reply(observation, Trace("answer", "Answering from this view."))

    def reply(self, observation: Observation, trace: Trace, confidence: float | None = None) -> Answer:
        return Answer(self.answer_from([observation.rgb]), trace, confidence)

    def answer_from(self, views: list[Rgb]) -> str:
        if self.settings.answering == "guided" and not self.task.choices:
            return answer_from_frames(self.task, self.models, views)
        return answer_plainly(self.task, self.models.chat("answer"), views)


class Observer(Answerer):
    """An agent that also judges each view, by the configured kind of perception."""

    reader = "ranking"
    settings: ObserverSettings

    @staticmethod
    def steered_by(settings: ObserverSettings) -> str:
        return settings.perception

    @classmethod
    def unread_settings(cls, settings: ObserverSettings) -> tuple[str, ...]:
        return ("stop",) if settings.perception == "vlm" else ("markers.circle_radius",)

    @staticmethod
    def roles(settings: Any) -> tuple[str, ...]:
        looking = "perception" if settings.perception == "vlm" else "embedding"
        return tuple(dict.fromkeys(("ranking", looking, "stop", *Answerer.roles(settings))))

    @property
    def markers(self) -> MarkerSettings:
        return MarkerSettings()

    def start(self, task: Task, rng: np.random.Generator) -> None:
        super().start(task, rng)
        self.perception: Perception = (
            VlmPerception(task.question, self.models, self.markers.circle_radius)
            if self.settings.perception == "vlm"
            else EmbeddingPerception(self.inquiry, self.models, self.settings.stop)
        )

    def answer(self, observation: Observation) -> Answer:
        confidence = self.perception.sufficiency(observation.rgb, observation.depth)
        return self.reply(observation, Trace("answer", "No steps are left."), confidence)
