"""A capable model's say: the plan, which leads are right, which way to go, and when enough has been seen.

Each reply is advice. A wrong one costs some steps, and an unusable one changes nothing.
"""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from pydantic import BaseModel, Field

from express_eqa.agents.scout import prompts
from express_eqa.agents.scout.leads import Lead
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.search import Finding, Search
from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.agents.scout.vantage import Vantage
from express_eqa.agents.scout.views import View
from express_eqa.base.contract import Task
from express_eqa.base.geometry import Floats, Rgb
from express_eqa.models.messages import Message
from express_eqa.models.protocols import ModelFailure, Models, ServerFailure
from express_eqa.perception.plan import Plan
from express_eqa.perception.planner import normalised, plan_question
from express_eqa.perception.vlm import draw_markers

Reply = TypeVar("Reply", bound=BaseModel)

_CALLS = 12
_WORTH_ASKING = 0.08
_PLAIN_VIEW, _CLEARER = 0.35, 0.15
_SHORT_WALK = 1.5
_AHEAD = 1.5


class Verdict(BaseModel):
    is_right: bool = Field(description="whether the marked thing is the one sought")


class Way(BaseModel):
    enough: bool = Field(description="whether the present view already shows what is sought")
    picture: int = Field(description="the number of the picture whose marked spot to explore next")


class Adviser:
    def __init__(
        self, task: Task, models: Models, memory: Memory, settings: ScoutSettings, capable: bool
    ) -> None:
        self._task, self._models, self._memory, self._settings = task, models, memory, settings
        self._roles = self.roles(settings, capable)
        self._calls = 0 if "perception" not in self._roles else settings.calls or _CALLS
        self._asked: list[tuple[Search, Lead, float]] = []

    @staticmethod
    def roles(settings: ScoutSettings, capable: bool) -> tuple[str, ...]:
        plans = capable if settings.planner == "auto" else settings.planner == "model"
        looks = capable if settings.calls is None else settings.calls > 0
        return ("ranking",) * plans + ("perception",) * looks

    @property
    def options_wanted(self) -> int:
        """Half the calls are kept for leads."""
        return self._settings.views if self._calls > (self._settings.calls or _CALLS) // 2 else 1

    def plan(self) -> Plan:
        question = self._task.question
        if "ranking" in self._roles and (plan := self._parse("ranking", [prompts.plan(self._task)], Plan)):
            return normalised(plan)
        return plan_question(question, self._models)

    def review(self, search: Search) -> None:
        """Have the best lead judged when it is first plainly seen, and again when it is seen better."""
        lead = search.lead
        if not self._calls or lead is None or lead.score < _WORTH_ASKING:
            return
        quality, view = next(iter(self._memory.best_views(lead.points)), (0.0, self._memory.view))
        before = [q for s, other, q in self._asked if s is search and other.is_near(lead.centre, 0.7)]
        if quality < max([_PLAIN_VIEW, *(q + _CLEARER for q in before)]) or len(before) > 1:
            return
        self._asked.append((search, lead, quality))
        if (is_right := self._is_right(search, _marked(view, lead.points))) is not None:
            search.note_opinion(lead, is_right)

    def choose_way(self, options: Sequence[Vantage], searches: Sequence[Search]) -> Vantage | None:
        """The first of the `options` is geometry's choice. None when the present view settles a search."""
        pictured = (
            [(way, picture) for way in options if (picture := self._picture_of(way)) is not None]
            if len(options) > 1
            else []
        )
        if options[0].walk < _SHORT_WALK or len(pictured) < 2:
            return options[0]
        view, titles = self._memory.view, " and ".join(search.description for search in searches)
        content: list[str | Rgb] = [
            prompts.WAY.format(question=self._task.question, sought=titles),
            view.observation.rgb,
        ]
        for number, (way, picture) in enumerate(pictured[: self._settings.views - 1], 1):
            content += [prompts.OPTION.format(number=number, metres=way.walk), picture]
        self._calls -= 1
        reply = self._parse("perception", content, Way)
        # Ending the search is the one mistake that cannot be undone, so it takes a second opinion.
        if (
            reply
            and reply.enough
            and len(searches) == 1
            and self._is_right(searches[0], view.observation.rgb, marked=False)
        ):
            searches[0].finding = Finding(view, self._memory.storey, None, 0.8)
            return None
        return (
            pictured[reply.picture - 1][0]
            if reply and 1 <= reply.picture <= len(content) // 2 - 1
            else options[0]
        )

    def _is_right(self, search: Search, picture: Rgb, *, marked: bool = True) -> bool | None:
        if not self._calls:
            return None
        self._calls -= 1
        prompt = (prompts.LEAD if marked else prompts.VIEW).format(
            question=self._task.question, sought=search.description
        )
        verdict = self._parse("perception", [picture, prompt], Verdict)
        return None if verdict is None else verdict.is_right

    def _picture_of(self, way: Vantage) -> Rgb | None:
        """A remembered view with a mark on the floor that the way would look over, or else on its place."""
        storey = self._memory.storey
        for ahead in (_AHEAD, 0):
            x, z = way.point[0] - ahead * math.sin(way.yaw), way.point[1] - ahead * math.cos(way.yaw)
            spot = np.array([[x, storey.floor + 0.8, z]])
            if rated := self._memory.best_views(spot):
                return _marked(rated[0][1], spot)
        return None

    def _parse(self, role: str, content: list[str | Rgb], reply: type[Reply]) -> Reply | None:
        try:
            return self._models.chat(role).parse([Message("user", content)], reply, max_tokens=600)
        except ServerFailure:
            raise
        except ModelFailure:
            return None


def _marked(view: View, points: Floats) -> Rgb:
    """The view, with a disc lettered A just above those points."""
    rgb = view.observation.rgb
    at = view.shows(points)[0] * rgb.shape[1::-1]
    radius = max(len(rgb) // 40, 4)
    return (
        draw_markers(rgb, [(float(np.median(at[:, 0])), max(at[:, 1].min() - radius, radius))], radius)
        if len(at)
        else rgb
    )
