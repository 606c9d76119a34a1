"""The answer, from what the searches found."""

import math
from dataclasses import replace

import numpy as np

from express_eqa.agents.answering import ANSWER_VIEW, answer_guided, answer_plainly
from express_eqa.agents.scout import prompts
from express_eqa.agents.scout.approach import best_remembered
from express_eqa.agents.scout.confidence import finding_of
from express_eqa.agents.scout.leads import Lead
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.search import PRESENT, Finding, Search
from express_eqa.agents.scout.seats import count_chairs
from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.agents.scout.sightings import sighting_of
from express_eqa.agents.scout.totals import count_things
from express_eqa.base.contract import Answer, Task, Trace
from express_eqa.models.protocols import Models
from express_eqa.perception.household import usual_name
from express_eqa.perception.plan import Plan
from express_eqa.perception.sighting import Sighting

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
            dict.fromkeys(view for each in counted for _, view in memory.best_views(each.lead.points)[:1])
        )
        # The count is right only if each lead is, and nothing was missed.
        confidence, total = 0.6 * math.prod(each.probability() for each in counted), len(counted)
        findings = []
    else:
        findings = [search.finding or _at_the_last_step(search, memory) for search in searches]
        views, total = [finding.view for finding in findings], None
        confidences = [finding.confidence for finding in findings]
        confidence = max(confidences) if plan.action == "locate" else math.prod(confidences)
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
            _counted(sighting_of(search, finding, memory), search, memory, settings.counted)
            for search, finding in zip(searches, findings, strict=False)
        ]
        if plan.whole_home and plan.state and plan.action in ("count", "state"):
            # Each is inspected for its state.
            sightings = [sighting_of(each.search, _alone(each.lead, memory), memory) for each in counted]
            total = None
        if findings and (chairs := _chairs(plan, searches[0], findings[0], memory)):
            total = chairs
        text = answer_guided(task, plan, sightings, models, total)
    titles = [ANSWER_VIEW, *(f"{ANSWER_VIEW} {number}" for number in range(2, len(views) + 1))]
    pictures = (
        {} if views == [memory.view] else {t: v.observation.rgb for t, v in zip(titles, views, strict=True)}
    )
    reason = f"Answering from the best view of {' and of '.join(search.description for search in searches)}."
    cues = findings[0].cues if len(findings) == 1 else {}
    numbers = {f"Cue: {name}": value for name, value in cues.items()}
    return Answer(text, Trace("answer", reason, pictures=pictures, numbers=numbers), confidence)


def _counted(sighting: Sighting, search: Search, memory: Memory, least: float) -> Sighting:
    counts = search.plan.action == "count" and not search.clues.by_landmark and search.score > PRESENT
    return replace(sighting, counted=len(count_things([search], memory, least))) if counts else sighting


def _alone(lead: Lead, memory: Memory) -> Finding:
    view = next((view for _, view in memory.best_views(lead.points)), memory.view)
    return Finding(view, memory.storey, lead, lead.score)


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
        return finding_of(search, lead, memory.view, memory.storey)
    return best_remembered(search, memory)
