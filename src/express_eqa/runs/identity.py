"""What makes two runs the same run."""

import platform
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

from express_eqa import __version__
from express_eqa.agents.registry import AGENT_NAMES, AgentSpec
from express_eqa.perception.prompts import prompts_hash
from express_eqa.runs.config import flatten
from express_eqa.runs.manifest import Manifest
from express_eqa.runs.settings import RunSettings

_AGENT_ROLES = ("ranking", "perception", "stop", "answer", "embedding")
_PACKAGES = ("numpy", "numba", "torch", "transformers", "openai")


def describe_run(spec: AgentSpec, settings: RunSettings, dataset: str = "") -> Manifest:
    """The manifest of a run of this agent under these settings."""
    roles = spec.roles(settings.agent)
    models = settings.models.identity(roles)
    # The scout's settings must not keep another built-in agent's run from resuming.
    unused = {"scout"} if spec.name in AGENT_NAMES and spec.name != "scout" else set()
    others = flatten(settings.agent.model_dump(mode="json", exclude=unused), "agent.")
    if "precision" in models:
        others["models.precision"] = models.pop("precision")
    if spec.name not in AGENT_NAMES and not roles:
        # It does not say which models it calls, so a change to any of them may change it.
        others |= {f"models.{role}": settings.models.endpoint(role).model for role in _AGENT_ROLES}
    return new_manifest(
        spec.name,
        settings,
        dataset,
        explores=spec.explores,
        privileged=spec.privileged,
        models=models,
        perception="vlm" if "perception" in roles else "embedding" if "embedding" in roles else None,
        prompts_hash=prompts_hash(spec.name in AGENT_NAMES and "embedding" in roles) if roles else None,
        settings=others,
    )


def new_manifest(agent: str, run_settings: RunSettings, dataset: str, **fields: Any) -> Manifest:
    """A manifest with today's date and versions, for results that no agent of ours makes."""
    versions = {"express-eqa": __version__, "python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    usual = {
        "agent": agent,
        "protocol_name": run_settings.protocol.name,
        "protocol": run_settings.protocol,
        "seed": run_settings.seed,
        "dataset": dataset,
        "versions": versions,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
    }
    return Manifest.model_validate(usual | fields)


def differences(first: Manifest, second: Manifest) -> list[tuple[str, Any, Any]]:
    """Each rule or setting that differs, with both values. Shards, dates and versions do not count."""
    a, b = _identity(first), _identity(second)
    # A setting that only one of them has comes with another agent or model, or with a later version.
    found = [(key, a[key], b[key]) for key in a if key in b and a[key] != b[key]]
    if first.agent != "scout" and first.versions.get("express-eqa") != second.versions.get("express-eqa"):
        # A release may retune the scout, which must not keep a user's own agent from resuming.
        found = [entry for entry in found if not entry[0].startswith("agent.scout.")]
    telling = [entry for entry in found if entry[0] == "agent"]
    return telling or [entry for entry in found if entry[0] != "protocol_name"] or found


def _identity(manifest: Manifest) -> dict[str, Any]:
    stored = manifest.model_dump(mode="json", exclude={"dataset", "shard", "versions", "created", "settings"})
    return flatten(stored) | manifest.settings
