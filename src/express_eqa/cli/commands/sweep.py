"""eqa sweep: `eqa run` for each combination of some settings."""

import csv
import inspect
import json
import sys
from contextlib import redirect_stdout
from typing import Annotated, Any

import typer

from express_eqa.base.errors import EqaError
from express_eqa.cli.commands.run import run, run_arguments
from express_eqa.cli.commands.score import FormatOption


def register(app: typer.Typer) -> None:
    app.command()(sweep)


def sweep(
    over: Annotated[
        list[str],
        typer.Option(metavar="KEY=A,B", help="A setting, seed or agent, and its values. Repeatable."),
    ],
    style: FormatOption = "text",
    **options: Any,
) -> None:
    """Run every combination of some settings, each in a folder under --out, then print one table."""
    from express_eqa.workflows import sweep as workflow

    values: dict[str, list[str | None]] = {}
    for text in over:
        key, equals, listed = (part.strip() for part in text.partition("="))
        if not equals or not listed:
            raise EqaError(f"--over takes KEY=A,B, as in seed=0,1,2, not {text!r}.")
        # Double quotes keep a value that holds a comma whole.
        parts = (part.strip() for part in next(csv.reader([listed], skipinitialspace=True)))
        values.setdefault(key, []).extend(None if part == "null" else part for part in parts if part)
    with redirect_stdout(sys.stderr):
        result = workflow.sweep(over=values, **run_arguments(options))
    print(json.dumps(result.to_json(), indent=2) if options["as_json"] else result.table(style))
    raise typer.Exit(0 if result.succeeded else 1)


# It takes all that `eqa run` takes.
_parameters = [*inspect.signature(run).parameters.values(), *inspect.signature(sweep).parameters.values()][
    :-1
]
sweep.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [each.replace(kind=each.KEYWORD_ONLY) for each in _parameters]
)
sweep.__annotations__ = {each.name: each.annotation for each in _parameters}
