"""An agent that lets a vision model choose among snapshots of the frontiers."""

from string import ascii_uppercase

import numpy as np
from pydantic import BaseModel, Field

from express_eqa import Answer, Message, Models, Move, Observation, Task, Trace
from express_eqa.mapping import Frontier, FrontierMap


class SnapshotAgent:
    version = "1"
    roles = ("planner", "answer")

    class Settings(BaseModel):
        snapshots: int = Field(3, ge=1, le=26)
        """How many of the nearest frontiers the model chooses among."""
        stop_at: float = Field(0.7, ge=0, le=1)
        """How sure the model must be that a view shows what was asked about."""

    def __init__(self, models: Models, settings: Settings) -> None:
        self.planner, self.answerer, self.settings = models.chat("planner"), models.chat("answer"), settings

    def start(self, task: Task, rng: np.random.Generator) -> None:
        self.task, self.rng, self.map = task, rng, FrontierMap()
        self.views: list[Observation] = []

    def act(self, observation: Observation) -> Move | Answer:
        self.map.add(observation)
        self.views.append(observation)
        asked = f"Someone asks: {self.task.question}\nDoes this picture show what they ask about? Yes or No."
        sure = self.planner.choose(asked, ["Yes", "No"], [observation.rgb])[0]
        if sure >= self.settings.stop_at:
            return self.answer(observation)
        frontiers = self.map.frontiers()[: self.settings.snapshots]
        if not frontiers or not observation.move_succeeded:
            return Move(observation.pose.position, self.rng.uniform(-np.pi, np.pi), Trace("look"))
        pictures = dict(zip(ascii_uppercase, map(self.snapshot, frontiers), strict=False))
        choice = self.choose(pictures) if len(pictures) > 1 else 0
        reason, numbers = f"Snapshot {ascii_uppercase[choice]} looks best.", {"sure": sure}
        trace = Trace("frontier", reason, maps=self.map.layers(), pictures=pictures, numbers=numbers)
        return Move(frontiers[choice].viewpoint.position, frontiers[choice].viewpoint.yaw, trace)

    def answer(self, observation: Observation) -> Answer:
        question, choices, views = self.task.question, self.task.choices, [observation.rgb]
        if choices:
            letters = list(ascii_uppercase[: len(choices)])
            listed = "".join(f"\n{letter}. {choice}" for letter, choice in zip(letters, choices, strict=True))
            return Answer(choices[int(np.argmax(self.answerer.choose(question + listed, letters, views)))])
        return Answer(self.answerer.generate(f"{question} Answer briefly.", views))

    def snapshot(self, frontier: Frontier) -> np.ndarray:
        """The view so far that points most nearly at the frontier."""

        def off_centre(view: Observation) -> float:
            column, _, depth = view.camera.project(view.pose, [frontier.position])[0]
            return abs(column - view.camera.width / 2) if depth > 0 else np.inf

        return min(reversed(self.views), key=off_centre).rgb

    def choose(self, pictures: dict[str, np.ndarray]) -> int:
        shown = [part for letter, picture in pictures.items() for part in (f"Way {letter}:", picture)]
        messages = [
            Message("system", "You guide a robot through a home."),
            Message("user", [*shown, f"Which way leads to the answer to: {self.task.question} One letter."]),
        ]
        return int(np.argmax(self.planner.choose(messages, list(pictures))))
