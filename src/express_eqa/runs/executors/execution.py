"""Choosing where episodes run. The choice changes how long a run takes, and nothing in its results."""

import dataclasses
import importlib.util
import itertools
import os
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.models.settings import ModelSettings
from express_eqa.runs.executors.dispatch import Dispatcher
from express_eqa.runs.executors.processes import ProcessWorker, usable_cores
from express_eqa.runs.grouping import by_scene
from express_eqa.runs.outcome import Outcome
from express_eqa.runs.watchdog import in_thread
from express_eqa.runs.worker import Job, Worker

_IN_FLIGHT_WHEN_HOSTED = 8


class Executor(Protocol):
    def pin_precision(self, models: ModelSettings, roles: Sequence[str]) -> ModelSettings:
        """`auto` made concrete, so that all workers compute alike."""

    def run(self, job: Job, questions: Sequence[Question]) -> Generator[Outcome, None, None]:
        """Episodes as they end. Close the generator to stop early."""


@dataclass(frozen=True)
class Execution:
    workers: int | None = None
    """Processes. Unset means one here, and on Ray one for each GPU or else each node."""
    in_flight: int | None = None
    """Episodes at once in each worker. Unset means 8 if the agent calls a server, and otherwise 1."""
    ray: str | None = None
    """A running cluster's address."""
    in_process: bool = False
    """The agent runs in this process, where a debugger can reach it and a crash ends the run."""

    def __post_init__(self) -> None:
        for name, number in (("workers", self.workers), ("episodes in flight", self.in_flight)):
            if number is not None and number < 1:
                raise EqaError(f"The number of {name} must be at least 1, not {number}.")
        # Given either of these, Ray would start a cluster of its own.
        if self.ray is not None and self.ray.strip() in ("", "local"):
            raise EqaError("--ray takes a running cluster's address. On one machine, use --workers.")
        if self.in_process and (self.ray is not None or (self.workers or 1) > 1):
            raise EqaError("--in-process uses no workers, so it does not go with --workers or --ray.")
        if os.name != "posix" and (self.workers or 1) > 1 and self.ray is None:
            raise EqaError("Worker processes need Linux or macOS. On Windows, use WSL 2 or one worker.")

    @contextmanager
    def opened(self, models: ModelSettings, roles: Sequence[str]) -> Iterator[Executor]:
        """The means to run an agent that may call `roles`."""
        local = [models.endpoint(role).is_local for role in roles]
        in_flight = self.in_flight or (1 if all(local) else _IN_FLIGHT_WHEN_HOSTED)
        if self.ray is None:
            yield _ThisMachine(
                self.workers or 1, in_flight, any(local), self.in_process or os.name != "posix"
            )
            return
        from express_eqa.runs.executors.cluster import joined

        with joined(self.ray, self.workers, in_flight, any(local) and models.device != "cpu") as cluster:
            yield cluster


@dataclass(frozen=True)
class _ThisMachine:
    workers: int
    in_flight: int
    any_local: bool
    in_process: bool

    def pin_precision(self, models: ModelSettings, roles: Sequence[str]) -> ModelSettings:
        return models.resolved(roles) if importlib.util.find_spec("torch") else models

    def run(self, job: Job, questions: Sequence[Question]) -> Generator[Outcome, None, None]:
        if self.in_process and self.in_flight == 1:
            yield from map(Worker(job, own_process=False).run, itertools.chain(*by_scene(questions).values()))
        elif self.in_process:
            yield from Dispatcher(lambda _: _ThreadWorker(job), 1, self.in_flight).run(questions)
        else:
            workers = min(self.workers, len(questions))
            jobs = _spread_over_gpus(job) if self.any_local and workers > 1 else [job]
            # A lone worker's libraries choose their own threads, as they would in this process.
            threads = usable_cores() // workers if workers > 1 else None
            dispatcher = Dispatcher(
                lambda index: ProcessWorker(jobs[index % len(jobs)], threads), workers, self.in_flight
            )
            yield from dispatcher.run(questions)


class _ThreadWorker:
    def __init__(self, job: Job) -> None:
        self._worker = Worker(job, own_process=False)
        self.ready: Future[Any] = Future()
        self.ready.set_result(None)

    def submit(self, question: Question) -> Future[Outcome]:
        return in_thread(lambda: self._worker.run(question))[0]

    def stop(self) -> None:
        """A thread cannot be stopped. It ends with its episode."""


def _spread_over_gpus(job: Job) -> list[Job]:
    """The job once for each GPU of this machine, unless it names its device."""
    models = job.settings.models
    if models.device not in ("auto", "cuda") or not importlib.util.find_spec("torch"):
        return [job]
    import torch

    placed = (models.model_copy(update={"device": f"cuda:{n}"}) for n in range(torch.cuda.device_count()))
    return [
        dataclasses.replace(job, settings=job.settings.model_copy(update={"models": m})) for m in placed
    ] or [job]
