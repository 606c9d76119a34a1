"""The files of a folder of results, and their content, whether JSON, a table or a pickle."""

import re
from pathlib import Path
from typing import Any

from express_eqa.benchmarks.results.pickles import read_pickle
from express_eqa.benchmarks.row import Row
from express_eqa.benchmarks.tables import numbered_rows, read_bytes, read_json, read_rows

_PICKLES = (".pkl", ".pickle")
_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", *_PICKLES)


def is_pickle(path: Path) -> bool:
    return path.suffix.lower() in _PICKLES or read_bytes(path, head=1) == b"\x80"


def read_data(path: Path) -> Any:
    return read_pickle(path) if is_pickle(path) else read_json(path)


def read_records(path: Path) -> list[Row]:
    if not is_pickle(path):
        return read_rows(path, "response", "question_id", "gen_answer", "step", least_columns=2)
    content = read_pickle(path)
    return numbered_rows(path, content if isinstance(content, list) else [content])


def candidates(folder: Path) -> list[Path]:
    """The files in it and in its subfolders, less the checkpoints that other files repeat."""
    paths = [*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*")]
    found = sorted(path for path in paths if path.suffix.lower() in _SUFFIXES and path.is_file())
    singles = sum(path.name == "result.pkl" for path in found)

    def is_repeated(path: Path) -> bool:
        # Fine-EQA saves all its results so far after every few questions: hundreds of large files.
        count = re.fullmatch(r"results_(\d+)\.pkl", path.name)
        return bool(count and (path.with_name("results.pkl").exists() or 0 < int(count[1]) <= singles))

    return [path for path in found if not is_repeated(path)]
