"""Gives Gymnasium the id `EQA-v0`, without importing it for those who do not train."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def register_environment() -> None:
    """Now if Gymnasium is loaded, or else as soon as it is.

    `gymnasium.make("express_eqa:EQA-v0")` only imports this package, which does nothing a second time.
    """
    if gymnasium := sys.modules.get("gymnasium"):
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _AfterGymnasium())


def _register(gymnasium: ModuleType) -> None:
    if "EQA-v0" not in gymnasium.registry:
        gymnasium.register("EQA-v0", "express_eqa.training.environment:EqaEnv")


class _AfterGymnasium:
    """An import hook that leaves the finding to the other finders, and adds one call to the loading."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        others = (finder for finder in sys.meta_path if not isinstance(finder, _AfterGymnasium))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is not None and spec.loader is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:
                    _register(module)

            loader.exec_module = execute_and_register
        return spec
