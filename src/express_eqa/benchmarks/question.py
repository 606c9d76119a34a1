"""One question, whichever file format it came from."""

from typing import Literal

from express_eqa.base.geometry import Box, Pose
from express_eqa.base.schema import Record

QUESTION_TYPES = ("state", "existence", "attribute", "object", "location", "counting", "knowledge")

Benchmark = Literal["express-bench", "hm-eqa", "a-eqa"]
ActionName = Literal["move_forward", "turn_left", "turn_right"]


class RecordedAction(Record):
    action: ActionName
    pose: Pose
    """After the action."""


class Question(Record):
    id: str
    """Unique in its file. Any text: never use it as a path."""
    benchmark: Benchmark = "express-bench"
    """The set whose format it came in, which decides how it is scored."""
    scene_id: str
    """Relative to the scenes' root: `hm3d/val/00800-TEEsavR23oF`, or only the last part."""
    trajectory_id: str
    """Questions that share one are not independent."""
    episode_path: str | None = None
    type: str
    question: str
    answer: str
    """For multiple choice, the right choice's text."""
    extra_answers: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    start: Pose
    goal: Pose | None = None
    geodesic_distance: float | None = None
    """The reference path's length in metres."""
    actions: tuple[RecordedAction, ...] = ()
    evidence: tuple[Box, ...] = ()
    """What must be seen to answer."""
    provenance: str | None = None
    """How it was made, such as "annotations" or "model-labelled: hf:REPO"."""
