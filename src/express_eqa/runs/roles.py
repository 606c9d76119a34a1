"""Which models to get ready for an agent, whether or not it says which it calls."""

import logging
from collections.abc import Iterable

from express_eqa.agents.registry import AgentSpec
from express_eqa.base.errors import unknown_name
from express_eqa.models.protocols import ROLES
from express_eqa.models.settings import ModelSettings

_log = logging.getLogger(__name__)

_OF_OTHERS = ("judge", "writer")


def roles_to_check(spec: AgentSpec, models: ModelSettings) -> tuple[str, ...]:
    """Those that it declares, or else those for which the user chose a model."""
    if not spec.may_call_any_role:
        for role in models.roles:
            if role not in spec.roles():
                raise unknown_name(
                    f"model role for {spec.name}:", role, dict.fromkeys((*spec.roles(), *ROLES))
                )
        return spec.roles()
    usual = ModelSettings()
    candidates = (role for role in (*ROLES, *models.roles) if role not in _OF_OTHERS)
    return tuple(role for role in candidates if models.endpoint(role).model != usual.endpoint(role).model)


def roles_to_place(spec: AgentSpec, models: ModelSettings) -> tuple[str, ...]:
    """Those that decide the episodes in flight, the use of GPUs and the precision."""
    return roles_to_check(spec, models) or (("answer",) if spec.may_call_any_role else ())


def warn_of_unused_roles(spec: AgentSpec, models: ModelSettings, called: Iterable[str]) -> None:
    """Until it has run, a misspelt role cannot be told from one of the agent's own."""
    if spec.may_call_any_role and (unused := [role for role in models.roles if role not in set(called)]):
        _log.warning("%s never called the model that is set for: %s.", spec.name, ", ".join(unused))
