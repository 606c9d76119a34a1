"""Finding agents, judges, metrics, benchmarks, model providers and sensors: ours and users' alike.

A component is a class with its kind's methods. It may have a `version`, and a nested pydantic model
`Settings`, of which its constructor then gets an instance as `settings`.
"""

import copy
import difflib
import importlib
import inspect
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, Field, JsonValue, ValidationError

from express_eqa.base.code_hash import code_hash
from express_eqa.base.dotted import flatten, validate
from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.base.schema import Record

_imported_here: set[str] = set()


class ComponentRecord(Record):
    """What is stored of a component, to tell whether two results came from the same one."""

    name: str
    version: str = "1"
    code: str | None = None
    """A hash of a user's source. Ours are told apart by their version."""
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    """By dotted key."""


@dataclass(frozen=True)
class Component:
    """A component that has been found and checked, but not yet made."""

    kind: str
    name: str
    source: Any
    """Its class, or an instance that the user made."""
    built_in: bool = False
    is_the_callers: bool = False
    """The calling program made or imported it, so the two may share state."""

    @property
    def cls(self) -> Any:
        return self.source if inspect.isclass(self.source) else type(self.source)

    @property
    def can_be_imported(self) -> bool:
        """Whether another process finds it by its name."""
        module = sys.modules.get(self.cls.__module__)
        named = self.source is getattr(module, self.cls.__qualname__, None)
        return named and self.cls.__module__ != "__main__" and getattr(module, "__file__", None) is not None

    @property
    def version(self) -> str:
        return str(getattr(self.source, "version", "1"))

    @property
    def settings_type(self) -> type[BaseModel] | None:
        declared = getattr(self.source, "Settings", None)
        return declared if inspect.isclass(declared) and issubclass(declared, BaseModel) else None

    def configure(self, values: Mapping[str, Any] | None = None, prefix: str = "") -> Any:
        """Its `Settings` from `values`, nested or by dotted key. Errors put `prefix` before a key."""
        given, model = flatten(values or {}), self.settings_type
        if self.source is not self.cls:
            if given:
                raise EqaError(
                    f"The {self.kind} {self.name} was given as an object, so {prefix}{next(iter(given))} "
                    "cannot be set. Give its class."
                )
            return getattr(self.source, "settings", None)
        keys = list(setting_keys(model)) if model else []
        for key in given:
            if not any(key == known or key.startswith(f"{known}.") for known in keys):
                raise self._unknown_setting(key, keys, prefix)
        try:
            return validate(model, given) if model else None
        except ValidationError as error:
            # The value is left out of the message: it may be a key pasted in the wrong place.
            problem = error.errors()[0]
            key, cause = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
            raise EqaError(f"{prefix}{key} of the {self.kind} {self.name}: {cause}.".lstrip()) from None

    def create(self, settings: Any = None, **offered: Any) -> Any:
        """A new one. Its constructor gets those of `settings` and `offered` that it names."""
        if self.source is not self.cls:
            return copy.deepcopy(self.source)
        offered["settings"] = self.configure() if settings is None else settings
        wanted = inspect.signature(self.cls).parameters
        return self.cls(**{name: value for name, value in offered.items() if name in wanted})

    def record(self, settings: Any = None) -> ComponentRecord:
        settings = self.configure() if settings is None else settings
        values = flatten(settings.model_dump(mode="json")) if isinstance(settings, BaseModel) else {}
        code = None if self.built_in else code_hash(self.source)
        return ComponentRecord(name=self.name, version=self.version, code=code, settings=values)

    def _unknown_setting(self, key: str, keys: list[str], prefix: str) -> EqaError:
        nearest = difflib.get_close_matches(key, keys, n=1)
        hint = f" Did you mean {prefix + nearest[0]!r}?" if nearest else ""
        choices = f"It has: {', '.join(prefix + known for known in keys)}." if keys else "It has none."
        return EqaError(f"Unknown setting {prefix + key!r} for the {self.kind} {self.name}.{hint} {choices}")


