"""All that a program can rely on, as plain data. It works with any release."""

import dataclasses
import inspect

import typer
from pydantic import BaseModel

import express_eqa
from express_eqa.cli.app import build_app


def surface():
    exported = {name: getattr(express_eqa, name) for name in express_eqa.__all__}
    return {
        "callables": {
            key: value for name, thing in exported.items() for key, value in callables(name, thing)
        },
        "settings": dict(dotted(express_eqa.load_settings().model_dump(mode="json"))),
        "commands": dict(commands(typer.main.get_command(build_app()), "eqa")),
    }


def callables(name, thing):
    """Each function, class and public member, with its parameters."""
    is_made = not inspect.isclass(thing) or dataclasses.is_dataclass(thing) or issubclass(thing, BaseModel)
    yield name, parameters(thing) if is_made else []
    ours = [each for each in getattr(thing, "__mro__", ()) if each.__module__.startswith("express_eqa")]
    for member in sorted({member for each in ours for member in vars(each)}):
        if not member.startswith(("_", "model_")):
            found = getattr(thing, member)
            yield f"{name}.{member}", parameters(found) if callable(found) else []


def parameters(function):
    """(name, whether it may be given by position, whether it must be given)."""
    return [
        [each.name, each.kind is not each.KEYWORD_ONLY, each.default is each.empty]
        for each in inspect.signature(function).parameters.values()
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    ]


def dotted(values, prefix=""):
    for name, value in values.items():
        yield from dotted(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


def commands(command, name):
    """Each command's options by spelling and arguments by position, with whether they must be given."""
    options = [each for each in command.params if each.opts[0].startswith("-")]
    arguments = [each for each in command.params if each not in options]
    spellings = {flag: each.required for each in options for flag in (*each.opts, *each.secondary_opts)}
    yield name, spellings | {str(place): each.required for place, each in enumerate(arguments)}
    for child_name, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{name} {child_name}")
