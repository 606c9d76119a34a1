"""The entries of a settings file, ours or the released Fine-EQA's."""

import itertools
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from express_eqa.base.errors import EqaError
from express_eqa.runs import released
from express_eqa.runs.config_keys import Entry, is_group, known

_log = logging.getLogger(__name__)

_MAX_FILE_BYTES = 1_000_000
_MAX_VALUES = 10_000
_NULL = "tag:yaml.org,2002:null"


def file_entries(path: Path) -> Iterator[Entry]:
    dropped: dict[str, list[str]] = {}
    given: dict[str, str] = {}
    for entry in _entries(path):
        if entry.key in released.DROPPED:
            dropped.setdefault(released.DROPPED[entry.key], []).append(entry.key)
            continue
        ours = known(
            _translated(entry) if entry.key in released.RELEASED_KEYS else entry, released.RELEASED_KEYS
        )
        if ours.key in given:
            raise EqaError(f"{entry.source}: {entry.key} is already set at {given[ours.key]}.")
        given[ours.key] = entry.source
        yield ours
    if dropped:
        reasons = "".join(f"\n  {', '.join(keys)}: {reason}." for reason, keys in dropped.items())
        _log.warning("%s has keys of the released Fine-EQA that are not carried over:%s", path, reasons)


def _translated(entry: Entry) -> Entry:
    try:
        return Entry(*released.translate(entry.key, entry.value), entry.source, for_any_agent=True)
    except ValidationError as error:
        raise EqaError(f"{entry.source}: {entry.key}: {error.errors()[0]['msg']}.") from None


def _compose(path: Path) -> yaml.Node | None:
    """Nodes rather than values, for their line numbers, and so that each setting's type reads its text."""
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise EqaError(f"{path} is over 1 MB, so it is not a settings file.")
        node: yaml.Node | None = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    except OSError as error:
        raise EqaError(f"Cannot read {path}: {error.strerror or error}.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise EqaError(f"{path}, line {line} is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise EqaError(f"{path} is not YAML text in UTF-8 or UTF-16.") from None
    return node


def _entries(path: Path) -> list[Entry]:
    # Aliases can make a small file stand for an endless tree.
    counter = itertools.count()

    def count() -> None:
        if next(counter) > _MAX_VALUES:
            raise RecursionError

    def value_of(node: yaml.Node) -> Any:
        count()
        if isinstance(node, yaml.SequenceNode):
            return [value_of(item) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return {str(name.value): value_of(item) for name, item in node.value}
        return None if node.tag == _NULL else node.value

    def entries_of(node: yaml.Node | None, prefix: str) -> Iterator[Entry]:
        if node is None or node.tag == _NULL:
            return
        if not isinstance(node, yaml.MappingNode):
            raise EqaError(f"{path} must hold lines of `key: value`.")
        for name, value in node.value:
            key, source = f"{prefix}{name.value}", f"{path}, line {name.start_mark.line + 1}"
            theirs = any(each.startswith(f"{key}.") for each in released.RELEASED_KEYS)
            empty = value.tag == _NULL and (theirs or is_group(key, closed=True))
            if empty or (isinstance(value, yaml.MappingNode) and (theirs or is_group(key))):
                count()
                yield from entries_of(value, f"{key}.")
            else:
                if key not in released.RELEASED_KEYS:
                    known(Entry(key, None, source), released.RELEASED_KEYS)
                yield Entry(key, value_of(value), source)

    try:
        return list(entries_of(_compose(path), ""))
    except RecursionError:
        raise EqaError(f"{path} is nested too deeply, or has over {_MAX_VALUES:,} values.") from None
