"""numba's decorators, with the functions' types kept.

No option here reorders arithmetic, so a frame does not depend on the processor's instruction set. With
numpy's error model, dividing by zero gives infinity and costs no test.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_EDITION = hashlib.sha256(_SOURCES).hexdigest()[:8]


def kernel(function: _Function) -> _Function:
    """Called from Python: kept on disk once compiled, and run without the GIL."""
    # numba notices a change only to a kernel's own file, and most of its code is in the others.
    function.__qualname__ += f"_{_EDITION}"
    return cast("_Function", numba.njit(error_model="numpy", cache=True, nogil=True)(function))


def helper(function: _Function) -> _Function:
    """Called from kernels only, and merged into them. It cannot allocate, so it counts no references."""
    unwrapped = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(
        "_Function", numba.njit(error_model="numpy", forceinline=True, _nrt=False, **unwrapped)(function)
    )
