"""What paid calls have cost, and the cap on it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Protocol

from filelock import FileLock

from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically


class SpendingCapReached(EqaError):
    """No further paid call will be made. What has finished is kept."""


def enforce_cap(spent: float, cap: float | None) -> None:
    if cap is not None and spent >= cap:
        raise SpendingCapReached(
            f"Stopped at the spending cap of ${cap:g}, with ${spent:.4f} spent. "
            "Raise spending_cap and repeat the command to go on."
        )


class Account(Protocol):
    def add(self, dollars: float, unless_at: float | None = None) -> float:
        """In one step, add `dollars` unless the total has reached `unless_at`. Gives the total before."""


class Ledger:
    """A running total in dollars. Processes that are given the same `path` share it."""

    def __init__(self, path: Path | None = None, spent: float = 0.0) -> None:
        self._path = path
        self._total = spent
        self._lock = threading.Lock()

    def add(self, dollars: float, unless_at: float | None = None) -> float:
        with self._lock, FileLock(f"{self._path}.lock") if self._path else nullcontext():
            if self._path and self._path.exists():
                try:
                    self._total = float(self._path.read_text())
                except ValueError:
                    raise EqaError(f"{self._path} should hold the dollars spent so far.") from None
            before = self._total
            if dollars and (unless_at is None or before < unless_at):
                self._total = round(before + dollars, 12)
                if self._path:
                    write_atomically(self._path, repr(self._total))
            return before


class Budget:
    """Lets one model's calls start while the account is under the cap.

    A call is booked when it starts, at the most that one has cost, and corrected when it ends. So calls in
    flight cannot all slip under the cap together.
    """

    def __init__(self, account: Account, cap: float) -> None:
        self._account = account
        self._cap = cap
        self._dearest: float | None = None
        self._first = threading.Lock()

    @contextmanager
    def call(self, cost: Callable[[], float]) -> Iterator[None]:
        with self._first:
            # Until the price of a call is known, they go one at a time.
            if self._dearest is None:
                with self._booked(cost):
                    yield
                return
        with self._booked(cost):
            yield

    @contextmanager
    def _booked(self, cost: Callable[[], float]) -> Iterator[None]:
        booked = self._dearest or 0.0
        enforce_cap(self._account.add(booked, self._cap), self._cap)
        try:
            yield
            self._dearest = max(self._dearest or 0.0, cost())
        finally:
            self._account.add(cost() - booked)
