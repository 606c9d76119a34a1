"""Workers in processes on this machine.

They are plain subprocesses, so a user's script needs no `__main__` guard, and each is told its share of the
threads before any library loads. A worker exits as soon as its pipe closes, however the driver ended.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import cloudpickle

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.runs.executors.dispatch import WorkerLost, WorkerStuck
from express_eqa.runs.outcome import Outcome
from express_eqa.runs.worker import Job

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")
_STDERR = 2


def thread_limits(threads: int) -> dict[str, str]:
    """The environment that holds torch, numba and BLAS to `threads` each."""
    return dict.fromkeys(_THREAD_VARIABLES, str(max(1, threads)))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ProcessWorker:
    def __init__(self, job: Job, threads: int | None) -> None:
        self.ready: Future[Any] = Future()
        self._futures: dict[str | None, Future[Any]] = {None: self.ready}
        self._loss: WorkerLost | None = None
        self._guard = threading.Lock()
        packed_job = _pickled(job)
        level = str(logging.getLogger("express_eqa").getEffectiveLevel())
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "express_eqa.runs.executors.child", str(theirs.fileno()), level],
                cwd=job.working_folder,
                pass_fds=[theirs.fileno()],
                env={
                    **(thread_limits(threads) if threads is not None else {}),
                    **os.environ,
                    "PYTHONPATH": os.pathsep.join(str(Path(each).absolute()) for each in sys.path),
                },
                stdin=subprocess.DEVNULL,
                stdout=_STDERR,
                # Ctrl-C then reaches the driver alone, which stops the workers without a traceback each.
                process_group=0,
            )
        self._send(packed_job)
        self._receiver = threading.Thread(target=self._receive, daemon=True)
        self._receiver.start()

    def submit(self, question: Question) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        with self._guard:
            if self._loss:
                future.set_exception(self._loss)
            else:
                self._futures[question.id] = future
        self._send(question)
        return future

    def stop(self) -> None:
        # The whole group, for whatever an agent has started.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._receiver.join()
        self._connection.close()

    def _send(self, message: object) -> None:
        # A broken pipe is the receiver's to report.
        with suppress(OSError):
            self._connection.send(message)

    def _receive(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                key, outcome = self._connection.recv()
                future = self._futures.pop(key)
                if isinstance(outcome, EqaError):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)
        loss = _loss(self._process.wait())
        with self._guard:
            self._loss = loss
            for future in self._futures.values():
                future.set_exception(self._loss)


def _pickled(job: Job) -> bytes:
    """With the classes that a script or notebook defines, which a worker could not import."""
    try:
        return bytes(cloudpickle.dumps(job))
    except Exception as error:
        raise EqaError(
            f"The agent or a setting cannot be sent to a worker process: {error}. "
            "Give the agent's class, or run it in this process with in_process=True."
        ) from error


def _loss(code: int) -> WorkerLost:
    if code == -signal.SIGALRM:
        return WorkerStuck("its process was stuck in native code for longer than the time limit")
    if code < 0:
        return WorkerLost(f"its process was killed by signal {-code} ({signal.strsignal(-code)})")
    return WorkerLost(f"its process exited with code {code}")
