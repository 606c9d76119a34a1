"""Values that are dear to make, and that threads share."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Stopwatch:
    """Adds up the time during which at least one thread is inside `running`."""

    def __init__(self) -> None:
        self._inside = 0
        self._total = 0.0
        self._since = 0.0
        self._lock = threading.Lock()

    def seconds(self) -> float:
        return self._advance(0)

    @contextmanager
    def running(self) -> Iterator[None]:
        self._advance(1)
        try:
            yield
        finally:
            self._advance(-1)

    def _advance(self, entering: int) -> float:
        with self._lock:
            now = time.monotonic()
            self._total += (now - self._since) * (self._inside > 0)
            self._since, self._inside = now, self._inside + entering
            return self._total


MAKING = Stopwatch()
"""Runs while any lazy value of this process is being made."""


class Lazy(Generic[Value]):
    """A value that is made once, by the first thread to need it."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make
        self._made: list[Value] = []
        self._lock = threading.Lock()

    def __call__(self) -> Value:
        with self._lock:
            if not self._made:
                with MAKING.running():
                    self._made.append(self._make())
            return self._made[0]
