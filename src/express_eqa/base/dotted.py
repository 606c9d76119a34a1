"""Nested settings as dotted keys, and back."""

from collections.abc import Mapping
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

_Model = TypeVar("_Model", bound=BaseModel)
_LISTS = ("list_type", "tuple_type", "set_type", "frozen_set_type", "sequence_str")


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items():
        flat |= flatten(value, f"{prefix}{name}.") if isinstance(value, Mapping) else {prefix + name: value}
    return flat


def nest(values: Mapping[str, Any]) -> dict[str, Any]:
    """A later key replaces an earlier one that it lies in, or that lies in it."""
    nested: dict[str, Any] = {}
    for key, value in values.items():
        *groups, name = key.split(".")
        level = nested
        for group in groups:
            inner = level.get(group)
            level[group] = dict(inner) if isinstance(inner, Mapping) else {}
            level = level[group]
        level[name] = value
    return nested


def validate(model: type[_Model], values: Mapping[str, Any]) -> _Model:
    """`model` from values by dotted key. Text that its field cannot take as it stands is read as YAML."""
    try:
        return model.model_validate(nest(values))
    except ValidationError as error:
        refused = {".".join(map(str, problem["loc"])): problem["type"] for problem in error.errors()}
        again = {
            key: _listed(value) if refused[key] in _LISTS else read_value(value)
            for key, value in values.items()
            if key in refused and isinstance(value, str)
        }
        if not again:
            raise
    return model.model_validate(nest({**values, **again}))


def read_value(text: str) -> Any:
    """The number, truth value, list or mapping that `text` spells, or else the text."""
    try:
        value = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        return text
    return value if isinstance(value, int | float | list | dict) else text


def _listed(text: str) -> Any:
    return read_value(text) if text.startswith("[") else [part.strip() for part in text.split(",")]
