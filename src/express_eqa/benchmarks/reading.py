"""Reading a question set, by the benchmark that is named or that its content shows it to be."""

import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.benchmark import QuestionFile
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.registry import BENCHMARKS, ConfiguredBenchmark, common_benchmark
from express_eqa.benchmarks.tables import file_beside

_log = logging.getLogger(__name__)
_USUAL_NAMES = (
    "questions.json", "express-bench.json", "questions.csv", "aeqa_questions-184.json", "open-eqa-v0.json",
)  # fmt: skip


class QuestionSet(NamedTuple):
    questions: list[Question]
    """In the file's order."""
    benchmark: ConfiguredBenchmark


def read_questions(path: str | os.PathLike[str]) -> list[Question]:
    """The questions of a file that an agent can explore, or of the folder that holds it."""
    return read_question_set(path).questions


def read_question_set(
    path: str | os.PathLike[str],
    benchmark: object = None,
    settings: Mapping[str, Any] | None = None,
    *,
    to_explore: bool = True,
) -> QuestionSet:
    """A file's questions under `benchmark` and its `settings`. A fault is an EqaError that names the record.

    A built-in benchmark may be named for a file in another format, whose questions then take its rules.
    """
    file = QuestionFile(questions_file(Path(path)))
    chosen = None if benchmark is None else ConfiguredBenchmark(benchmark, settings)
    reader = chosen if chosen and chosen.name not in BENCHMARKS.built_in else _recognised(file)
    questions = reader.read(file)
    if not questions:
        raise EqaError(f"{file.path} holds no questions.")
    _refuse_repeated_ids(file.path, questions)
    if chosen is None and reader.name == "express-bench":
        # Our own format holds any benchmark's questions, and each record says whose it is.
        chosen = ConfiguredBenchmark(common_benchmark(questions), settings)
        questions = [chosen.adopt(q) if q.benchmark == chosen.name else q for q in questions]
    else:
        chosen = chosen or ConfiguredBenchmark(reader.name, settings)
        questions = [chosen.adopt(question) for question in questions]
    for each in (reader, chosen):
        if to_explore and not each.rules.explorable:
            raise _not_explorable(file.path, each)
    return QuestionSet(questions, chosen)


def questions_file(path: Path) -> Path:
    """`path` itself, or the question file in it if it is a folder."""
    if not path.is_dir():
        return path
    for name in _USUAL_NAMES:
        if found := file_beside(path / name, name):
            return found
    raise EqaError(
        f"{path} is a folder with none of {', '.join(_USUAL_NAMES)} in it. Name the question file."
    )


def _recognised(file: QuestionFile) -> ConfiguredBenchmark:
    for name in BENCHMARKS.names():
        try:
            benchmark = ConfiguredBenchmark(name)
        except EqaError as error:
            _log.warning("%s", error)
            continue
        # A file that is no table may still be in an installed benchmark's format.
        with suppress(EqaError):
            if benchmark.recognises(file):
                return benchmark
    if not file.rows():
        raise EqaError(f"{file.path} holds no questions.")
    raise EqaError(
        f"{file.path} is in no known question format. Records need scene_id and start_position "
        "(EXPRESS-Bench), episode_history (Pred-EQA, A-EQA, OpenEQA), or scene and choices (HM-EQA). "
        "For a format of your own, add --set benchmark=module:Class."
    )


def _refuse_repeated_ids(path: Path, questions: list[Question]) -> None:
    first_use: dict[str, int] = {}
    for number, question in enumerate(questions, start=1):
        if (first := first_use.setdefault(question.id, number)) != number:
            raise EqaError(
                f"{path}, record {number}: duplicate id: record {first} also has the id {question.id!r}."
            )


def _not_explorable(path: Path, benchmark: ConfiguredBenchmark) -> EqaError:
    if benchmark.name != "openeqa":
        return EqaError(f"{benchmark.name} has no start poses, so an agent cannot explore {path}.")
    return EqaError(
        f"{path} is plain OpenEQA, which has no start poses, so an agent cannot explore it. "
        "Use A-EQA's question file, which adds a position and a rotation to each record. "
        "`eqa import` scores answers to it that were made elsewhere."
    )
