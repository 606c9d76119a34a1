"""The answer, from what the searches found."""

import math

import numpy as np
from scipy.spatial import KDTree

from express_eqa.agents.answering import ANSWER_VIEW, answer_guided, answer_plainly
from express_eqa.agents.scout import prompts
from express_eqa.agents.scout.approach import best_remembered
from express_eqa.agents.scout.confidence import confidence_in
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.search import Finding, Search
from express_eqa.agents.scout.seats import count_chairs
from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.agents.scout.totals import count_things
from express_eqa.agents.scout.views import View
from express_eqa.base.contract import Answer, Task, Trace
from express_eqa.models.protocols import Models
from express_eqa.perception.household import usual_name
from express_eqa.perception.plan import Plan
from express_eqa.perception.sighting import Sighting

_OWN_REACH, _LANDMARK_REACH = 0.3, 1.0
"""How far from its lead a target may show, where the lead is the target and where it is its landmark."""
_SHOWS_IT = 0.25


def conclude(
    task: Task,
    plan: Plan,
    searches: list[Search],
    memory: Memory,
    models: Models,
    settings: ScoutSettings,
    plain: bool,
) -> Answer:
    if plan.whole_home:
        counted = count_things(searches, memory, settings.counted)
        views = list(
            dict.fromkeys(view for lead in counted for _, view in memory.best_views(lead.points)[:1])
        )
        # The count is right only if each lead is, and nothing was missed.
        confidence, total = 0.6 * math.prod(lead.score for lead in counted), len(counted)
        findings = []
    else:
        findings = [search.finding or _at_the_last_step(search, memory) for search in searches]
        views, total = [finding.view for finding in findings], None
        confidences = [finding.confidence for finding in findings]
        confidence = max(confidences) if plan.action == "locate" else min(confidences)
        if plan.action == "locate":
            views = [views[int(np.argmax(confidences))]]
    views = views or [memory.view]
    if plain:
        others = [view for f in findings if f.lead for _, view in memory.best_views(f.lead.points)[:3]]
        shown = list(dict.fromkeys([*views, *others]))[: settings.views][::-1]
        preface = prompts.VIEWS if len(shown) > 1 else ""
        text = answer_plainly(task, models.chat("answer"), [view.observation.rgb for view in shown], preface)
    else:
        sightings = [
            _sighting(search, finding, memory) for search, finding in zip(searches, findings, strict=False)
        ]
        if findings and (chairs := _chairs(plan, searches[0], findings[0], memory)):
            total = chairs
        text = answer_guided(task, plan, sightings, models, total)
    titles = [ANSWER_VIEW, *(f"{ANSWER_VIEW} {number}" for number in range(2, len(views) + 1))]
    pictures = (
        {} if views == [memory.view] else {t: v.observation.rgb for t, v in zip(titles, views, strict=True)}
    )
    reason = f"Answering from the best view of {' and of '.join(search.description for search in searches)}."
    return Answer(text, Trace("answer", reason, pictures=pictures), confidence)


def _chairs(plan: Plan, search: Search, finding: Finding, memory: Memory) -> int | None:
    """The count by geometry, where the question is of chairs at a table."""
    table = search.clues.anchor.usual_names[:1] if search.clues.anchor and search.clues.by_landmark else []
    if plan.action != "count" or plan.combine or finding.lead is None or search.target.colour:
        return None
    if usual_name(search.target.name or "") != "chair" or table not in (["dining table"], ["table"]):
        return None
    others = [view for quality, view in memory.best_views(finding.lead.points)[:3] if quality > _SHOWS_IT]
    return count_chairs(finding.lead.points, list(dict.fromkeys([finding.view, *others])))


def _at_the_last_step(search: Search, memory: Memory) -> Finding:
    """The present view is the one that is scored, so it is preferred wherever it shows the lead."""
    lead = search.lead
    if lead and search.approaches_to(lead) and memory.view.quality_for(lead.points) > _SHOWS_IT:
        return Finding(memory.view, memory.storey, lead, confidence_in(lead.score))
    return best_remembered(search, memory)


def _sighting(search: Search, finding: Finding, memory: Memory) -> Sighting:
    view: View = finding.view
    lead, expected = finding.lead, [search.target.room] if search.target.room else []
    if lead is None:
        return Sighting(
            search.target, view.embedded, memory.recogniser, points=view.patch_points, certainty=0.0
        )
    gaps = KDTree(lead.points).query(view.patch_points)[0]
    reach = _LANDMARK_REACH if search.clues.by_landmark else _OWN_REACH
    return Sighting(
        search.target, view.embedded, memory.recogniser,
        expected=np.clip(3 * (reach - gaps), -3, 0),
        points=view.patch_points,
        room=finding.storey.room_at(lead.front, expected),
        certainty=None if search.clues.by_landmark else lead.score,
    )  # fmt: skip
