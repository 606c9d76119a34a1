"""eqa review: a person filters a question set in the browser."""

from pathlib import Path
from typing import Annotated

import typer

from express_eqa.cli.commands.run import ConfigOption, SetOption, settings_from

DatasetArgument = Annotated[Path, typer.Argument(help="A question file in any known format, or its folder.")]
ScenesOption = Annotated[
    Path | None,
    typer.Option(
        metavar="ROOT", help="The scenes' folder. Unless given, the set's own or the one it was built from."
    ),
]
PortOption = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 is any free port.")]
NoBrowserOption = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]


def register(app: typer.Typer) -> None:
    app.command()(review)


def review(
    dataset: DatasetArgument,
    scenes: ScenesOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="For the accepted questions: NAME.accepted.json unless given."),
    ] = None,
    decisions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where decisions go: NAME.review.json unless given.")
    ] = None,
    config: ConfigOption = None,
    assignments: SetOption = None,
    port: PortOption = 0,
    no_browser: NoBrowserOption = False,
) -> None:
    """Accept, reject and edit questions on a local page. The set's own file is never changed."""
    from express_eqa.workflows import review as workflow

    counts = workflow.review(
        dataset,
        scenes=scenes,
        decisions=decisions,
        out=out,
        scene_settings=settings_from(config, assignments, None, {}).scene,
        port=port,
        open_browser=not no_browser,
    )
    print(", ".join(f"{count:,} {status}" for status, count in sorted(counts.items())) + ".")
