"""Public names that are imported on first use, so that `eqa --help` stays instant."""

import importlib
from collections.abc import Callable, Mapping, Sequence


def lazy_getattr(package: str, modules: Mapping[str, Sequence[str]]) -> Callable[[str], object]:
    """A package's `__getattr__`, from the names that each of its modules gives it."""

    def get(name: str) -> object:
        for module, names in modules.items():
            if name in names:
                return getattr(importlib.import_module(f"{package}.{module}"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return get
