"""The settings of agents that answer from a view, and of those that also judge each view."""

from typing import Literal

from pydantic import Field

from express_eqa.base.schema import Settings
from express_eqa.perception.settings import StopSettings


class AnswerSettings(Settings):
    answering: Literal["guided", "plain"] = "guided"
    """`plain` is the paper's: the question as asked. `guided` rephrases it and crops, for a small model.
    Unless it is set, a run whose answering model is not the default one uses `plain`."""


class ObserverSettings(AnswerSettings):
    perception: Literal["embedding", "vlm"] = "embedding"
    """`vlm` is the paper's: a vision-language model's probabilities. `embedding` is fast enough for a CPU."""
    stop: StopSettings = StopSettings()


class RecordingSettings(AnswerSettings):
    recorded_frames: int = Field(4, ge=1)
    """Frames of the recorded trajectory that `socratic` and `multi-frame` are given."""
