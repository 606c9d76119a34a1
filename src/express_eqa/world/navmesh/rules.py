"""The agent and the resolution with which a navmesh is built. Lengths are in metres."""

import math
from dataclasses import dataclass

CELL_SIZE = 0.05
MIN_ISLAND_SIDE = 20
"""In cells. An island with less area than this square is dropped."""
MAX_EDGE_ERROR = 1.3
"""In cells: how far a simplified outline may stray."""

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Rules:
    """The defaults are Habitat's."""

    cell_height: float = 0.2
    agent_height: float = 1.5
    agent_radius: float = 0.1
    climb: float = 0.2
    slope_degrees: float = 45.0
    two_sided: bool = False
    """Whether the back of a face can be stood on."""

    def levels(self, metres: float) -> int:
        """The whole cells of height in that many metres."""
        return math.floor(metres / self.cell_height + _ROUNDING)

    @property
    def headroom_levels(self) -> int:
        return math.ceil(self.agent_height / self.cell_height - _ROUNDING)

    @property
    def climb_levels(self) -> int:
        return self.levels(self.climb)

    @property
    def radius_cells(self) -> int:
        return max(math.ceil(self.agent_radius / CELL_SIZE - _ROUNDING), 1)


HABITAT = Rules()
