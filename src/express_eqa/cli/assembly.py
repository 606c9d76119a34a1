"""Gathers the commands: each module in `commands` registers its own."""

import importlib
import pkgutil
from typing import Annotated

import typer

from express_eqa import __version__
from express_eqa.cli import commands


def _show_version(asked: bool) -> None:
    if asked:
        print(f"express-eqa {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Embodied question answering: an agent explores a 3D home and answers from what it saw."""


def gather_commands() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_options)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app
