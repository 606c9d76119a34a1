"""Which dotted keys there are. Those of a component are its own to check, once it is known."""

import difflib
import inspect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, get_args, get_origin

from pydantic import BaseModel, JsonValue

from express_eqa.base.components import setting_keys
from express_eqa.base.errors import EqaError
from express_eqa.runs.settings import RunSettings

COMPONENT_KINDS = ("agent", "benchmark", "judge", "metric")
"""`KIND.KEY` is held in `RunSettings.KIND_settings`."""
_OPEN = (Any, JsonValue)


@dataclass(frozen=True)
class Entry:
    key: str
    value: Any
    source: str
    """Where the user wrote it."""
    for_any_agent: bool = False
    """It came with a preset or the released file, so an agent that lacks it is no mistake."""


def is_group(key: str, closed: bool = False) -> bool:
    """Whether other keys may lie in `key`. With `closed`, only where a missing value cannot mean "unset"."""
    if key.partition(".")[0] in COMPONENT_KINDS:
        legacy = any(each.startswith(f"{key}.") for each in _keys())
        return legacy or not closed
    kind = _type_of(key)
    return _model_in(kind) is not None or _entry_type(kind) is not None or (not closed and kind in _OPEN)


def known(entry: Entry, also_valid: Sequence[str] = ()) -> Entry:
    """The entry under its full key, or an error with the nearest valid one."""
    first, dot, _ = entry.key.partition(".")
    if dot and first in COMPONENT_KINDS:
        return entry
    kind = _type_of(entry.key)
    if kind is None:
        nearest = _nearest(entry.key, (*_keys(), *also_valid))
        raise EqaError(
            f"{entry.source}: unknown setting {entry.key!r}. The nearest valid one is {nearest!r}."
        )
    if group := _model_in(kind):
        if "model" in group.model_fields:
            return replace(entry, key=f"{entry.key}.model")
        member = next(setting_keys(group, f"{entry.key}."))
        raise EqaError(f"{entry.source}: {entry.key!r} is a group of settings, such as {member}.")
    return entry


def _type_of(key: str) -> Any:
    """None for an unknown key."""
    kind: Any = RunSettings
    for name in key.split("."):
        if kind in _OPEN:
            break
        if (entry_type := _entry_type(kind)) is not None:
            kind = entry_type
        elif (group := _model_in(kind)) and name in group.model_fields:
            kind = group.model_fields[name].annotation
        else:
            return None
    return kind


def _alternatives(kind: Any) -> tuple[Any, ...]:
    return (kind,) if get_origin(kind) in (dict, list, tuple) else (kind, *get_args(kind))


def _model_in(kind: Any) -> type[BaseModel] | None:
    return next((k for k in _alternatives(kind) if inspect.isclass(k) and issubclass(k, BaseModel)), None)


def _entry_type(kind: Any) -> Any:
    return next((get_args(k)[1] for k in _alternatives(kind) if get_origin(k) is dict), None)


@cache
def _keys() -> tuple[str, ...]:
    return tuple(key for key in setting_keys(RunSettings) if not key.endswith("_settings"))


def _nearest(key: str, keys: Sequence[str]) -> str:
    """A key may be misspelt, or in the wrong group, or name a group."""

    def likeness(candidate: str) -> tuple[float, float]:
        whole, last = (
            difflib.SequenceMatcher(None, a.lower(), b.lower()).ratio()
            for a, b in ((key, candidate), (key.rpartition(".")[2], candidate.rpartition(".")[2]))
        )
        return last + whole / 2, whole

    groups = [candidate.rpartition(".")[0] for candidate in keys if "." in candidate]
    return max((*keys, *groups), key=likeness)
