"""Which storey the scout is on, and when to leave it for another."""

from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.search import PRESENT, Search
from express_eqa.agents.scout.stairs import DOWN, UP, Stairs
from express_eqa.base.contract import Move

_USUALLY = {
    UP: {"bedroom"},
    DOWN: {"kitchen", "living room", "lounge", "dining room", "garage", "entryway"},
}
"""The rooms that a home with two storeys has on the upper one, and on the lower."""
_NAMED = {"upstairs": UP, "downstairs": DOWN}
_LITTLE_LEFT = 10
"""With fewer times the least gain left on a storey, another promises more."""
_PATIENCE, _TOO_LATE = 0.4, 0.85
"""The shares of its steps after which it leaves a storey with no sign of the target, and takes no stairs."""
_TRUSTING = 0.6
"""After that share, the storey that a question names is taken to be this one."""


def may_be_elsewhere(search: Search, stairs: Stairs, memory: Memory, spent: float) -> bool:
    """Whether the question names a storey that this one has not been shown to be."""
    if not search.target.storey or spent > _TRUSTING:
        return False
    wanted = _NAMED[search.target.storey]
    if len(memory.storeys) > 1:
        return any((other.floor - memory.storey.floor) * wanted > 0 for other in memory.storeys)
    if ways := stairs.ways():
        return wanted in ways
    seen = memory.storey.rooms_seen()
    return not (seen & _USUALLY[wanted]) or bool(wanted == UP and seen & _USUALLY[DOWN])


def choose_stairs(
    pending: list[Search], stairs: Stairs, memory: Memory, gains: float, spent: float
) -> Move | None:
    """`gains` is what the best view on this storey promises, in multiples of the least gain."""
    if spent > _TOO_LATE:
        return None
    unsearched = [s for s in memory.storeys if any(s not in search.leads_by_storey for search in pending)]
    named = {_NAMED[search.target.storey] if search.target.storey else 0 for search in pending}
    no_sign = all(s.score < PRESENT and not (s.target.room and s.room.is_found) for s in pending)
    for direction, aim in stairs.ways(unsearched).items():
        usual = _USUALLY[direction]
        usually_there = all(next(iter(s.rooms), None) in usual and not s.room.is_found for s in pending)
        in_vain = (
            spent > _PATIENCE
            or gains < _LITTLE_LEFT
            or (usually_there and not usual & memory.storey.rooms_seen())
        )
        doubtful = gains < 1 and any(search.score < 2 * PRESENT or search.counts_all for search in pending)
        if named == {direction} or (-direction not in named and ((no_sign and in_vain) or doubtful)):
            return stairs.take(direction, aim)
        if spent > _PATIENCE + 0.1 and any(search.counts_all for search in pending):
            return stairs.take(direction, aim)
    return None
