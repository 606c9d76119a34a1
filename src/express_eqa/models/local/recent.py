"""A small memory of recent results."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")
Value = TypeVar("Value")


class Recent(Generic[Value]):
    """Keeps the `size` values that were used last. Its owner holds a lock round it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[Hashable, Value] = OrderedDict()

    def get_all(
        self, items: Mapping[Key, Item], make: Callable[[list[Item]], Sequence[Value]]
    ) -> dict[Key, Value]:
        """The values of `items` by their keys. Those that are missing are made in one call."""
        found = {key: self._values[key] for key in items if key in self._values}
        if missing := [key for key in items if key not in found]:
            found |= zip(missing, make([items[key] for key in missing]), strict=True)
        return {key: self.get(key, partial(found.__getitem__, key)) for key in items}

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        if key not in self._values:
            self._values[key] = make()
        self._values.move_to_end(key)
        if len(self._values) > self._size:
            self._values.popitem(last=False)
        return self._values[key]
