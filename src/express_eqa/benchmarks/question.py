"""One question, whichever file format it came from."""

from typing import Literal

from express_eqa.base.contract import Task
from express_eqa.base.geometry import Box, Pose
from express_eqa.base.schema import Record

QUESTION_TYPES = ("state", "existence", "attribute", "object", "location", "counting", "knowledge")

Scale = Literal["express-bench", "openeqa"]
"""Both run from 1 to 5. A wrong thing is 2 on EXPRESS-Bench's, and 1 on OpenEQA's."""
ActionName = Literal["move_forward", "turn_left", "turn_right"]


class RecordedAction(Record):
    action: ActionName
    pose: Pose
    """After the action."""


class Rules(Record):
    """How a benchmark's answers are scored. `Benchmark` says what each means."""

    scale: Scale = "express-bench"
    metrics: tuple[str, ...] = ("C", "C_star", "E_path", "right_not_grounded")
    multiple_choice: bool = False
    grounded: bool = True
    explorable: bool = True


class Question(Record):
    id: str
    """Unique in its file. Any text: never use it as a path."""
    benchmark: str = "express-bench"
    """The name of the one that it was read under, which decides how it is scored."""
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
    """What must be seen to answer: in the last frame or, without a goal, each box at any step."""
    provenance: str | None = None
    """How it was made, such as "annotations" or "model-labelled: hf:REPO"."""
    rules: Rules | None = None
    """Those of a user's benchmark. Read them with `rules_of`."""
    presented: Task | None = None
    """Where its benchmark does not put it to the agent as it stands. Read it with `task_of`."""
