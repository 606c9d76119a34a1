"""Agents as components. Nothing heavy is imported until one is asked for."""

import difflib
import inspect
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from express_eqa.agents.settings import AgentSettings
from express_eqa.base.components import Component, Kind, setting_keys
from express_eqa.base.contract import Agent
from express_eqa.base.dotted import flatten, validate
from express_eqa.base.errors import EqaError
from express_eqa.models.protocols import Models

_log = logging.getLogger(__name__)

_BUILT_IN = {
    "fine-eqa": "fine_eqa.policy:FineEqa",
    "scout": "scout.policy:Scout",
    "frontier": "fine_eqa.policy:FrontierOnly",
    "goal-oriented": "fine_eqa.policy:GoalOrientedOnly",
    "random": "fine_eqa.policy:RandomExplorer",
    "stay": "stationary:Stay",
    "spin": "stationary:Spin",
    "blind": "stationary:Blind",
    "socratic": "privileged:Socratic",
    "multi-frame": "privileged:MultiFrame",
    "goal-view": "privileged:GoalView",
}
AGENT_NAMES = tuple(_BUILT_IN)
AGENTS = Kind(
    "agent",
    methods=("start", "act", "answer"),
    built_in={name: f"express_eqa.agents.{target}" for name, target in _BUILT_IN.items()},
    offers=("models",),
)


@dataclass(frozen=True)
class AgentSpec:
    """A kind of agent with its settings, from which each episode makes its own."""

    component: Component
    settings: Any

    @property
    def name(self) -> str:
        return self.component.name

    @property
    def explores(self) -> bool:
        """False for agents that answer without a view of their own. They are scored by C* alone."""
        return bool(getattr(self.component.source, "explores", True))

    @property
    def privileged(self) -> bool:
        return hasattr(self.component.source, "receive_privileges")

    def roles(self) -> tuple[str, ...]:
        """The model roles that it says it may call."""
        declared = self._declared("roles") or ()
        return (declared,) if isinstance(declared, str) else tuple(declared)

    @property
    def may_call_any_role(self) -> bool:
        return self._takes("models") and self._declared("roles") is None

    @property
    def perception(self) -> str | None:
        """What steers it, for tables."""
        steering = self._declared("steered_by")
        return steering if isinstance(steering, str) else None

    def used_settings(self) -> dict[str, Any]:
        """Those that can change its episodes, by dotted key."""
        if isinstance(self.settings, AgentSettings) and not self._takes("settings"):
            return {}
        unread = tuple(f"{key}." for key in self._declared("unread_settings") or ())
        values = self.component.record(self.settings).settings
        return {f"agent.{key}": value for key, value in values.items() if not f"{key}.".startswith(unread)}

    def create(self, models: Models) -> Agent:
        agent: Agent = self.component.create(self.settings, models=models)
        return agent

    def _declared(self, name: str) -> Any:
        """A class attribute, or a static method of the settings."""
        declared = getattr(self.component.source, name, None)
        return declared(self.settings) if callable(declared) else declared

    def _takes(self, argument: str) -> bool:
        source = self.component.source
        return inspect.isclass(source) and argument in inspect.signature(source).parameters


def resolve_agent(
    agent: object, written: Mapping[str, Any] | None = None, shared: AgentSettings | None = None
) -> AgentSpec:
    """The agent with its settings. `written` are the user's values by dotted key.

    `shared` holds those of them that fit `AgentSettings`, and a preset's. Such keys go with any built-in
    agent, which takes the ones that it has.
    """
    component, shared = AGENTS.resolve(agent), shared or AgentSettings()
    values, model = flatten(written or {}), component.settings_type
    given = flatten(shared.model_dump(exclude_unset=True))
    if model is None:
        if wrong := [key for key in values if key not in given]:
            raise EqaError(_why_not_shared(component.name, wrong[0], values[wrong[0]]))
        return AgentSpec(component, shared)
    if component.built_in:
        own = set(setting_keys(model))
        if unread := [key for key in values if key in given and key not in own]:
            _log.info("%s does not read %s.", component.name, ", ".join(f"agent.{key}" for key in unread))
        values = {key: value for key, value in (values | given).items() if key in own or key not in given}
    return AgentSpec(component, component.configure(values, "agent."))


def _why_not_shared(agent: str, key: str, value: Any) -> str:
    keys = list(setting_keys(AgentSettings))
    try:
        if key in keys:
            validate(AgentSettings, {key: value})
    except ValidationError as error:
        return f"agent.{key}: {error.errors()[0]['msg']}."
    hint = "".join(f" Did you mean 'agent.{near}'?" for near in difflib.get_close_matches(key, keys, n=1))
    return (
        f"Unknown setting 'agent.{key}' for the agent {agent}.{hint} "
        "For settings of its own, give its class a nested pydantic model named Settings."
    )
