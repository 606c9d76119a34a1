"""The records of a JSON, JSON Lines or CSV file, however it was saved."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.row import Row, field_name

MAX_FILE_BYTES = 500_000_000
_DELIMITERS = ",;\t|"
_MAX_TITLE_ROWS = 50
_SPACE = re.compile(r"\s*")


def read_rows(path: Path, column: str) -> list[Row]:
    """Every record in `path`. In a table, the header is the first row that names `column`."""
    text = _read_text(path)
    if not text.startswith(("[", "{"), _skip_space(text, 0)):
        return list(_table_rows(path, text, column))
    records = _unwrap(_json_documents(path, text))
    return [Row(record, f"{path}, record {number}") for number, record in enumerate(records, start=1)]


def read_object(path: Path) -> Row:
    """A file that holds one JSON object."""
    documents = _json_documents(path, _read_text(path))
    return Row(documents[0] if len(documents) == 1 else documents, str(path))


def file_beside(path: Path, name: str) -> Path | None:
    """The file called `name` in the folder of `path`, whatever its letter case and separators."""
    return min(
        (file for file in path.parent.iterdir() if field_name(file.name) == field_name(name)), default=None
    )


def _read_text(path: Path) -> str:
    try:
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise EqaError(
                f"{path} has {size / 1e6:,.0f} MB, and the limit is {MAX_FILE_BYTES / 1e6:.0f} MB."
            )
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content))
    except OSError as error:
        raise EqaError(f"Cannot read {path}: {error.strerror or error}.") from error
    except UnicodeDecodeError as error:
        raise EqaError(
            f"{path} is not UTF-8 or UTF-16 text (byte {error.start}). Save it as JSON or CSV in UTF-8."
        ) from error
    if not text.strip():
        raise EqaError(f"{path} is empty.")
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


def _unwrap(documents: list[Any]) -> list[Any]:
    """Records come as a list, one to a line, or as the only list of objects inside an object."""
    if len(documents) == 1 and isinstance(documents[0], dict):
        lists = [value for value in documents[0].values() if isinstance(value, list)]
        if len(lists) == 1 and all(isinstance(item, dict) for item in lists[0]):
            return lists[0]
    return [record for part in documents for record in (part if isinstance(part, list) else [part])]


def _table_rows(path: Path, text: str, column: str) -> Iterator[Row]:
    lines = list(io.StringIO(text, newline=None))
    try:
        skipped, delimiter = _find_header(path, lines, column)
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


def _find_header(path: Path, lines: list[str], column: str) -> tuple[int, str]:
    """How many lines come before the header, and the delimiter that it uses."""
    for index, line in enumerate(lines[:_MAX_TITLE_ROWS]):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [field_name(cell) for cell in cells if cell.strip()]
            if len(names) > 2 and field_name(column) in names:
                return index, delimiter
    raise EqaError(f"{path} is neither JSON nor a table with a column named {column!r}.")
