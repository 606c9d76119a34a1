"""The time limits of one episode."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class EpisodeTimeout(Exception):
    """The episode, or one step of it, took too long."""


class Clock:
    """Times an episode and its present step. `excused` gives a running total of seconds that do not count."""

    def __init__(
        self,
        episode_timeout: float | None = None,
        step_timeout: float | None = None,
        excused: Callable[[], float] = lambda: 0.0,
    ) -> None:
        self._episode_timeout, self._step_timeout = episode_timeout or math.inf, step_timeout or math.inf
        self._excused = excused
        self._began = self._step_began = self._now()
        self._timeout: EpisodeTimeout | None = None
        self.lock = threading.RLock()
        """Held while the episode is being changed."""

    @property
    def shortest_limit(self) -> float:
        return min(self._episode_timeout, self._step_timeout)

    def timeout(self) -> EpisodeTimeout | None:
        """The error to fail with, from the moment that a limit is passed."""
        with self.lock:
            now = self._now()
            if not self._timeout and now - self._began > self._episode_timeout:
                self._timeout = EpisodeTimeout(f"it took over episode_timeout, {self._episode_timeout:g} s")
            if not self._timeout and now - self._step_began > self._step_timeout:
                self._timeout = EpisodeTimeout(f"a step took over step_timeout, {self._step_timeout:g} s")
            return self._timeout

    @contextmanager
    def step(self) -> Iterator[None]:
        """Round the carrying out of a decision. One that comes too late is refused."""
        with self.lock:
            if timeout := self.timeout():
                raise timeout
            yield
            self._step_began = self._now()

    def _now(self) -> float:
        return time.monotonic() - self._excused()
