"""Putting several inputs, from one call or from several threads, through a model in one pass."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from typing import Any, Generic, NamedTuple, TypeVar

from express_eqa.models.hardware import Precision

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batching(NamedTuple):
    """How inputs share a pass through the model, without their company changing a result."""

    size: int
    padded: bool
    """Every pass has the full size, since a floating product's rounding depends on its shape."""

    @classmethod
    def of(cls, device: str, precision: Precision) -> "Batching":
        if device.startswith("cuda"):
            return cls(8, padded=True)
        # Integer sums are exact. In floating types a CPU would pay in full for the padding.
        return cls(4 if precision == "int8" else 1, padded=False)

    def map(self, compute: Callable[[list[Any]], Iterable[Any]], items: list[Any]) -> list[Any]:
        results = []
        for start in range(0, len(items), self.size):
            batch = items[start : start + self.size]
            results += list(compute(batch + batch[:1] * (self.padded * (self.size - len(batch)))))[
                : len(batch)
            ]
        return results


class Batcher(Generic[Item, Result]):
    """Whichever thread gets `lock` does all that came in meanwhile. None waits for a batch to fill."""

    def __init__(
        self, compute: Callable[[list[Item]], Sequence[Result]], size: int, lock: threading.Lock
    ) -> None:
        self._compute = compute
        self._size = size
        self._lock = lock
        self._waiting: deque[tuple[Item, Future[Result]]] = deque()

    def __call__(self, item: Item) -> Result:
        own: Future[Result] = Future()
        self._waiting.append((item, own))
        with self._lock:
            while not own.done():
                self._do([self._waiting.popleft() for _ in range(min(self._size, len(self._waiting)))])
        return own.result()

    def _do(self, batch: list[tuple[Item, Future[Result]]]) -> None:
        try:
            results = self._compute([item for item, _ in batch])
        except BaseException as error:
            for _, future in batch:
                future.set_exception(error)
        else:
            for (_, future), result in zip(batch, results, strict=True):
                future.set_result(result)
