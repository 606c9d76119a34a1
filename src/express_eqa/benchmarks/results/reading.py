"""Reading results, in whichever layout their content shows them to be: a file, or a folder of shards."""

import hashlib
import logging
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.results import answer_lists, own, step_logs
from express_eqa.benchmarks.results.files import candidates, read_records
from express_eqa.benchmarks.results.result import QuestionIndex, Result
from express_eqa.benchmarks.row import Row
from express_eqa.benchmarks.tables import read_bytes

_log = logging.getLogger(__name__)
OWN, _OPEN_EQA = "express-eqa", "OpenEQA"
_READERS: dict[str, Callable[[Row, QuestionIndex], Result]] = {
    OWN: own.read_own,
    "Fine-EQA": step_logs.read_fine_eqa,
    "MemoryEQA": step_logs.read_memory_eqa,
    "ToolEQA": step_logs.read_tool_eqa,
    _OPEN_EQA: answer_lists.read_open_eqa,
}
_KNOWN = (
    "Records need id and response (ours), question_id and answer (OpenEQA, 3D-Mem, Pred-EQA), "
    "question_ind and gen_answer (Fine-EQA), or meta and summary (MemoryEQA, ToolEQA)."
)


class Results(NamedTuple):
    by_id: dict[str, Result]
    layout: str
    digest: str
    """Of every file that was read."""


def read_results(path: Path, questions: Sequence[Question], dataset: Path | None = None) -> Results:
    """Any fault is an EqaError that names the record. In a folder, the file `dataset` is passed over."""
    index, digest = QuestionIndex(questions), hashlib.sha256()
    found: dict[str, Result] = {}
    layouts: dict[str, Path] = {}
    for file, layout, rows in _in_folder(path, dataset) if path.is_dir() else [_in_file(path)]:
        if layouts and layout not in layouts:
            other = next(iter(layouts.values()))
            raise EqaError(f"{other} and {file} are in different layouts. Import one run at a time.")
        layouts[layout] = file
        results = _without_repeats([_READERS[layout](row, index) for row in rows])
        companions = answer_lists.companions(file) if layout == _OPEN_EQA else []
        for result in answer_lists.completed(results, companions, index) if companions else results:
            # A folder often holds both the shards and the file that joins them.
            if (first := found.setdefault(result.question.id, result)) != result:
                raise _repeated(result, first, " with another result. Import one run at a time")
        for each in (file, *companions):
            digest.update(read_bytes(each))
    (layout,) = layouts
    if layout == OWN:
        own.check_alike(list(found.values()))
    return Results(found, layout, digest.hexdigest()[:16])


def _layout(rows: Sequence[Row]) -> str | None:
    def has(*names: str) -> bool:
        return any(all(map(row.mentions, names)) for row in rows)

    if has("gen_answer") or has("question_ind", "path"):
        return "Fine-EQA"
    if has("meta", "summary"):
        summaries = (row.get("summary") for row in rows)
        return (
            "ToolEQA" if any(isinstance(s, dict) and "final_answer" in s for s in summaries) else "MemoryEQA"
        )
    if has("response") or (has("id") and not has("question_id")):
        return OWN
    return _OPEN_EQA if has("question_id", "answer") else None


def _in_file(file: Path) -> tuple[Path, str, list[Row]]:
    if file.name.startswith(answer_lists.COMPANIONS):
        raise EqaError(f"{file} holds no answers. Name gpt_answer.json or its folder, and this is read too.")
    rows = read_records(file)
    if not rows:
        raise EqaError(f"{file} holds no results.")
    if not (layout := _layout(rows)):
        raise EqaError(f"{file} is in no known result layout. {_KNOWN}")
    return file, layout, rows


def _in_folder(folder: Path, dataset: Path | None) -> list[tuple[Path, str, list[Row]]]:
    found, unreadable = [], {}
    for file in candidates(folder):
        if file.name.startswith(answer_lists.COMPANIONS) or (dataset and file.samefile(dataset)):
            continue
        try:
            rows = read_records(file)
        except EqaError as error:
            unreadable[file] = error
            continue
        layout = _layout(rows)
        # An id alone, as in a log or a list of settings, does not make a file one of ours.
        if layout and (layout != OWN or any(row.mentions("response") for row in rows)):
            found.append((file, layout, rows))
    families = {_family(file) for file, _, _ in found}
    for file, problem in unreadable.items():
        if not found or _family(file) in families or re.match("result|gpt_answer", file.name):
            raise problem
        _log.warning("Passing over a file that may not hold results. %s", problem)
    if not found:
        raise EqaError(f"{folder} holds no file of results. {_KNOWN}")
    return found


def _family(file: Path) -> str:
    """What the names of a run's shards have in common."""
    return re.sub(r"[\d_.-]+", "", file.name)


def _without_repeats(results: list[Result]) -> list[Result]:
    firsts: dict[str, Result] = {}
    for result in results:
        if (first := firsts.setdefault(result.question.id, result)) is not result:
            raise _repeated(result, first)
    return results


def _repeated(result: Result, first: Result, more: str = "") -> EqaError:
    return EqaError(f"{result.place}: duplicate id: {result.question.id!r} is also in {first.place}{more}.")
