"""The end of a search: going to where its lead is seen whole, or settling on a remembered view."""

import numpy as np

from express_eqa.agents.scout.composition import close_on, compose
from express_eqa.agents.scout.confidence import finding_of
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.search import PRESENT, Finding, Search
from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.agents.scout.sightings import sighting_of
from express_eqa.agents.scout.vantage import Vantages
from express_eqa.base.contract import Move, Trace
from express_eqa.base.geometry import Floats
from express_eqa.perception.plan import Plan

_MOST_APPROACHES = 3
_SMALL = 0.8
_GOOD_VIEW, _GOOD_VIEWS = 0.65, {"state": 0.8, "count": 1.0}
"""The quality at which a remembered view will do: for most actions, and for those that need more."""


def close_in(
    search: Search, plan: Plan, memory: Memory, vantages: Vantages, settings: ScoutSettings, from_memory: bool
) -> Move | None:
    """The move to the view to answer from. With none, the search has its finding.

    With `from_memory`, a good view that is remembered will do, and need not be the present one.
    """
    if search.elsewhere:
        # No other storey was found, so this is the one.
        search.elsewhere = False
        search.update()
    best, lead = best_remembered(search, memory), search.lead
    if lead and best.lead is lead and settings.approach:
        if from_memory and best.view.quality_for(lead.points) > _GOOD_VIEWS.get(plan.action, _GOOD_VIEW):
            search.finding = best
            return None
        composition = compose(plan.action, search.target, search.clues, search.leads, memory)
        focused = search.focus and lead.is_near(search.focus[0], 1.0)
        if search.focus and focused:
            composition = close_on(search.focus[1], lead)
        vantage = vantages.best_view_of(
            composition, settings.viewing_distance, search.approaches_to(lead) > 0
        )
        if vantages.is_present_view(vantage) or search.approaches_to(lead) >= _MOST_APPROACHES:
            finding = finding_of(search, lead, memory.view, memory.storey)
            if not focused:
                search.focus = None
            if not focused and (points := _unknown_thing(search, finding, memory)) is not None:
                search.focus = lead.centre, points
                vantage = vantages.best_view_of(close_on(points, lead), settings.viewing_distance, False)
            if focused or not search.focus or vantages.is_present_view(vantage):
                search.finding = finding
                return None
        search.approached.append(lead.centre)
        return vantages.move_to(vantage, Trace("approach", f"Going for a better look at {search.title}."))
    search.finding = best
    pose = best.view.observation.pose
    if from_memory or best.view is memory.view:
        return None
    return Move(pose.position, pose.yaw, Trace("return", "Going back to the best view."))


def _unknown_thing(search: Search, finding: Finding, memory: Memory) -> Floats | None:
    """The points of what is to be identified, if it is small. Only its landmark was searched for."""
    if search.plan.action != "identify" or search.clues.relation not in ("on", "near"):
        return None
    sighting = sighting_of(search, finding, memory)
    points, peak = finding.view.patch_points, np.unravel_index(sighting.odds.argmax(), sighting.odds.shape)
    own = points[sighting.patches & (np.linalg.norm(points - points[peak], axis=2) < _SMALL)]
    return own if np.ptp(own, axis=0).max() < _SMALL else None


def best_remembered(search: Search, memory: Memory) -> Finding:
    """The best view so far of the best lead on any storey, or else of the room."""
    found = [(leads[0], storey) for storey, leads in search.leads_by_storey.items() if leads]
    lead, storey = max(found, key=lambda pair: pair[0].score, default=(None, memory.storey))
    rated = memory.best_views(lead.points) if lead else []
    if lead and not (search.room_can_answer and lead.score < PRESENT):
        view = rated[0][1] if rated else memory.view
        return finding_of(search, lead, view, storey)
    quality, view = search.best_room_view()
    return Finding(view, memory.storey, None, quality * (1 if search.room_can_answer else 0.3))
