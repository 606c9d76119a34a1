"""Giving up on an agent that does not come back. Only a worker's own process may use this."""

import math
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from types import FrameType, TracebackType
from typing import TypeVar

from express_eqa.runs.clock import Clock

_Result = TypeVar("_Result")
_SECONDS_BETWEEN_LOOKS = 0.1
_GRACE_SECONDS = 10.0


def in_thread(work: Callable[[], _Result]) -> tuple[Future[_Result], threading.Thread]:
    """Unlike an executor's, this thread does not hold up the end of the process."""
    future: Future[_Result] = Future()

    def settle() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=settle, daemon=True)
    thread.start()
    return future, thread


def watched(work: Callable[[], _Result], clock: Clock, give_up: Callable[[Exception], _Result]) -> _Result:
    """The result of `work`, or once the clock has run out that of `give_up`. The work is then left behind."""
    if math.isinf(clock.shortest_limit):
        return work()
    # Native code that holds the GIL stops the loop below too. The alarm then ends the process.
    alarm = clock.shortest_limit + _GRACE_SECONDS
    signal.setitimer(signal.ITIMER_REAL, alarm)
    future, thread = in_thread(work)
    try:
        while True:
            signal.setitimer(signal.ITIMER_REAL, alarm)
            if wait([future], _SECONDS_BETWEEN_LOOKS).done:
                return future.result()
            with clock.lock:
                if timeout := clock.timeout():
                    return give_up(
                        timeout.with_traceback(_stack(sys._current_frames().get(thread.ident or 0)))
                    )
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _stack(frame: FrameType | None) -> TracebackType | None:
    stack = None
    while frame is not None:
        stack, frame = TracebackType(stack, frame, frame.f_lasti, frame.f_lineno), frame.f_back
    return stack
