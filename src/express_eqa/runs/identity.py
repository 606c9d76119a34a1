"""What makes two runs the same run."""

import platform
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from typing import Any, NamedTuple

from express_eqa import __version__
from express_eqa.agents.registry import AgentSpec
from express_eqa.base.dotted import flatten
from express_eqa.models.hub import ModelHub
from express_eqa.perception.prompts import prompts_hash
from express_eqa.runs.manifest import Manifest
from express_eqa.runs.settings import RunSettings

_PACKAGES = ("numpy", "numba", "torch", "transformers", "openai")
_SOURCES = (".code", ".server", ".revision", ".served")
_AGENT_VERSION = "components.agent.version"


class Difference(NamedTuple):
    key: str
    first: Any
    second: Any

    @property
    def may_be_harmless(self) -> bool:
        """Code, a server or weights: only the user can tell whether the results would change."""
        return self.key.endswith(_SOURCES) and not self.key.startswith("agent.")


def describe_run(spec: AgentSpec, settings: RunSettings, dataset: str = "") -> Manifest:
    """The manifest of a run of this agent under these settings. `with_models` completes it."""
    roles = spec.roles()
    return new_manifest(
        spec.name,
        settings,
        dataset,
        components={"agent": spec.component.record(spec.settings).model_copy(update={"settings": {}})},
        explores=spec.explores,
        privileged=spec.privileged,
        models={role: settings.models.endpoint(role).model for role in sorted(roles)},
        perception=spec.perception,
        prompts_hash=prompts_hash("embedding" in roles) if spec.component.built_in else None,
        settings=spec.used_settings(),
    )


def with_models(manifest: Manifest, hub: ModelHub, roles: Iterable[str]) -> Manifest:
    """`manifest` with the model, server, weights and precision of each of `roles`."""
    identity = hub.identity(roles)
    models = {key: value for key, value in identity.items() if "." not in key and key != "precision"}
    details = {f"models.{key}": value for key, value in identity.items() if key not in models}
    update = {"models": manifest.models | models, "settings": manifest.settings | details}
    return manifest.model_copy(update=update)


def new_manifest(agent: str, run_settings: RunSettings, dataset: str, **fields: Any) -> Manifest:
    """A manifest with today's date and versions, for results that no agent of ours makes."""
    versions = {"express-eqa": __version__, "python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    usual = {
        "agent": agent,
        "protocol_name": run_settings.protocol.name,
        "protocol": run_settings.protocol.spelled_out(),
        "scene": run_settings.scene,
        "seed": run_settings.seed,
        "dataset": dataset,
        "versions": versions,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
    }
    sensors = {
        f"sensor {name}": record.model_copy(update={"settings": {}})
        for name, record in run_settings.protocol.sensor_records().items()
    }
    return Manifest.model_validate(usual | fields | {"components": fields.get("components", {}) | sensors})


def differences(first: Manifest, second: Manifest) -> list[Difference]:
    """Each rule or setting that differs, with both values. Shards, dates and releases do not count."""
    a, b = _identity(first), _identity(second)
    both_call = tuple(f"models.{role}." for role in first.models if role in second.models)
    found = [
        Difference(key, a.get(key), b.get(key))
        for key in a | b
        if a.get(key) != b.get(key) and ((key in a and key in b) or _unset_if_absent(key, both_call))
    ]
    releases = {first.release, second.release}
    if len(releases) > 1 and "0.1.0" not in releases:
        # Since then, an agent's version tells whether it is the same agent.
        found = [each for each in found if each.key not in ("prompts_hash", "perception")]
    if len(releases) > 1 and first.agent != "scout":
        found = [each for each in found if not each.key.startswith("agent.scout.")]
    for telling in ("agent", _AGENT_VERSION):
        if alone := [each for each in found if each.key == telling]:
            return alone
    return [each for each in found if each.key != "protocol_name"] or found


def _unset_if_absent(key: str, both_call: tuple[str, ...]) -> bool:
    """Any other key that a run lacks was not known, or belongs to another agent, model or release."""
    return key.startswith(("protocol.", "benchmark.", *both_call)) and not key.endswith(_SOURCES)


def _identity(manifest: Manifest) -> dict[str, Any]:
    ignored = {"dataset", "shard", "versions", "created", "settings", "changes"}
    stored = flatten(manifest.model_dump(mode="json", exclude=ignored))
    unknown = {key for key, value in stored.items() if value is None and key.endswith(_SOURCES)}
    # Before agents had versions, ours were all in their first.
    version = {} if ":" in manifest.agent else {_AGENT_VERSION: "1"}
    return version | {key: value for key, value in stored.items() if key not in unknown} | manifest.settings
