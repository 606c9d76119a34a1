"""The end of a search: going to where its lead is seen whole, or settling on a remembered view."""

from express_eqa.agents.scout.composition import compose
from express_eqa.agents.scout.confidence import confidence_in
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.search import PRESENT, Finding, Search
from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.agents.scout.vantage import Vantages
from express_eqa.base.contract import Move, Trace
from express_eqa.perception.plan import Plan

_MOST_APPROACHES = 3
_GOOD_VIEW = 0.65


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
        if from_memory and plan.action != "count" and best.view.quality_for(lead.points) > _GOOD_VIEW:
            search.finding = best
            return None
        composition = compose(plan.action, search.target, search.clues, search.leads, memory)
        vantage = vantages.best_view_of(
            composition, settings.viewing_distance, search.approaches_to(lead) > 0
        )
        if vantages.is_present_view(vantage) or search.approaches_to(lead) >= _MOST_APPROACHES:
            search.finding = Finding(memory.view, memory.storey, lead, confidence_in(lead.score))
            return None
        search.approached.append(lead.centre)
        return vantages.move_to(vantage, Trace("approach", f"Going for a better look at {search.title}."))
    search.finding = best
    pose = best.view.observation.pose
    if from_memory or best.view is memory.view:
        return None
    return Move(pose.position, pose.yaw, Trace("return", "Going back to the best view."))


def best_remembered(search: Search, memory: Memory) -> Finding:
    """The best view so far of the best lead on any storey, or else of the room."""
    found = [(leads[0], storey) for storey, leads in search.leads_by_storey.items() if leads]
    lead, storey = max(found, key=lambda pair: pair[0].score, default=(None, memory.storey))
    rated = memory.best_views(lead.points) if lead else []
    if lead and not (search.room_can_answer and lead.score < PRESENT):
        view = rated[0][1] if rated else memory.view
        return Finding(view, storey, lead, confidence_in(lead.score))
    quality, view = search.best_room_view()
    return Finding(view, memory.storey, None, quality * (1 if search.room_can_answer else 0.3))
