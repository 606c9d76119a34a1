"""`eqa scene`: look at a scene without running an agent."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from express_eqa.world.settings import SceneSettings

UpOption = Annotated[
    str | None, typer.Option(help="The mesh file's up axis: x, y, z, -x, -y or -z. Worked out if not given.")
]
UnitsOption = Annotated[
    str | None, typer.Option(help="The mesh file's unit: m, cm, mm, in or ft. Worked out if not given.")
]


_SceneArgument = Annotated[Path, typer.Argument(help="A mesh file, or the folder that holds it.")]
_SeedOption = Annotated[int, typer.Option(metavar="S", min=0, help="Chooses the start, as in `eqa ask`.")]
_SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A scene setting, such as scene.doors=shut."),
]


def _settings(up: str | None, units: str | None, assignments: list[str] | None) -> "SceneSettings":
    from express_eqa.runs.config import load_settings, parse_assignments

    given = parse_assignments(assignments or ()) | {
        key: value for key, value in (("up", up), ("units", units)) if value
    }
    return load_settings(overrides={f"scene.{key.removeprefix('scene.')}": given[key] for key in given}).scene


def _check(
    scene: _SceneArgument,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="For the pictures. runs/scene-NAME unless set, or none with --json."
        ),
    ] = None,
    seed: _SeedOption = 0,
    up: UpOption = None,
    units: UnitsOption = None,
    assignments: _SetOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show what was made of a scene: its axis, unit and storeys, the start, and what can be reached."""
    from express_eqa.world.checking import describe_scene

    if out is None and not as_json:
        out = Path("runs", f"scene-{scene.absolute().stem}")
    result = describe_scene(scene, out, seed=seed, settings=_settings(up, units, assignments))
    typer.echo(result.model_dump_json(indent=2) if as_json else result.to_text())


def _render(
    scene: _SceneArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write rgb.png and depth.npy.")],
    position: Annotated[
        tuple[float, float, float] | None,
        typer.Option(metavar="X Y Z", help="The agent's feet, in metres, Y up. A spot indoors unless set."),
    ] = None,
    rotation: Annotated[
        tuple[float, float, float, float], typer.Option(metavar="W X Y Z", help="The default faces -Z.")
    ] = (1, 0, 0, 0),
    seed: _SeedOption = 0,
    up: UpOption = None,
    units: UnitsOption = None,
    assignments: _SetOption = None,
) -> None:
    """Write the colour and depth (in metres) that an agent standing there sees."""
    from express_eqa.world.snapshot import save_snapshot

    x, y, z = save_snapshot(scene, position, rotation, out, _settings(up, units, assignments), seed)
    typer.echo(f"Wrote {out / 'rgb.png'} and {out / 'depth.npy'}, from {x:.2f} {y:.2f} {z:.2f}.", err=True)


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Look at a scene.")
    group.command("check")(_check)
    group.command("render")(_render)
    app.add_typer(group, name="scene")
