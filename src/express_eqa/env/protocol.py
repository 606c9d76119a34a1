"""The rules that a score is earned under: camera, step budget and motion."""

import math

from pydantic import Field

from express_eqa.base.geometry import Camera, Vec3
from express_eqa.base.schema import Settings

STANDARD_PROTOCOL = "express-eqa-1"


class Protocol(Settings):
    """The defaults are the standard protocol. Scores under different ones cannot be compared."""

    camera: Camera = Camera()
    budget_ratio: float = Field(3.0, gt=0, le=1000)
    """Steps per metre of the square root of the plan area of the navmesh's bounding box."""
    max_steps: int | None = Field(None, ge=1)
    """A cap on that budget."""
    reach: float = Field(1.0, gt=0, le=10)
    """How far a move may lead, in metres and in plan, from everything seen or walked so far."""

    @property
    def name(self) -> str:
        return STANDARD_PROTOCOL if self == Protocol() else "custom"

    def budget(self, bounds: tuple[Vec3, Vec3]) -> int:
        """The observations that an episode gets on a navmesh with these bounds: at least one."""
        low, high = bounds
        steps = max(1, math.floor(self.budget_ratio * math.sqrt((high[0] - low[0]) * (high[2] - low[2]))))
        return steps if self.max_steps is None else min(steps, self.max_steps)
