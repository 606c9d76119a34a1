"""Run settings from a preset, a YAML file and overrides, each over the one before."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from express_eqa.agents.settings import AgentSettings
from express_eqa.base.dotted import flatten, validate
from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.models.protocols import CHAT_ROLES, ROLES
from express_eqa.runs.config_file import file_entries
from express_eqa.runs.config_keys import COMPONENT_KINDS, Entry, known
from express_eqa.runs.settings import RunSettings

_log = logging.getLogger(__name__)

_PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "seed": 42,
        "agent.perception": "vlm",
        "agent.answering": "plain",
        "judge": "paper",
        **{f"models.{role}": "openai:gpt-4o-mini" for role in ("ranking", "stop", "answer", "judge")},
    }
}


def load_settings(
    config: str | Path | None = None,
    *,
    preset: str | None = None,
    models: Sequence[str] = (),
    overrides: Mapping[str, Any] | None = None,
) -> RunSettings:
    """Settings from `preset`, then the YAML file `config`, then `models`, then `overrides` by dotted key.

    Each of `models` is `SPEC`, for every chat role, or `ROLE=SPEC`.
    """
    if preset is not None and preset not in _PRESETS:
        raise unknown_name("preset", preset, _PRESETS)
    preset_values = _PRESETS.get(preset or "", {})
    entries = [
        *(Entry(key, value, "the preset", for_any_agent=True) for key, value in preset_values.items()),
        *(file_entries(Path(config)) if config is not None else ()),
        *_model_entries(models, keep_judge="models.judge" in preset_values),
        *(Entry(key, value, "the command line") for key, value in (overrides or {}).items()),
    ]
    return _validate(entries)


def with_overrides(settings: RunSettings, overrides: Mapping[str, Any]) -> RunSettings:
    """`settings` with further values by dotted key."""
    given = settings.model_dump(exclude_unset=True)
    if settings.answering_is_inferred:
        given.get("agent", {}).pop("answering", None)
    written = {kind: given.pop(f"{kind}_settings", {}) for kind in COMPONENT_KINDS}
    entries = [
        *(Entry(key, value, "the settings", for_any_agent=True) for key, value in flatten(given).items()),
        *(Entry(key, value, "the settings") for key, value in flatten(written).items()),
        *(Entry(key, value, "the command line") for key, value in overrides.items()),
    ]
    return _validate(entries)


def parse_assignments(assignments: Sequence[str]) -> dict[str, str | None]:
    """`a.b=c` texts as overrides. `null` or nothing unsets."""
    overrides: dict[str, str | None] = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise EqaError(f"--set takes KEY=VALUE, as in protocol.max_steps=10, not {assignment!r}.")
        overrides[key] = None if value in ("", "null") else value
    return overrides


def _model_entries(models: Sequence[str], keep_judge: bool) -> Iterator[Entry]:
    pairs = [(role.strip(), spec) for role, _, spec in (text.rpartition("=") for text in models)]
    for role, spec in sorted(pairs, key=lambda pair: bool(pair[0])):
        if role:
            yield Entry(f"models.{role}" if role in ROLES else f"models.roles.{role}", spec, "--model")
            continue
        yield Entry("models.chat", spec, "--model")
        replaced = [name for name in CHAT_ROLES if not (keep_judge and name == "judge")]
        yield from (Entry(f"models.{name}", None, "--model") for name in replaced)
        if keep_judge and "judge" not in dict(pairs):
            _log.info("--model leaves the preset's judge as it is. --model judge=SPEC changes that.")


def _validate(entries: Sequence[Entry]) -> RunSettings:
    latest = {entry.key: entry for entry in map(known, entries)}
    values: dict[str, Any] = {}
    written: dict[str, dict[str, Any]] = {}
    for key, entry in latest.items():
        kind, _, rest = key.partition(".")
        if kind == "agent" and (entry.for_any_agent or _is_shared(rest, entry.value)):
            values[key] = entry.value
        if kind == "metric" and "." not in rest.rpartition(":")[2]:
            raise EqaError(f"{entry.source}: a metric's setting is written metric.NAME.KEY, not {key}.")
        if not rest or kind not in COMPONENT_KINDS:
            values[key] = entry.value
        elif kind == "metric":
            # A name of the form module:Class may hold dots of its own.
            module, colon, tail = rest.rpartition(":")
            name, _, setting = tail.partition(".")
            written.setdefault("metric_settings", {}).setdefault(module + colon + name, {})[setting] = (
                entry.value
            )
        elif kind != "agent" or not entry.for_any_agent:
            written.setdefault(f"{kind}_settings", {})[rest] = entry.value
    try:
        return validate(RunSettings, values | written)
    except ValidationError as error:
        # The value is left out of the message: it may be a key pasted in the wrong place.
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        source = f"{latest[key].source}: " if key in latest else ""
        raise EqaError(f"{source}{key}: {problem['msg'].removeprefix('Value error, ')}.") from None


def _is_shared(key: str, value: Any) -> bool:
    with suppress(ValidationError):
        validate(AgentSettings, {key: value})
        return True
    return False
