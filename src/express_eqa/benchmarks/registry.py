"""Finding a benchmark, and the rules and presentation that it gave a question."""

import inspect
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from pydantic import ValidationError

from express_eqa.base.components import Kind
from express_eqa.base.contract import Task
from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.benchmark import Benchmark, QuestionFile
from express_eqa.benchmarks.question import Question, Rules

BENCHMARKS = Kind(
    "benchmark",
    methods=("read",),
    # In the order in which they are asked whether they recognise a file.
    built_in={
        "express-bench": "express_eqa.benchmarks.express_bench:ExpressBench",
        "hm-eqa": "express_eqa.benchmarks.hm_eqa:HmEqa",
        "a-eqa": "express_eqa.benchmarks.open_eqa:ActiveEqa",
        "openeqa": "express_eqa.benchmarks.open_eqa:OpenEqa",
    },
)
_DEFAULTS = Benchmark()


class ConfiguredBenchmark:
    """A benchmark with its settings. What it does not define is as in `Benchmark`."""

    def __init__(self, spec: object, settings: Mapping[str, Any] | None = None) -> None:
        component = BENCHMARKS.resolve(spec)
        configured = component.configure(settings, "benchmark.")
        self.name = component.name
        self.record = component.record(configured)
        self._made = component.create(configured)
        self.protocol: dict[str, Any] = dict(self._part("protocol"))
        self.metrics: tuple[object, ...] = tuple(self._part("metrics"))
        stated = {name: self._part(name) for name in Rules.model_fields}
        try:
            self.rules = Rules(**stated | {"metrics": [m for m in self.metrics if isinstance(m, str)]})
        except ValidationError as error:
            problem = error.errors()[0]
            raise EqaError(f"{problem['loc'][0]} of the benchmark {self.name}: {problem['msg']}.") from None
        self._usual_rules = self.name in BENCHMARKS.built_in and inspect.isclass(component.source)

    def recognises(self, file: QuestionFile) -> bool:
        return bool(self._part("recognises")(file))

    def read(self, file: QuestionFile) -> list[Question]:
        try:
            questions = list(self._made.read(file))
        except EqaError:
            raise
        except Exception as error:
            raise EqaError(
                f"The benchmark {self.name} cannot read {file.path}: {type(error).__name__}: {error}"
            ) from error
        if odd := [each for each in questions if not isinstance(each, Question)]:
            raise EqaError(f"The benchmark {self.name} must read Questions, not a {type(odd[0]).__name__}.")
        return questions

    def adopt(self, question: Question) -> Question:
        """The question with this benchmark's rules and presentation, which a run then stores with it."""
        foreign = question.benchmark != self.name
        if foreign and self.rules.multiple_choice and question.answer not in question.choices:
            raise EqaError(
                f"{self.name} is multiple choice, and the answer to question {question.id!r} "
                "is not among its choices."
            )
        task = self._part("task")(question)
        if not isinstance(task, Task):
            raise EqaError(
                f"task of the benchmark {self.name} must give a Task, not a {type(task).__name__}."
            )
        adopted = {
            "benchmark": self.name,
            "rules": None if self._usual_rules else self.rules,
            "presented": None if task == _DEFAULTS.task(question) else task,
        }
        return question.model_copy(update=adopted)

    def _part(self, name: str) -> Any:
        return getattr(self._made, name, getattr(_DEFAULTS, name))


@cache
def _built_in(name: str) -> ConfiguredBenchmark:
    # A name in a file is never imported: only the command line may ask for a user's code.
    if name not in BENCHMARKS.built_in:
        raise EqaError(f"These questions belong to the benchmark {name!r}. Add --set benchmark={name}.")
    return ConfiguredBenchmark(name)


def common_benchmark(questions: Iterable[Question]) -> str:
    """Its name. A mixed set runs under EXPRESS-Bench's protocol."""
    names = {question.benchmark for question in questions}
    return names.pop() if len(names) == 1 else "express-bench"


def rules_of(question: Question) -> Rules:
    """How it is scored. This needs none of a user's code, so a stored run can be scored anywhere."""
    return question.rules or _built_in(question.benchmark).rules


def task_of(question: Question) -> Task:
    """What an agent is told of it."""
    return question.presented or _DEFAULTS.task(question)
