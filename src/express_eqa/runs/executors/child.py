"""The program of a worker process: a thread for each question that comes down the pipe."""

import faulthandler
import logging
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.runs.worker import Worker


class _Child:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._sending = threading.Lock()

    def serve(self) -> None:
        """The main thread only listens, so it notices at once when the driver has gone."""
        try:
            self._answer(None, partial(self._start, self._connection.recv()))
            while True:
                question: Question = self._connection.recv()
                work = partial(self._worker.run, question)
                threading.Thread(target=self._answer, args=(question.id, work), daemon=True).start()
        except (EOFError, OSError):
            _die()

    def _start(self, job: bytes) -> None:
        self._worker = Worker(pickle.loads(job))

    def _answer(self, key: str | None, work: Callable[[], object]) -> None:
        try:
            outcome = work()
        except EqaError as error:
            outcome = EqaError(str(error))
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        try:
            with self._sending:
                self._connection.send((key, outcome))
        except OSError:
            _die()


def _die() -> None:
    """End this process and those that its agents started: the driver gave it a group of its own."""
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("express_eqa").setLevel(int(sys.argv[2]))
    faulthandler.enable()
    # Workers are killed, not ended, so what an agent prints must not wait in a buffer.
    sys.stdout = sys.stderr
    _connection = Connection(int(sys.argv[1]))
    # The driver learns of a crash by the pipe's closing, so no process that an agent starts may hold it.
    os.set_inheritable(_connection.fileno(), False)
    os.register_at_fork(after_in_child=_connection.close)
    _Child(_connection).serve()
