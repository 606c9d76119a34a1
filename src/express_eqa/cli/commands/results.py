"""eqa results: a row for each episode of some runs."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from express_eqa.base.errors import EqaError
from express_eqa.cli.output import deliver


def register(app: typer.Typer) -> None:
    app.command()(results)


def results(
    runs: Annotated[list[Path], typer.Argument(help="Run folders.")],
    style: Annotated[Literal["jsonl", "csv", "parquet"], typer.Option("--format")] = "jsonl",
    out: Annotated[Path | None, typer.Option(help="A file to write, in place of standard output.")] = None,
) -> None:
    """Print each episode's question, response, marks and metrics, as its run was last scored."""
    from express_eqa.scoring.formats import csv_rows
    from express_eqa.workflows import results as workflow

    if style == "parquet":
        if out is None and sys.stdout.isatty():
            raise EqaError("Parquet is not text. Add --out FILE, or redirect the output to a file.")
        deliver(workflow.results_parquet(runs), out)
    elif style == "csv":
        deliver(csv_rows(workflow.results(runs)).encode(), out)
    else:
        deliver("".join(json.dumps(row) + "\n" for row in workflow.results(runs)), out)
