"""Handing questions to workers: a scene at a time, and again when a worker is lost."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any, Protocol

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.runs.grouping import by_scene
from express_eqa.runs.outcome import Outcome
from express_eqa.runs.packing import pack_failure

_log = logging.getLogger(__name__)

_LOSSES_BEFORE_RUNNING_ALONE = 2
_FAILED_STARTS = 3
_SECONDS_TO_WIND_DOWN = 5.0


class WorkerLost(Exception):
    """A worker's process or machine has gone."""


class WorkerStuck(WorkerLost):
    """It was ended for not answering within the time limits."""


class RemoteWorker(Protocol):
    """A `Worker` somewhere else. Its futures raise WorkerLost, or an EqaError that ends the run."""

    ready: Future[Any]

    def submit(self, question: Question) -> Future[Outcome]: ...

    def stop(self) -> None: ...


@dataclass
class _Slot:
    """A place for one worker. A lost worker's successor takes it over."""

    worker: RemoteWorker
    ready: bool = False
    failed_starts: int = 0
    retiring: bool = False
    """It holds an agent that hangs, and is replaced once its other episodes have ended."""
    scene: str | None = None
    running: dict[Future[Outcome], Question] = field(default_factory=dict)


class Dispatcher:
    """Keeps `workers` workers busy with `in_flight` episodes each."""

    def __init__(self, start_worker: Callable[[int], RemoteWorker], workers: int, in_flight: int) -> None:
        self._start_worker = start_worker
        self._workers = workers
        self._in_flight = in_flight
        self._slots: list[_Slot] = []
        self._waiting: dict[str, deque[Question]] = {}
        self._suspects: deque[Question] = deque()
        self._losses: Counter[str] = Counter()

    def run(self, questions: Iterable[Question]) -> Generator[Outcome, None, None]:
        """Episodes as they finish. Closing the generator stops the workers."""
        self._waiting = by_scene(questions)
        try:
            for index in range(min(self._workers, sum(map(len, self._waiting.values())))):
                self._slots.append(_Slot(self._start_worker(index)))
            while self._waiting or self._suspects or any(slot.running for slot in self._slots):
                self._hand_out()
                starting = [slot.worker.ready for slot in self._slots if not slot.ready]
                running = [future for slot in self._slots for future in slot.running]
                wait([*starting, *running], return_when=FIRST_COMPLETED)
                # Finished work comes out before any error that ends the run.
                for slot in self._slots:
                    yield from self._finished(slot)
                for index in range(len(self._slots)):
                    yield from self._attend(index)
        except EqaError:
            # An episode whose last call has been paid for is about to end.
            wait([future for slot in self._slots for future in slot.running], _SECONDS_TO_WIND_DOWN)
            for slot in self._slots:
                yield from self._finished(slot)
            raise
        finally:
            for slot in self._slots:
                slot.worker.stop()

    def _hand_out(self) -> None:
        for _ in range(self._in_flight):
            for slot in self._slots:
                if slot.ready and len(slot.running) < self._in_flight and (question := self._next(slot)):
                    slot.running[slot.worker.submit(question)] = question

    def _next(self, slot: _Slot) -> Question | None:
        if slot.retiring or any(self._is_suspect(question) for question in slot.running.values()):
            return None
        if self._suspects and not slot.running:
            return self._suspects.popleft()
        if not self._waiting:
            return None
        if slot.scene is None or slot.scene not in self._waiting:
            taken = {other.scene for other in self._slots}
            fullest = max(self._waiting, key=lambda scene: len(self._waiting[scene]))
            slot.scene = next((scene for scene in self._waiting if scene not in taken), fullest)
        question = self._waiting[slot.scene].popleft()
        if not self._waiting[slot.scene]:
            del self._waiting[slot.scene]
        return question

    def _finished(self, slot: _Slot) -> Iterator[Outcome]:
        for future in [future for future in slot.running if future.done() and not future.exception()]:
            del slot.running[future]
            slot.retiring |= future.result().hung
            yield future.result()

    def _attend(self, index: int) -> Iterator[Outcome]:
        """Note a worker that has started, replace one that is lost, and raise any other error."""
        slot = self._slots[index]
        try:
            for future in [slot.worker.ready, *slot.running]:
                if future.done():
                    future.result()
                    slot.ready = True
        except WorkerLost as loss:
            failed_starts = 0 if slot.ready else slot.failed_starts + 1
            if failed_starts == _FAILED_STARTS:
                raise EqaError(f"A worker could not start: {loss}.") from None
            yield from self._finished(slot)
            self._replace(index, failed_starts)
            yield from self._put_back(list(slot.running.values()), loss)
        else:
            if slot.retiring and not slot.running and (self._waiting or self._suspects):
                self._replace(index)

    def _replace(self, index: int, failed_starts: int = 0) -> None:
        old = self._slots[index]
        old.worker.stop()
        self._slots[index] = _Slot(self._start_worker(index), failed_starts=failed_starts, scene=old.scene)

    def _put_back(self, questions: list[Question], loss: WorkerLost) -> Iterator[Outcome]:
        """A question is blamed only once it has brought down a worker that ran nothing else."""
        alone = len(questions) == 1
        if alone and isinstance(loss, WorkerStuck):
            yield Outcome(pack_failure(questions[0], f"EpisodeTimeout: {loss}"))
        elif alone and self._is_suspect(questions[0]):
            yield Outcome(pack_failure(questions[0], f"It ended its worker each time that it ran: {loss}"))
        else:
            named = ", ".join(repr(question.id) for question in questions) or "none"
            _log.warning("A worker was lost: %s. Its questions start again: %s.", loss, named)
            for question in reversed(questions):
                self._losses[question.id] += _LOSSES_BEFORE_RUNNING_ALONE if alone else 1
                if self._is_suspect(question):
                    self._suspects.appendleft(question)
                else:
                    self._waiting.setdefault(question.scene_id, deque()).appendleft(question)

    def _is_suspect(self, question: Question) -> bool:
        return self._losses[question.id] >= _LOSSES_BEFORE_RUNNING_ALONE
