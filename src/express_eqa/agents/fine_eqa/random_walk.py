"""Exploration with no plan."""

import math

import numpy as np

from express_eqa.agents.fine_eqa.memory import Memory
from express_eqa.base.contract import Move, Trace


def random_move(memory: Memory, reach: float, rng: np.random.Generator) -> Move:
    """To any free cell within `reach` metres, facing any way."""
    plan = memory.plan
    row, column = rng.choice(
        np.argwhere(plan.island & plan.grid.disc(plan.here, max(reach, plan.grid.cell_size)))
    )
    position = plan.lift(plan.grid.point((row, column)))
    return Move(position, rng.uniform(-math.pi, math.pi), Trace("random", "A random free spot and heading."))
