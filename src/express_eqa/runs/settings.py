"""Everything that can be set about a run."""

from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from express_eqa.agents.registry import AgentSpec, resolve_agent
from express_eqa.agents.settings import AgentSettings
from express_eqa.base.schema import Settings
from express_eqa.env.rules import EpisodeRules
from express_eqa.models.settings import ModelSettings
from express_eqa.world.settings import SceneSettings


class RunSettings(Settings):
    seed: int = Field(0, ge=0)
    """With the question's id, it gives each episode its own random generator."""
    protocol: EpisodeRules = EpisodeRules()
    scene: SceneSettings = SceneSettings()
    agent: AgentSettings = AgentSettings()
    """What an agent with no `Settings` of its own is given."""
    agent_settings: dict[str, Any] = Field(default_factory=dict)
    """`agent.KEY`, as it was written. The agent's `Settings` checks it."""
    benchmark: Any = None
    """Unset means the one whose format the question file has."""
    benchmark_settings: dict[str, Any] = Field(default_factory=dict)
    """`benchmark.KEY`."""
    models: ModelSettings = ModelSettings()
    keep_frames: Literal["all", "last"] = "all"
    """`last` stores the frame and maps of each episode's last step alone."""
    episode_timeout: float | None = Field(None, gt=0, le=1e7)
    """Seconds after which an episode fails. Loading its scene and its models does not count."""
    step_timeout: float | None = Field(1800, gt=0, le=1e7)
    """The same for one step, so that an agent which hangs cannot hold up a run for good."""
    failure_streak: int | None = Field(5, ge=1)
    """The run stops when this many episodes in a row fail alike."""
    judge: Any = None
    """What `eqa score --judge` takes. Unset means its default."""
    judge_settings: dict[str, Any] = Field(default_factory=dict)
    """`judge.KEY`."""
    metrics: tuple[Any, ...] = ()
    """Metrics to give besides the benchmark's own."""
    metric_settings: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """`metric.NAME.KEY`, by the metric's name."""
    grounding: Literal["model", "evidence"] | None = None
    """What `eqa score --grounding` takes. Unset means its default."""

    _answering_is_inferred: bool = PrivateAttr(False)

    @property
    def answering_is_inferred(self) -> bool:
        return self._answering_is_inferred

    def resolve_agent(self, agent: object) -> AgentSpec:
        """`agent` with these settings. Either may be at fault, and is then refused."""
        return resolve_agent(agent, self.agent_settings, self.agent)

    @model_validator(mode="after")
    def _let_capable_models_answer_plainly(self) -> Self:
        """Guidance is a crutch for the small default model, and it needs the local embedding model."""
        usual = self.models.endpoint("answer").model == ModelSettings().endpoint("answer").model
        if "answering" not in self.agent.model_fields_set and not usual:
            object.__setattr__(self, "agent", self.agent.model_copy(update={"answering": "plain"}))
            self._answering_is_inferred = True
        return self
