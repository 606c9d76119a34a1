"""A hash of a user's code, so that a run notices an edit."""

import ast
import hashlib
import importlib.util
import inspect
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

from pydantic import BaseModel

_OURS = __name__.partition(".")[0]
_PLAIN = (bool, int, float, str, bytes, type(None))


def code_hash(source: object) -> str:
    """Of a class's modules and the user's modules that they import; of an instance, its plain values too."""
    cls = source if inspect.isclass(source) else type(source)
    files: dict[str, str] = {}
    parts = [] if source is cls else [_values(getattr(source, "__dict__", {}))]
    for each in cls.__mro__:
        module = sys.modules.get(each.__module__)
        top = each.__module__.partition(".")[0]
        if top == _OURS or top in sys.stdlib_module_names:
            continue
        file = getattr(module, "__file__", None)
        if top == "__main__" or not file or not file.endswith(".py"):
            # A script or notebook also holds the calls that start runs, which are no part of the class.
            parts += _definitions(each, set())
        else:
            depth = each.__module__.count(".") + (Path(file).stem == "__init__")
            _read_module(each.__module__, Path(file).parents[depth], top, files)
    return hashlib.sha256(repr((parts, sorted(files.items()))).encode()).hexdigest()[:16]


def _read_module(name: str, root: Path, top: str, files: dict[str, str]) -> None:
    """Beside an installed package lie libraries, and beside any other the user's own modules."""
    first = name.partition(".")[0]
    if name in files or first == _OURS or (first != top and _holds_libraries(root)):
        return
    stem = root.joinpath(*name.split("."))
    file = next((path for path in (stem / "__init__.py", Path(f"{stem}.py")) if path.is_file()), None)
    if file is None:
        return
    files[name] = importlib.util.decode_source(file.read_bytes())
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    for imported in _imports(files[name], package):
        _read_module(imported, root, top, files)


def _holds_libraries(root: Path) -> bool:
    return root.name in ("site-packages", "dist-packages") or root == Path(sysconfig.get_path("stdlib"))


def _imports(text: str, package: str) -> Iterator[str]:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except SyntaxError:
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def _definitions(thing: object, seen: set[int]) -> Iterator[str]:
    """A class's or function's code, and that of what it names in its own module."""
    thing = getattr(thing, "__func__", None) or getattr(thing, "fget", None) or thing
    if not inspect.isclass(thing) and not inspect.isfunction(thing):
        yield _values(thing)
    elif id(thing) not in seen:
        seen.add(id(thing))
        if inspect.isfunction(thing):
            yield _values(thing.__defaults__)
            for code in _code_objects(thing.__code__):
                yield code.co_code.hex() + repr(code.co_names) + _values(code.co_consts)
                for name in code.co_names:
                    value = thing.__globals__.get(name)
                    if getattr(value, "__module__", None) == thing.__module__ or name.isupper():
                        yield from _definitions(value, seen)
        elif not issubclass(thing, BaseModel):
            for name, member in vars(thing).items():
                if inspect.isfunction(member) or not name.startswith("__"):
                    yield from _definitions(member, seen)


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_objects(constant)


def _values(value: object) -> str:
    """Plain data as text. Of anything else only the type is told, since its text may hold an address."""
    if isinstance(value, dict):
        return _values(list(value.items()))
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_values, value))}]"
    if isinstance(value, set | frozenset):
        return repr(sorted(map(_values, value)))
    return repr(value) if isinstance(value, (*_PLAIN, BaseModel)) else type(value).__name__
