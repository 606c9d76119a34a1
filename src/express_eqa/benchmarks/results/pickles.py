"""Pickles of plain data and numpy's values, read without running or importing anything that they name."""

import io
import math
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.tables import read_bytes

MAX_PICKLE_BYTES = 100_000_000
_MAX_ARRAY_VALUES = 10_000
"""A larger array is a picture or a map, which no result needs. It is read as empty."""
_MAX_READS = 30_000_000
"""The unpickler reads once or twice for each value. A long Fine-EQA run takes a few million."""


def read_pickle(path: Path) -> Any:
    """Arrays and tuples come back as lists, numpy's scalars as Python's, and a quaternion by its axes."""
    try:
        file = _Metered(read_bytes(path, MAX_PICKLE_BYTES))
        content = _Unpickler(file).load()
        if file.read(1):
            raise _RefusedError("goes on after its first pickle. Save all the results as one list")
        return content
    except _RefusedError as error:
        raise EqaError(f"{path} {error}.") from None
    except MemoryError:
        raise EqaError(f"{path} needs more memory than there is.") from None
    except EqaError:
        raise
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise EqaError(f"{path} is cut short, or is no pickle of plain data: {error!r:.100}.") from None


class _RefusedError(Exception):
    pass


class _Metered(io.BytesIO):
    reads = 0

    def read(self, size: int | None = -1) -> bytes:
        self.reads += 1
        if self.reads > _MAX_READS:
            raise _RefusedError("holds more values than any result file")
        return super().read(size)


# These stand in for numpy's own constructors, with which a crafted pickle can read any memory.
class _Dtype:
    def __init__(self, code: str, *_: object) -> None:
        self.code, self.order = code, "="

    def __setstate__(self, state: list[Any]) -> None:
        self.order = state[1]

    def values(self, data: Any, shape: list[int], order: str = "C") -> Any:
        if math.prod(max(side, 1) for side in shape) > _MAX_ARRAY_VALUES:
            return []
        if self.code[0] == "O":
            return data
        if self.code[0] not in "biufSU":
            raise _RefusedError(f"holds numpy values of the type {self.code!r:.20}, which are not plain data")
        if self.code[1:] == "0":  # An empty string.
            return ""
        values = np.frombuffer(data, np.dtype(self.order + self.code))
        return values.reshape(shape, order="F" if order == "F" else "C").tolist()


class _Array(list[Any]):
    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, state: list[Any]) -> None:
        _, shape, dtype, fortran, data = state
        self[:] = dtype.values(data, shape or [1], "F" if fortran else "C")


def _scalar(dtype: _Dtype, data: bytes = b"") -> Any:
    return dtype.values(data, [])


def _quaternion(w: float, x: float, y: float, z: float) -> dict[str, float]:
    return {"w": w, "x": x, "y": y, "z": z}


def _listed(items: object = ()) -> list[Any]:
    return items if isinstance(items, list) else []


_STAND_INS: dict[str, Callable[..., Any]] = {
    "numpy.dtype": _Dtype,
    "numpy.ndarray": _Array,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": _scalar,
    "numpy.core.numeric._frombuffer": lambda data, dtype, shape, order, *_: dtype.values(data, shape, order),
    "quaternion.quaternion": _quaternion,
    "builtins.quaternion": _quaternion,
    "builtins.set": _listed,
    "builtins.frozenset": _listed,
    "builtins.list": _listed,
    "builtins.bytes": lambda: b"",
    "_codecs.encode": lambda text, _: text.encode("latin-1"),
    "collections.OrderedDict": lambda: {},
}


class _Unpickler(pickle._Unpickler):
    """The one in Python. That in C sizes its memo by whatever a file says, and takes no other rules."""

    dispatch: ClassVar[dict[int, Any]] = dict(pickle._Unpickler.dispatch)
    stack: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        usual = module.replace("numpy._core", "numpy.core").replace("__builtin__", "builtins")
        if f"{usual}.{name}" not in _STAND_INS:
            raise _RefusedError(
                f"asks for {f'{module}.{name}'!r:.100}. Only plain data and numpy arrays are read from "
                "a pickle, since anything else could run code"
            )
        return _STAND_INS[f"{usual}.{name}"]

    def _build(self) -> None:
        state, target = self.stack.pop(), self.stack[-1]
        if not isinstance(target, _Dtype | _Array):
            raise _RefusedError("sets the attributes of something that is no numpy array")
        target.__setstate__(state)

    dispatch[pickle.BUILD[0]] = _build


def _giving_a_list(load: Callable[[Any], None]) -> Callable[[_Unpickler], None]:
    def load_list(unpickler: _Unpickler) -> None:
        load(unpickler)
        unpickler.stack[-1] = list(unpickler.stack[-1])

    return load_list


# Hashing a deeply nested tuple, as a key, would crash the interpreter.
for _code in (
    pickle.TUPLE + pickle.TUPLE1 + pickle.TUPLE2 + pickle.TUPLE3 + pickle.EMPTY_TUPLE + pickle.FROZENSET
):
    _Unpickler.dispatch[_code] = _giving_a_list(_Unpickler.dispatch[_code])
