"""eqa trajectories: data to train an agent on."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

from express_eqa.cli.commands import run as options
from express_eqa.cli.commands.score import JsonOption


def register(app: typer.Typer) -> None:
    app.command()(trajectories)


def trajectories(
    source: Annotated[Path, typer.Argument(help="A question set, for the expert's walks, or a run folder.")],
    scenes: options.ScenesOption,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    format: Annotated[
        str, typer.Option(help="steps: RGB, depth, pose and action. chat: samples for a vision model.")
    ] = "steps",
    size: Annotated[
        int | None,
        typer.Option(metavar="PIXELS", help="The frames' width: 128 for steps, the protocol's for chat."),
    ] = None,
    instances: Annotated[bool, typer.Option("--instances", help="Add each pixel's object.")] = False,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Only the first N questions.")] = None,
    types: Annotated[list[str] | None, typer.Option("--type", metavar="T", help="Only this type.")] = None,
    scene_ids: Annotated[
        list[str] | None, typer.Option("--scene", metavar="S", help="Only this scene.")
    ] = None,
    ids: Annotated[list[str] | None, typer.Option("--id", metavar="I", help="Only this question.")] = None,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Only part I (from 0) of N.")] = None,
    config: options.ConfigOption = None,
    assignments: options.SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Export walks with their frames as Parquet, for training. The same command resumes."""
    from express_eqa.training.export import export_trajectories

    done = export_trajectories(
        source,
        scenes=scenes,
        out=out,
        format=format,
        size=size,
        instances=instances,
        settings=options.settings_from(config, assignments, None, {}),
        types=types,
        scene_ids=scene_ids,
        ids=ids,
        limit=limit,
        shard=None if shard is None else options.parse_shard(shard),
    )
    print(json.dumps(dataclasses.asdict(done), indent=2, default=str) if as_json else done)
    raise typer.Exit(1 if done.parts_waiting or (done.skipped and not done.rows + done.parts_kept) else 0)
