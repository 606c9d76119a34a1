"""What a run folder stores about the run as a whole."""

from typing import Literal

from pydantic import Field, JsonValue

from express_eqa.base.components import ComponentRecord
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question
from express_eqa.env.rules import EpisodeRules
from express_eqa.world.settings import SceneSettings


class Shard(Record):
    index: int
    """From 0."""
    count: int
    ids: tuple[str, ...]
    """The questions that fall to this shard."""


class Change(Record):
    """Something that was allowed to differ between a run's earlier episodes and its later ones."""

    key: str
    before: JsonValue
    after: JsonValue
    episodes: int
    """How many were finished by then."""
    date: str


class Manifest(Record):
    """`run.json`: the rules and the means behind every episode in the folder."""

    format_version: Literal[1] = 1
    agent: str
    components: dict[str, ComponentRecord] = Field(default_factory=dict)
    """The agent's and the benchmark's version and code, by kind. Their settings are in `settings`."""
    explores: bool = True
    """False for baselines that never look round the house. They report C* alone."""
    privileged: bool = False
    """The agent was given what no fair agent knows."""
    protocol_name: str
    """`express-eqa-1`, `custom`, or `imported` where another code base moved the agent."""
    protocol: EpisodeRules = EpisodeRules()
    scene: SceneSettings = SceneSettings(rules="habitat")
    """The default is for runs that do not say."""
    models: dict[str, str] = Field(default_factory=dict)
    """The model in each role that the agent declares or has called."""
    perception: str | None = None
    """None for an agent that steers by no model."""
    prompts_hash: str | None = None
    seed: int | None = None
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    """Every other setting that can change an episode, by its dotted key."""
    changes: tuple[Change, ...] = ()
    dataset: str = ""
    """The question file's name."""
    shard: Shard | None = None
    versions: dict[str, str] = Field(default_factory=dict)
    created: str = ""
    """ISO 8601, in UTC."""

    @property
    def release(self) -> str:
        """The version of express-eqa that began it."""
        return self.versions.get("express-eqa", "")


class QuestionList(Record):
    """`questions.json`: the selected questions in the dataset's order, less their recorded actions."""

    format_version: Literal[1] = 1
    questions: tuple[Question, ...]
