"""When to leave a storey for another."""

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
_PATIENCE = 0.4
"""The share of its steps that it gives a storey which shows no sign of the target."""
_TOO_LATE = 0.85


def choose_stairs(
    pending: list[Search], ready: list[Search], stairs: Stairs, memory: Memory, gains: float, spent: float
) -> Move | None:
    """`gains` is what the best view on this storey promises, in multiples of the least gain."""
    named = [_NAMED[search.target.storey] for search in pending if search.target.storey]
    if spent > _TOO_LATE or (ready and not named) or not (ways := stairs.ways()):
        return None
    for direction, aim in ways.items():
        if len(named) == len(pending) and set(named) == {direction} and len(memory.storeys) == 1:
            return stairs.take(direction, aim)
        if ready or -direction in named:
            continue
        usual, seen = _USUALLY[direction], memory.storey.rooms_seen()
        elsewhere = all(
            next(iter(search.rooms), None) in usual and not search.room.is_found for search in pending
        )
        no_sign = all(
            search.score < PRESENT and not (search.target.room and search.room.is_found) for search in pending
        )
        if (gains < _LITTLE_LEFT and (no_sign or gains < 1)) or (
            no_sign and (spent > _PATIENCE or (elsewhere and not usual & seen))
        ):
            return stairs.take(direction, aim)
    return None
