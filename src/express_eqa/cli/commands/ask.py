"""eqa demo and eqa ask: an agent at work, with no question set needed."""

import json
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from express_eqa.base.errors import EqaError
from express_eqa.cli.commands.run import (
    BaseUrlOption,
    ConfigOption,
    MaxStepsOption,
    ModelOption,
    SeedOption,
    SetOption,
    settings_from,
)
from express_eqa.cli.commands.scene import UnitsOption, UpOption
from express_eqa.cli.commands.score import JsonOption

AgentOption = Annotated[str, typer.Option(metavar="NAME", help="A built-in agent, or module:Class.")]


def register(app: typer.Typer) -> None:
    app.command()(demo)
    app.command()(ask)


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the house and the run go.")] = Path(
        "runs/demo"
    ),
    agent: AgentOption = "scout",
    seed: Annotated[int, typer.Option(metavar="S", min=0, help="Which house to generate.")] = 0,
) -> None:
    """Make a house, have an agent answer questions in it, score it and write the report."""
    from express_eqa.workflows import demo as workflow

    result = workflow.demo(out, agent, seed)
    print(result.text)
    raise typer.Exit(0 if result.succeeded else 1)


def ask(
    scene: Annotated[Path, typer.Argument(help="A GLB, glTF, OBJ or PLY file, or the folder that holds it.")],
    questions: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[QUESTION]...",
            help="Each in quotes. Later ones start where the last ended. With none, it asks for them.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For the view, route and report. runs/ask-N unless set."),
    ] = None,
    agent: AgentOption = "scout",
    start: Annotated[
        tuple[float, float, float] | None,
        typer.Option(metavar="X Y Z", help="In metres, Y up. An open spot indoors unless set."),
    ] = None,
    up: UpOption = None,
    units: UnitsOption = None,
    config: ConfigOption = None,
    assignments: SetOption = None,
    models: ModelOption = None,
    base_url: BaseUrlOption = None,
    max_steps: MaxStepsOption = None,
    seed: SeedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Explore one scene and answer questions, each with the view that supports its answer."""
    options = {"models.base_url": base_url, "protocol.max_steps": max_steps, "seed": seed}
    settings = settings_from(config, assignments, models, options)
    from express_eqa.workflows import ask as workflow

    for question in questions or ():
        workflow.check_question(question)
    with redirect_stdout(sys.stderr):
        visit = workflow.Visit(
            scene, out=out, agent=agent, settings=settings, start=start, up=up, units=units
        )
    results = []
    for question in questions or _typed_questions():
        with redirect_stdout(sys.stderr):
            result = visit.ask(question)
        results.append(asdict(result))
        if not as_json:
            several = len(questions or ()) > 1
            print(f"> {question}\n{result.to_text()}\n" if several else result.to_text(), flush=True)
    if not results:
        raise EqaError('No question was given. Try: eqa ask SCENE "Did I leave the oven open?"')
    if as_json:
        print(json.dumps(results[0] if len(questions or ()) == 1 else results, indent=2, default=str))


def _typed_questions() -> Iterator[str]:
    """The lines of standard input. At a terminal, an empty one ends them."""
    while True:
        print("\nQuestion (Enter to finish): ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if line.strip():
            yield line
        elif not line or sys.stdin.isatty():
            return
