"""Checking an agent against the contract."""

from express_eqa.base.errors import EqaError
from express_eqa.env.checker import contract_breaches
from express_eqa.models.hub import ModelHub
from express_eqa.runs.settings import RunSettings


def check_agent(agent: object, settings: RunSettings | None = None) -> list[str]:
    """A sentence for each breach that a few made-up episodes reveal. Empty when there is none.

    `agent` is a name, `module:Class`, a class or an object.
    """
    settings = settings or RunSettings()
    spec = settings.resolve_agent(agent)
    if spec.privileged:
        raise EqaError(f"The {spec.name} baseline is privileged, and the checker has no goal to show it.")
    hub = ModelHub(settings.models)
    return contract_breaches(lambda: spec.create(hub), settings.protocol)
