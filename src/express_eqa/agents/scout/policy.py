"""The scout's decisions."""

import math
from dataclasses import replace

import numpy as np

from express_eqa.agents.observer import Answerer
from express_eqa.agents.scout.composition import compose
from express_eqa.agents.scout.leads import Lead
from express_eqa.agents.scout.room_search import RoomSearch
from express_eqa.agents.scout.subject_search import SubjectSearch
from express_eqa.agents.scout.vantage import Vantage, Vantages
from express_eqa.agents.settings import AgentSettings
from express_eqa.base.contract import Answer, Move, Observation, Task, Trace
from express_eqa.base.geometry import Pose
from express_eqa.mapping.grid import Point
from express_eqa.mapping.sight_map import SightMap
from express_eqa.perception.reading import likely_regions

_CLOSE_UPS = 3
_SAME_LEAD = 1.0
_STEPS_TO_FINISH = 2
_FAINT, _PRESENT = 0.15, 0.25
"""The score below which a lead never ends the search, and that below which its thing may not be there."""
_HALF_GAIN, _HALF_AREA = 1.5, 0.4
"""With these square metres of interest, and of the right room, left to see, half the conviction will do."""
_EVEN_ODDS = 0.2
"""A search that ends on a lead with this score has found its subject about half the time."""
_GOOD_ROOM_VIEW = 0.4
_ASTRAY = 0.25
"""A move that ends further than this from its aim was aimed at a place that cannot be reached."""


class Scout(Answerer):
    """Goes where it expects to learn most per metre, checks each lead from close by, and answers there."""

    reader = "ranking"

    @staticmethod
    def roles(settings: AgentSettings) -> tuple[str, ...]:
        return "ranking", "embedding", "answer"

    def start(self, task: Task, rng: np.random.Generator) -> None:
        super().start(task, rng)
        self._reading = self.inquiry.reading
        region = next(iter(likely_regions(self._reading, self.models.chat("ranking"))), None)
        self._sight = SightMap()
        self._room = RoomSearch(self._sight, self.inquiry, region, self.settings.scout)
        self._subject = SubjectSearch(self._sight, self._room, self.inquiry, self.settings.scout)
        self._poses: list[Pose] = []
        self._last_move: Move | None = None
        self._approached: list[Point] = []
        self._confidence: float | None = None
        """Set once it has chosen the view to answer from."""

    def act(self, observation: Observation) -> Move | Answer:
        if self._confidence is not None:
            return self.answer(observation)
        if (
            self._last_move
            and math.dist(self._last_move.position[::2], observation.pose.position[::2]) > _ASTRAY
        ):
            self._sight.block(self._last_move.position[::2])
        self._poses.append(observation.pose)
        self._sight.add(observation.depth, observation.pose, observation.camera)
        self._room.take_in(observation)
        self._subject.take_in(observation)
        action = self._decide(observation, Vantages(self._sight, observation.pose, observation.camera))
        self._last_move = action if isinstance(action, Move) else None
        return replace(action, trace=replace(action.trace or Trace(), maps=self._room.layers()))

    def answer(self, observation: Observation) -> Answer:
        confidence = self._confidence if self._confidence and observation.move_succeeded else 0.0
        return self.reply(observation, Trace("answer", "This is the best view found."), confidence)

    def _decide(self, observation: Observation, vantages: Vantages) -> Move | Answer:
        settings, lead = self.settings.scout, next(iter(self._subject.leads), None)
        area_left = self._room.area_left(vantages)
        onward, gain = self._onward(vantages)
        if gain < settings.least_gain and not (self._room.in_doubt or (lead and lead.score >= _PRESENT)):
            self._room.in_doubt = True
            onward, gain = self._onward(vantages)
        if (
            observation.steps_left <= _STEPS_TO_FINISH
            or gain < settings.least_gain
            or self._room_will_do(area_left)
            or (lead and self._is_convincing(lead, gain, area_left, observation.steps_left))
        ):
            return self._finish(observation, vantages, lead)
        mode = "look" if onward.walk == 0 else "explore"
        return _go(observation, onward, Trace(mode, "This view promises the most for the walk."))

    def _onward(self, vantages: Vantages) -> tuple[Vantage, float]:
        return vantages.most_revealing(self._room.interest(), self.settings.scout.step_cost, self._poses)

    def _is_convincing(self, lead: Lead, gain: float, area_left: float, steps_left: int) -> bool:
        """The less there is left to find a better lead in, and the fewer steps, the less will do."""
        settings, reading = self.settings.scout, self._reading
        if reading.spans_room and settings.searched_area < area_left < math.inf and not self._close_ups(lead):
            return False
        here = 1 if area_left == math.inf else area_left / (area_left + _HALF_AREA)
        doubt = max(here if reading.named_region else 0, gain / (gain + _HALF_GAIN))
        spent = len(self._poses) / (len(self._poses) + steps_left)
        return lead.score >= max(settings.conviction * doubt * (1 - spent / 2), _FAINT)

    def _room_will_do(self, area_left: float) -> bool:
        """Whether a question about the room itself, or about a thing that is not in it, can be answered."""
        reading = self._reading
        if not reading.seeks_a_thing:
            return self._room.best_view()[0] > _GOOD_ROOM_VIEW and (
                self._room.is_found or not self._room.region
            )
        searched = area_left < self.settings.scout.searched_area
        return searched and bool(reading.named_region) and reading.room_can_answer

    def _close_ups(self, lead: Lead) -> int:
        return sum(lead.is_near(point, _SAME_LEAD) for point in self._approached)

    def _finish(self, observation: Observation, vantages: Vantages, lead: Lead | None) -> Move | Answer:
        """Answer from the best view of the lead, or else of the room, going there if need be."""
        if lead is None or (self._reading.room_can_answer and lead.score < _PRESENT):
            quality, pose = self._room.best_view()
            return self._return(observation, pose, quality * (1 if self._reading.room_can_answer else 0.3))
        confidence = float(np.interp(lead.score, (0, _EVEN_ODDS, 1), (0, 0.5, 1)))
        if not self.settings.scout.approach:
            return self._return(observation, self._subject.evidence.clearest_pose(lead.centre), confidence)
        neighbours = self._subject.neighbours(lead, observation.pose.position[1])
        view = vantages.best_view_of(compose(self._reading, lead, self._subject.roommates(lead), neighbours))
        if vantages.is_present_view(view):
            return self._return(observation, observation.pose, confidence)
        self._approached.append(lead.centre)
        if observation.steps_left == 1 or self._close_ups(lead) >= _CLOSE_UPS:
            self._confidence = confidence
        reason = f"Going for a better look at the {self._reading.target or 'lead'}."
        return _go(observation, view, Trace("approach", reason))

    def _return(self, observation: Observation, pose: Pose, confidence: float) -> Move | Answer:
        self._confidence = confidence
        if pose == observation.pose:
            return self.answer(observation)
        return Move(pose.position, pose.yaw, Trace("return", "Going back to the best view."))


def _go(observation: Observation, vantage: Vantage, trace: Trace) -> Move:
    x, z = vantage.point
    return Move((x, observation.pose.position[1], z), vantage.yaw, trace)
