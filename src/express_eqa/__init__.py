"""Embodied question answering: EXPRESS-Bench, Fine-EQA and the EAC score.

The names exported here are the Python interface. The packages below are internal.
"""

import importlib
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from express_eqa.base.contract import Agent, Answer, Move, Observation, Task, Trace
    from express_eqa.base.errors import EqaError
    from express_eqa.base.geometry import Camera, Pose
    from express_eqa.runs.config import load_settings
    from express_eqa.workflows.ask import ask
    from express_eqa.workflows.run import run
    from express_eqa.workflows.score import score
    from express_eqa.world.navmesh.mesh import NavMesh
    from express_eqa.world.simulator import Simulator

# OpenBLAS reads this as numpy loads. Its threads would spin after each small product, and starve the models.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")

__version__ = "0.3.0"
__all__ = [
    "Agent", "Answer", "Camera", "EqaError", "Move", "NavMesh", "Observation", "Pose", "Simulator",
    "Task", "Trace", "ask", "load_settings", "run", "score",
]  # fmt: skip

# Imported on first use, so that `eqa --help` stays instant.
_MODULES = {
    "base.contract": ("Agent", "Answer", "Move", "Observation", "Task", "Trace"),
    "base.errors": ("EqaError",),
    "base.geometry": ("Camera", "Pose"),
    "runs.config": ("load_settings",),
    "workflows.ask": ("ask",),
    "workflows.run": ("run",),
    "workflows.score": ("score",),
    "world.navmesh.mesh": ("NavMesh",),
    "world.simulator": ("Simulator",),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
