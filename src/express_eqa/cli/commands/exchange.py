"""eqa export, import and merge: moving results between folders and code bases."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from express_eqa.cli.commands import run as options
from express_eqa.cli.commands.score import GroundingOption, JsonOption, JudgeOption, MetricOption
from express_eqa.cli.output import deliver


def register(app: typer.Typer) -> None:
    app.command()(export)
    app.command("import")(import_)
    app.command()(merge)


def export(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    style: Annotated[
        Literal["jsonl", "openeqa"],
        typer.Option("--format", help="Our JSON Lines, or the list that OpenEQA's own scorer reads."),
    ] = "jsonl",
    out: Annotated[Path | None, typer.Option(help="A file to write, in place of standard output.")] = None,
) -> None:
    """Print a run's results, a record for each episode."""
    from express_eqa.workflows import export as workflow

    records = workflow.export(run, style)
    documents = [json.dumps(records, indent=2)] if style == "openeqa" else map(json.dumps, records)
    deliver("".join(f"{document}\n" for document in documents), out)


def import_(
    file: Annotated[
        Path,
        typer.Argument(
            help="A file or folder of results: ours, or those of Fine-EQA, OpenEQA, 3D-Mem, Pred-EQA, "
            "ToolEQA or MemoryEQA."
        ),
    ],
    dataset: Annotated[Path, typer.Option(help="The question file that they answer.")],
    out: options.OutOption,
    scenes: Annotated[
        Path | None,
        typer.Option(metavar="ROOT", help="With the scenes, final poses are rendered and judged."),
    ] = None,
    marks: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Their authors' marks, which become the run's judge.")
    ] = None,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its name in tables. The file's name unless set.")
    ] = None,
    config: options.ConfigOption = None,
    assignments: options.SetOption = None,
    base_url: options.BaseUrlOption = None,
    judge: JudgeOption = None,
    grounding: GroundingOption = None,
    metrics: MetricOption = None,
    no_score: options.NoScoreOption = False,
    as_json: JsonOption = False,
) -> None:
    """Make a run from results produced elsewhere, and score it."""
    from express_eqa.workflows.exchange import import_results

    given = {"models.base_url": base_url, "judge": judge, "grounding": grounding}
    settings = options.settings_from(config, assignments, None, given)
    settings = settings.model_copy(update={"metrics": (*settings.metrics, *(metrics or ()))})
    result = import_results(
        file,
        dataset=dataset,
        scenes=scenes,
        marks=marks,
        out=out,
        agent=agent,
        settings=settings,
        score=not no_score,
    )
    options.show_result(result, as_json)


def merge(
    shards: Annotated[list[Path], typer.Argument(help="The folders that `eqa run --shard` wrote.")],
    out: options.OutOption,
    as_json: JsonOption = False,
) -> None:
    """Join the shards of a run. Gaps are named, and exit with 1."""
    from express_eqa.workflows import exchange as workflow

    merged = workflow.merge(shards, out)
    print(json.dumps(dataclasses.asdict(merged), indent=2) if as_json else f"{out} holds {merged}")
    raise typer.Exit(1 if merged.unfinished or merged.failed else 0)
