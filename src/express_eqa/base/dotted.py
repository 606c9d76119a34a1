"""Nested settings as dotted keys, and back."""

from collections.abc import Mapping
from typing import Any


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
