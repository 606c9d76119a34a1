"""Handing questions to workers: a scene at a time, and again when a worker is lost."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any, Protocol

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.runs.packing import PackedEpisode, pack_failure

_log = logging.getLogger(__name__)

_LOSSES_BEFORE_RUNNING_ALONE = 2
_FAILED_STARTS = 3


class WorkerLost(Exception):
    """A worker's process or machine has gone."""


class RemoteWorker(Protocol):
    """A `Worker` somewhere else. Its futures raise WorkerLost, or an EqaError that ends the run."""

    ready: Future[Any]

    def submit(self, question: Question) -> Future[PackedEpisode]: ...

    def stop(self) -> None: ...


def by_scene(questions: Iterable[Question]) -> dict[str, deque[Question]]:
    scenes: dict[str, deque[Question]] = {}
    for question in questions:
        scenes.setdefault(question.scene_id, deque()).append(question)
    return scenes


@dataclass
class _Seat:
    """A place for one worker. A lost worker's successor takes it over."""

    worker: RemoteWorker
    ready: bool = False
    failed_starts: int = 0
    scene: str | None = None
    running: dict[Future[PackedEpisode], Question] = field(default_factory=dict)


class Dispatcher:
    """Keeps `workers` workers busy with `in_flight` episodes each."""

    def __init__(self, start_worker: Callable[[int], RemoteWorker], workers: int, in_flight: int) -> None:
        self._start_worker = start_worker
        self._workers = workers
        self._in_flight = in_flight
        self._seats: list[_Seat] = []
        self._waiting: dict[str, deque[Question]] = {}
        self._suspects: deque[Question] = deque()
        self._losses: Counter[str] = Counter()

    def run(self, questions: Iterable[Question]) -> Generator[PackedEpisode, None, None]:
        """Episodes as they finish. Closing the generator stops the workers."""
        self._waiting = by_scene(questions)
        try:
            for index in range(min(self._workers, sum(map(len, self._waiting.values())))):
                self._seats.append(_Seat(self._start_worker(index)))
            while self._waiting or self._suspects or any(seat.running for seat in self._seats):
                self._hand_out()
                starting = [seat.worker.ready for seat in self._seats if not seat.ready]
                running = [future for seat in self._seats for future in seat.running]
                wait([*starting, *running], return_when=FIRST_COMPLETED)
                # Finished work comes out before any error that ends the run.
                for seat in self._seats:
                    yield from self._finished(seat)
                for index in range(len(self._seats)):
                    yield from self._attend(index)
        finally:
            for seat in self._seats:
                seat.worker.stop()

    def _hand_out(self) -> None:
        for _ in range(self._in_flight):
            for seat in self._seats:
                if seat.ready and len(seat.running) < self._in_flight and (question := self._next(seat)):
                    seat.running[seat.worker.submit(question)] = question

    def _next(self, seat: _Seat) -> Question | None:
        if any(self._is_suspect(question) for question in seat.running.values()):
            return None
        if not self._waiting:
            return self._suspects.popleft() if self._suspects and not seat.running else None
        if seat.scene is None or seat.scene not in self._waiting:
            taken = {other.scene for other in self._seats}
            fullest = max(self._waiting, key=lambda scene: len(self._waiting[scene]))
            seat.scene = next((scene for scene in self._waiting if scene not in taken), fullest)
        question = self._waiting[seat.scene].popleft()
        if not self._waiting[seat.scene]:
            del self._waiting[seat.scene]
        return question

    def _finished(self, seat: _Seat) -> Iterator[PackedEpisode]:
        for future in [future for future in seat.running if future.done() and not future.exception()]:
            del seat.running[future]
            yield future.result()

    def _attend(self, index: int) -> Iterator[PackedEpisode]:
        """Note a worker that has started, replace one that is lost, and raise any other error."""
        seat = self._seats[index]
        try:
            for future in [seat.worker.ready, *seat.running]:
                if future.done():
                    future.result()
                    seat.ready = True
        except WorkerLost as loss:
            failed_starts = 0 if seat.ready else seat.failed_starts + 1
            if failed_starts == _FAILED_STARTS:
                raise EqaError(f"A worker could not start: {loss}.") from None
            _log.warning("A worker was lost: %s. Its episodes start again.", loss)
            seat.worker.stop()
            self._seats[index] = _Seat(self._start_worker(index), failed_starts=failed_starts)
            yield from self._finished(seat)
            yield from self._put_back(seat.running.values(), loss)

    def _put_back(self, questions: Iterable[Question], loss: WorkerLost) -> Iterator[PackedEpisode]:
        """A question is blamed only once it has brought down a worker that ran nothing else."""
        for question in questions:
            if self._is_suspect(question):
                yield pack_failure(question, f"It ended its worker three times: {loss}")
                continue
            self._losses[question.id] += 1
            if self._is_suspect(question):
                self._suspects.append(question)
            else:
                self._waiting.setdefault(question.scene_id, deque()).append(question)

    def _is_suspect(self, question: Question) -> bool:
        return self._losses[question.id] >= _LOSSES_BEFORE_RUNNING_ALONE
