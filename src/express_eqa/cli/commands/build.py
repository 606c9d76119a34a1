"""eqa build: make a benchmark from your own scenes."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from express_eqa.cli.commands.run import BaseUrlOption, ConfigOption, ModelOption, SetOption, settings_from
from express_eqa.cli.commands.score import JsonOption


def register(app: typer.Typer) -> None:
    app.command()(build)


def build(
    scenes: Annotated[Path, typer.Option(metavar="ROOT", help="Every scene below this folder is used.")],
    out: Annotated[Path, typer.Option(metavar="DATASET", help="A folder for the set, or its .json file.")],
    trajectories: Annotated[int, typer.Option(min=1, metavar="N", help="How many in each scene.")] = 21,
    pairs_per_view: Annotated[
        int, typer.Option(min=1, metavar="N", help="What a model writes at each goal.")
    ] = 3,
    source: Annotated[
        Literal["auto", "annotations", "model"],
        typer.Option(help="Who writes the questions. auto takes annotations where a scene has them."),
    ] = "auto",
    record: Annotated[bool, typer.Option(help="Write each trajectory's frames and video.")] = True,
    seed: Annotated[int, typer.Option(min=0, metavar="S", help="The same seed gives the same set.")] = 0,
    config: ConfigOption = None,
    assignments: SetOption = None,
    models: ModelOption = None,
    base_url: BaseUrlOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record trajectories, write questions at their goals, and filter them. Run again, it resumes or adds."""
    from express_eqa.workflows import build as workflow

    given = settings_from(config, assignments, models, {"models.base_url": base_url})
    settings = workflow.BuildSettings(
        trajectories=trajectories,
        pairs_per_view=pairs_per_view,
        source=source,
        record=record,
        seed=seed,
        scene=given.scene,
    )
    result = workflow.build(scenes, out, settings, given.models)
    if as_json:
        print(result.model_dump_json(indent=2))
        return
    print(f"{result.dataset}: kept {result.questions} of {result.written} questions")
    for name, count in result.rejected.items():
        print(f"  {name}: {count}")
