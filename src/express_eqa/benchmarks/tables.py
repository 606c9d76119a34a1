"""The records of a JSON, JSON Lines or CSV file, however it was saved."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.row import Row, field_name

MAX_FILE_BYTES = 500_000_000
MAX_RECORDS = 250_000
MAX_CELLS = 8_000_000
MAX_BRACKETS = 8_000_000
MAX_SEPARATORS = 40_000_000
_DELIMITERS = ",;\t|"
_MAX_TITLE_ROWS = 50
_SPACE = re.compile(r"\s*")


def read_rows(path: Path, *columns: str, least_columns: int = 3) -> list[Row]:
    """Every record in `path`. In a table, the header is the first row that names one of `columns`."""
    with _within_memory(path):
        text = _read_text(path)
        if _is_json(text):
            return numbered_rows(path, _unwrap(_json_documents(path, text), columns))
        _limit(path, "lines", max(text.count("\n"), text.count("\r")), MAX_RECORDS)
        _limit(path, "cells", sum(map(text.count, _DELIMITERS)), MAX_CELLS)
        return list(_table_rows(path, text, columns, least_columns))


def numbered_rows(path: Path, records: Sequence[object]) -> list[Row]:
    _limit(path, "records", len(records), MAX_RECORDS)
    return [Row(record, f"{path}, record {number}") for number, record in enumerate(records, start=1)]


def read_json(path: Path) -> Any:
    """Its one document, or the list of them if it has one to a line."""
    with _within_memory(path):
        documents = _json_documents(path, _read_text(path))
    return documents[0] if len(documents) == 1 else documents


def read_object(path: Path) -> Row:
    """A file that holds one JSON object."""
    return Row(read_json(path), str(path))


def is_json(path: Path) -> bool:
    return _is_json(_read_text(path))


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES, head: int = -1) -> bytes:
    """All of it, or its first `head` bytes."""
    try:
        if (size := path.stat().st_size) > limit:
            raise EqaError(f"{path} has {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:.0f} MB.")
        with path.open("rb") as file:
            return file.read(head)
    except OSError as error:
        raise EqaError(f"Cannot read {path}: {error.strerror or error}.") from error


def file_beside(path: Path, name: str) -> Path | None:
    """The file called `name` in the folder of `path`, whatever its letter case and separators."""
    return min(
        (file for file in path.parent.iterdir() if field_name(file.name) == field_name(name)), default=None
    )


@contextmanager
def _within_memory(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise EqaError(f"{path} needs more memory than there is. Split it into several files.") from None


def _limit(path: Path, what: str, count: int, limit: int) -> None:
    if count > limit:
        raise EqaError(f"{path} has {count:,} {what}, and the limit is {limit:,}.")


def _is_json(text: str) -> bool:
    return text.startswith(("[", "{"), _skip_space(text, 0))


def _read_text(path: Path) -> str:
    content = read_bytes(path)
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise EqaError(
            f"{path} is not UTF-8 or UTF-16 text (byte {error.start}). Save it as JSON or CSV in UTF-8."
        ) from error
    if not text.strip():
        raise EqaError(f"{path} is empty.")
    # Counted before any is built, since a few bytes of text can become hundreds in memory.
    _limit(path, "brackets", text.count("{") + text.count("["), MAX_BRACKETS)
    _limit(path, "separators", sum(map(text.count, _DELIMITERS + "\n")), MAX_SEPARATORS)
    return text


def _skip_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start


def _json_documents(path: Path, text: str) -> list[Any]:
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    documents, end = [], 0
    try:
        while (start := _skip_space(text, end)) < len(text):
            document, end = decoder.raw_decode(text, start)
            documents.append(document)
    except RecursionError as error:
        raise EqaError(f"{path} is nested too deeply to be read.") from error
    except ValueError as error:
        raise EqaError(f"{path} is not valid JSON, or is cut short: {error}.") from error
    return documents


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        name = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the field {name!r} is given twice in one object")
    return fields


def _unwrap(documents: list[Any], columns: Sequence[str]) -> list[Any]:
    """Records come as a list, one to a line, or as the only list of objects inside an object.

    An object that has one of `columns` is a record itself.
    """
    if len(documents) == 1 and isinstance(documents[0], dict) and documents[0].keys().isdisjoint(columns):
        lists = [value for value in documents[0].values() if isinstance(value, list)]
        if len(lists) == 1 and all(isinstance(item, dict) for item in lists[0]):
            return lists[0]
    return [record for part in documents for record in (part if isinstance(part, list) else [part])]


def _table_rows(path: Path, text: str, columns: Sequence[str], least: int) -> Iterator[Row]:
    lines = list(io.StringIO(text, newline=None))
    try:
        skipped, delimiter = _find_header(path, lines, columns, least)
        reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True)
        header = next(reader)
        _without_repeats([(field_name(name), None) for name in header if name.strip()])
        for cells in reader:
            place = f"{path}, line {skipped + reader.line_num}"
            if any(cell.strip() for cell in cells[len(header) :]):
                raise EqaError(
                    f"{place}: {len(cells)} cells under {len(header)} column names. "
                    f"Put quotes round any cell that contains {delimiter!r}."
                )
            if any(cell.strip() for cell in cells) and cells != header:
                yield Row(dict(zip(header, cells, strict=False)), place, in_table=True)
    except (csv.Error, ValueError) as error:
        raise EqaError(f"{path} cannot be read as a table: {error}.") from error


def _find_header(path: Path, lines: list[str], columns: Sequence[str], least: int) -> tuple[int, str]:
    """How many lines come before the header, and the delimiter that it uses."""
    for index, line in enumerate(lines[:_MAX_TITLE_ROWS]):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [field_name(cell) for cell in cells if cell.strip()]
            if len(names) >= least and any(field_name(column) in names for column in columns):
                return index, delimiter
    raise EqaError(f"{path} is neither JSON nor a table with a column named {columns[0]!r}.")
