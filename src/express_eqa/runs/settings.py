"""Everything that can be set about a run."""

from typing import Literal, Self

from pydantic import Field, model_validator

from express_eqa.agents.settings import AgentSettings
from express_eqa.base.schema import Settings
from express_eqa.env.protocol import Protocol
from express_eqa.models.settings import ModelSettings


class RunSettings(Settings):
    seed: int = Field(0, ge=0)
    """With the question's id, it gives each episode its own random generator."""
    protocol: Protocol = Protocol()
    agent: AgentSettings = AgentSettings()
    models: ModelSettings = ModelSettings()
    keep_frames: Literal["all", "last"] = "all"
    """`last` stores the frame and maps of each episode's last step alone."""
    judge: str | None = None
    """What `eqa score --judge` takes. Unset means its default."""
    grounding: Literal["model", "evidence"] | None = None
    """What `eqa score --grounding` takes. Unset means its default."""

    @model_validator(mode="after")
    def _let_capable_models_answer_plainly(self) -> Self:
        """Guidance is a crutch for the small default model, and it needs the local embedding model."""
        usual = self.models.endpoint("answer").model == ModelSettings().endpoint("answer").model
        if "answering" not in self.agent.model_fields_set and not usual:
            object.__setattr__(self, "agent", self.agent.model_copy(update={"answering": "plain"}))
        return self
