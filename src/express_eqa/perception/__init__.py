"""What a question asks for, and what a frame shows: by embedding, or by a vision model.

recogniser = Recogniser(models.embedding())
view = recogniser.look(observation.rgb)
recogniser.room_of(view)         # "kitchen"
recogniser.locate(view, "kettle")  # (14, 14) log odds, by patch
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from express_eqa.perception.plan import Landmark, Plan, Target
    from express_eqa.perception.planner import plan_question
    from express_eqa.perception.recogniser import Recogniser
    from express_eqa.perception.vlm import VlmPerception, draw_markers

__all__ = ["Landmark", "Plan", "Recogniser", "Target", "VlmPerception", "draw_markers", "plan_question"]

# Imported on first use, since settings are read from this package before anything heavy is wanted.
_MODULES = {
    "Landmark": "plan", "Plan": "plan", "Target": "plan", "plan_question": "planner",
    "Recogniser": "recogniser", "VlmPerception": "vlm", "draw_markers": "vlm",
}  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
