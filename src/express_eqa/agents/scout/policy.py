"""The scout's decisions."""

import math
from dataclasses import replace
from typing import Literal, TypeVar

import numpy as np

from express_eqa.agents.observer_settings import AnswerSettings
from express_eqa.agents.scout.adviser import Adviser
from express_eqa.agents.scout.approach import close_in
from express_eqa.agents.scout.conclusion import conclude
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.search import PRESENT, Search
from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.agents.scout.stairs import Stairs
from express_eqa.agents.scout.storey_choice import choose_stairs, may_be_elsewhere
from express_eqa.agents.scout.vantage import Interest, Vantages
from express_eqa.base.contract import Answer, Move, Observation, Task, Trace
from express_eqa.base.geometry import Vec3
from express_eqa.models.protocols import Models
from express_eqa.perception.recogniser import Recogniser

Decision = TypeVar("Decision", Move, Answer)

_STEPS_TO_FINISH = 2
_ASTRAY = 0.25
"""A move that ends further than this from its aim was aimed at a place that cannot be reached."""
_LONG_WALK = 1.5
_STRANDED = 0.3
_RECALL_EFFORT = 4
_SURVEY_GAIN = 3
"""A search of the whole home ends at this many times the least gain, since its last corners are dear."""


class Scout:
    """Plans the question, goes where it expects to learn most per metre, and answers from memory."""

    version = "3"
    steered_by = "embedding"

    class Settings(AnswerSettings):
        scout: ScoutSettings = ScoutSettings()

    def __init__(self, models: Models, settings: Settings) -> None:
        self._models = models
        self._plain = settings.answering == "plain"
        self._settings = settings.scout

    @staticmethod
    def roles(settings: Settings) -> tuple[str, ...]:
        return (
            *Adviser.roles(settings.scout, settings.answering == "plain"),
            "sentence",
            "embedding",
            "answer",
        )

    def start(self, task: Task, rng: np.random.Generator) -> None:
        self._memory = Memory(Recogniser(self._models.embedding()))
        self._stairs = Stairs(self._memory)
        self.follow_up(task, rng)

    def follow_up(self, task: Task, rng: np.random.Generator) -> None:
        """Begin another question in the same home, from where the last one ended and with what was seen."""
        self._task = task
        self._adviser = Adviser(task, self._models, self._memory, self._settings, self._plain)
        self._plan = self._adviser.plan()
        self._searches = [Search(self._plan, t, self._memory, self._settings) for t in self._plan.targets]
        self._recalls = bool(self._memory.views)
        self._steps = 0
        self._last_move: Move | None = None

    def act(self, observation: Observation) -> Move | Answer:
        if move := self._take_in(observation):
            return move
        self._last_move = move = self._decide(observation)
        return self._traced(move) if move else self._traced(self._conclude())

    def answer(self, observation: Observation) -> Answer:
        self._take_in(observation)
        return self._traced(self._conclude())

    @property
    def _pending(self) -> list[Search]:
        return [search for search in self._searches if search.finding is None]

    def _take_in(self, observation: Observation) -> Move | None:
        """Remember the view. On the stairs there is nothing to decide, and this gives the next move."""
        memory, last = self._memory, self._last_move
        self._shortfall = last and _shortfall(
            last, memory.view.observation.pose.position, observation.pose.position
        )
        memory.add(observation)
        self._steps += 1
        if observation.steps_left and (move := self._stairs.go_on()):
            self._last_move = None
            return move
        memory.map_present_view()
        if last and self._shortfall == "blocked":
            memory.storey.sight.block(last.position[::2])
        self._spent = self._steps / (self._steps + observation.steps_left)
        for search in self._pending:
            search.elsewhere = self._settings.stairs and may_be_elsewhere(
                search, self._stairs, memory, self._spent
            )
            search.update(effort=_RECALL_EFFORT if self._recalls and self._steps == 1 else 1)
            self._adviser.review(search)
            self._maps = search.room.layers()
        return None

    def _decide(self, observation: Observation) -> Move | None:
        """None when it is time to answer."""
        if not self._pending and self._shortfall == "cut":
            return self._last_move
        vantages = Vantages(self._memory.storey, observation.pose, observation.camera)
        while self._pending:
            onward, ready = self._explore(vantages, observation.steps_left)
            if onward or self._plan.whole_home:
                return onward
            search = max(ready, key=lambda search: search.score)
            if search.finding:
                continue
            from_memory = self._recalls or (len(self._searches) > 1 and self._plan.action != "locate")
            if move := close_in(search, self._plan, self._memory, vantages, self._settings, from_memory):
                return move
            if self._plan.action == "locate" and search.score > 2 * PRESENT:
                return None
            for other in self._pending:
                if (
                    other.clues.anchor
                    and search.clues.anchor
                    and other.clues.anchor.usual_names == search.clues.anchor.usual_names
                ):
                    other.taken = search.finding
                    other.update()
        return None

    def _explore(self, vantages: Vantages, steps_left: int) -> tuple[Move | None, list[Search]]:
        """The next move of the search, or else the searches that are to end."""
        memory, settings, pending, spent = self._memory, self._settings, self._pending, self._spent
        if steps_left <= _STEPS_TO_FINISH * len(pending) and not self._plan.whole_home:
            return None, pending
        interest = Interest(*np.max([search.room.interest() for search in pending], axis=0))
        options, gain = vantages.most_revealing(interest, settings.step_cost, self._adviser.options_wanted)
        ready = [search for search in pending if search.is_ready(vantages, gain, options[0].walk, spent)]
        if any(search.score >= 2 * PRESENT or search.room_can_answer for search in ready):
            return None, ready
        gains = gain / max(settings.least_gain * (_SURVEY_GAIN if self._plan.whole_home else 1), 1e-6)
        if settings.stairs and (move := choose_stairs(pending, self._stairs, memory, gains, spent)):
            return move, []
        if not ready and gains >= 1:
            way = self._adviser.choose_way(options, pending)
            trace = Trace(
                "explore" if way and way.walk else "look", "This view promises the most for the walk."
            )
            return vantages.move_to(way, trace) if way else None, pending
        lost = [
            search for search in pending if search.score < PRESENT and memory.storey not in search.doubted
        ]
        for search in () if ready else lost:
            search.doubted.add(memory.storey)
            search.update()
        return self._explore(vantages, steps_left) if lost and not ready else (None, ready or pending)

    def _traced(self, decision: Decision) -> Decision:
        trace = decision.trace or Trace()
        numbers = {f"Lead {n}": search.score for n, search in enumerate(self._searches, 1)}
        return replace(decision, trace=replace(trace, maps=self._maps, numbers={**numbers, **trace.numbers}))

    def _conclude(self) -> Answer:
        answer = conclude(
            self._task, self._plan, self._searches, self._memory, self._models, self._settings, self._plain
        )
        # A single target is scored by the present view, unless it was asked about as a follow-up.
        stranded = (
            len(self._searches) == 1
            and not (self._recalls or self._plan.whole_home)
            and answer.trace
            and answer.trace.pictures
        )
        return replace(answer, confidence=min(answer.confidence or 0, _STRANDED)) if stranded else answer


def _shortfall(move: Move, start: Vec3, end: Vec3) -> Literal["blocked", "cut"] | None:
    """Why a move ended short of its aim, if it did. Some protocols cut long walks."""
    left = math.dist(move.position[::2], end[::2])
    if left < _ASTRAY or (move.trace and move.trace.mode == "stairs"):
        return None
    return "cut" if left > 2 * _ASTRAY and math.dist(start, end) > _LONG_WALK else "blocked"
