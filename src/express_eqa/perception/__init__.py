"""What a question asks for, and what a frame shows: by embedding, or by a vision model.

recogniser = Recogniser(models.embedding())
view = recogniser.look(observation.rgb)
recogniser.room_of(view)         # "kitchen"
recogniser.locate(view, "kettle")  # (14, 14) log odds, by patch
"""

from typing import TYPE_CHECKING

from express_eqa.base.exports import lazy_getattr

if TYPE_CHECKING:
    from express_eqa.perception.plan import Landmark, Plan, Target
    from express_eqa.perception.planner import plan_question
    from express_eqa.perception.recogniser import Recogniser
    from express_eqa.perception.vlm import VlmPerception, draw_markers

__all__ = ["Landmark", "Plan", "Recogniser", "Target", "VlmPerception", "draw_markers", "plan_question"]

# Imported on first use, since settings are read from this package before anything heavy is wanted.
__getattr__ = lazy_getattr(
    __name__,
    {
        "plan": ("Landmark", "Plan", "Target"),
        "planner": ("plan_question",),
        "recogniser": ("Recogniser",),
        "vlm": ("VlmPerception", "draw_markers"),
    },
)
