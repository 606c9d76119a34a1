"""eqa houses: generate furnished homes and questions about them."""

from pathlib import Path
from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    app.command()(houses)


def houses(
    out: Annotated[
        Path, typer.Option(help="The folder for the scenes and questions.json. A set that is there grows.")
    ],
    count: Annotated[int, typer.Option(min=1, help="How many houses.")] = 1,
    seed: Annotated[
        int, typer.Option(min=0, help="The first house's seed. The others count up from it.")
    ] = 0,
    questions: Annotated[
        int, typer.Option(min=1, help="Questions a house. The seven types take turns.")
    ] = 14,
    storeys: Annotated[
        int, typer.Option(min=1, max=2, help="With 2, every second question starts on the other storey.")
    ] = 1,
    scan: Annotated[
        bool, typer.Option("--scan", help="The same houses and questions, with the defects of a real scan.")
    ] = False,
) -> None:
    """Generate furnished houses, with questions whose answers are known exactly."""
    from express_eqa.workflows.houses import make_houses

    print(make_houses(out, count, seed, questions, storeys=storeys, scan=scan))