@dataclass(frozen=True)
class Kind:
    """One kind of component. Packages add theirs under the entry point group `express_eqa.<name>s`."""

    name: str
    methods: tuple[str, ...]
    """What every one of them must have."""
    built_in: Mapping[str, str] = field(default_factory=dict)
    """`module:Class` by name. Nothing is imported until one is asked for."""
    offers: tuple[str, ...] = ()
    """What a constructor may ask for by name, besides `settings`."""

    def names(self) -> list[str]:
        return list(self._targets())

    def resolve(self, spec: object) -> Component:
        """The component that `spec` stands for: a name, `module:Class`, a class or an instance."""
        if isinstance(spec, Component):
            return spec
        source: object
        if isinstance(spec, str):
            target = self.built_in.get(spec) or self._targets().get(spec, spec)
            if ":" not in target:
                raise unknown_name(self.name, spec, [*self.names(), "module:Class"])
            module = target.rpartition(":")[0]
            if module not in sys.modules:
                _imported_here.add(module)
            name, source, callers = spec, self._load(spec, target), module not in _imported_here
        else:
            cls = spec if inspect.isclass(spec) else type(spec)
            target, source, callers = f"{cls.__module__}:{cls.__qualname__}", spec, True
            name = next((name for name, known in self._targets().items() if known == target), target)
        built_in = name in self.built_in and inspect.isclass(source)
        component = Component(self.name, name, source, built_in, callers and not built_in)
        self._check(component)
        return component

    def _targets(self) -> dict[str, str]:
        installed = metadata.entry_points(group=f"express_eqa.{self.name}s")
        added = {point.name: point.value for point in installed if point.name not in self.built_in}
        return {**self.built_in, **dict(sorted(added.items()))}

    def _load(self, name: str, target: str) -> type:
        module_name, _, class_name = target.rpartition(":")
        if name not in self.built_in and str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        try:
            module = importlib.import_module(module_name)
        except EqaError:
            raise
        except (Exception, SystemExit) as error:
            raise EqaError(
                f"Cannot import {module_name!r} for {self.name} {name!r}: {type(error).__name__}: {error}. "
                "Give the dotted name of a module that is installed or in the working folder, "
                f"or choose from: {', '.join(self.names())}."
            ) from error
        found = getattr(module, class_name, None)
        if not inspect.isclass(found):
            classes = dict(inspect.getmembers(module, inspect.isclass))
            fitting = [name for name, cls in classes.items() if not self._missing(cls)]
            raise unknown_name(f"class in {module_name}", class_name, fitting or classes)
        return found

    def _missing(self, source: object) -> list[str]:
        return [method for method in self.methods if not hasattr(source, method)]

    def _check(self, component: Component) -> None:
        title = f"{self.name.capitalize()} {component.name!r}"
        if missing := self._missing(component.source):
            raise EqaError(
                f"{title} lacks {', '.join(missing)}. Every {self.name} has {', '.join(self.methods)}. "
                f"These are installed: {', '.join(self.names())}."
            )
        if not inspect.isclass(component.source):
            return
        offered = (*self.offers, "settings")
        for name, parameter in inspect.signature(component.cls).parameters.items():
            starred = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            if parameter.default is parameter.empty and not starred and name not in offered:
                raise EqaError(
                    f"{title} needs the argument {name!r}. Its constructor can be given only "
                    f"{' and '.join(f'`{each}`' for each in offered)}. "
                    "Put other values in a nested pydantic model named Settings."
                )


def setting_keys(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    """Every dotted key of `model` that takes a value."""
    for name, about in model.model_fields.items():
        kinds = (about.annotation, *get_args(about.annotation))
        is_list = getattr(about.annotation, "__origin__", None) in (list, tuple, dict)
        group = next((k for k in kinds if inspect.isclass(k) and issubclass(k, BaseModel)), None)
        yield from setting_keys(group, f"{prefix}{name}.") if group and not is_list else [prefix + name]
