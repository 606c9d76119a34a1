"""eqa run: an agent answers a question set."""

import json
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from express_eqa.base.errors import EqaError
from express_eqa.cli.commands.score import GroundingOption, JsonOption, JudgeOption, MetricOption

if TYPE_CHECKING:
    from express_eqa.runs.settings import RunSettings
    from express_eqa.workflows.run_result import RunResult

_SETTING_OPTIONS = {
    "base_url": "models.base_url",
    "perception": "agent.perception",
    "max_steps": "protocol.max_steps",
    "seed": "seed",
    "judge": "judge",
    "grounding": "grounding",
    "metrics": "metrics",
}
_PASSED_ON = (
    "dataset", "scenes", "out", "agent", "types", "scene_ids", "ids", "limit", "skip_missing", "retry_failed",
    "accept_changes", "workers", "in_flight", "ray", "in_process",
)  # fmt: skip


def _in_panel(panel: str) -> Any:
    return lambda *names, **options: typer.Option(*names, rich_help_panel=panel, **options)


_choosing, _setting, _scaling = map(_in_panel, ("Questions", "Settings", "Scale"))

ScenesOption = Annotated[
    Path, typer.Option(metavar="ROOT", help="The folder that scene ids are relative to.")
]
OutOption = Annotated[Path, typer.Option(metavar="RUN", help="The run folder to write.")]
NoScoreOption = Annotated[bool, typer.Option("--no-score", help="Leave judging to `eqa score`.")]
ConfigOption = Annotated[
    Path | None, _setting(metavar="FILE", help="Settings in YAML. Options override them.")
]
SetOption = Annotated[
    list[str] | None, _setting("--set", metavar="KEY=VALUE", help="Any one setting, by its dotted key.")
]
ModelOption = Annotated[
    list[str] | None,
    _setting(
        "--model", metavar="[ROLE=]SPEC", help="hf:REPO or openai:MODEL, for every chat role or for one."
    ),
]
BaseUrlOption = Annotated[str | None, _setting(metavar="URL", help="The server of openai: models.")]
PerceptionOption = Annotated[
    str | None, _setting(metavar="MODE", help="embedding (the default, for a CPU) or vlm (the paper's).")
]
MaxStepsOption = Annotated[int | None, _setting(metavar="N", help="Cap each episode's step budget.")]
SeedOption = Annotated[
    int | None, _setting(metavar="S", help="The same seed gives the same run. 0 unless set.")
]


def register(app: typer.Typer) -> None:
    app.command()(run)


def run(
    dataset: Annotated[Path, typer.Argument(help="A question file in any known format, or its folder.")],
    out: OutOption,
    scenes: Annotated[
        Path | None,
        typer.Option(
            metavar="ROOT", help="The folder that scene ids are relative to. Sets that we made know theirs."
        ),
    ] = None,
    agent: Annotated[
        str, typer.Option(metavar="NAME", help="A built-in or installed agent, or module:Class.")
    ] = "fine-eqa",
    limit: Annotated[int | None, _choosing(metavar="N", help="Only the first N questions.")] = None,
    types: Annotated[
        list[str] | None, _choosing("--type", metavar="T", help="Only this type. Repeatable.")
    ] = None,
    scene_ids: Annotated[
        list[str] | None, _choosing("--scene", metavar="S", help="Only this scene. Repeatable.")
    ] = None,
    ids: Annotated[
        list[str] | None, _choosing("--id", metavar="I", help="Only this question. Repeatable.")
    ] = None,
    skip_missing: Annotated[
        bool, _choosing("--skip-missing", help="Leave out scenes that you lack.")
    ] = False,
    retry_failed: Annotated[bool, _choosing("--retry-failed", help="Run failed episodes again.")] = False,
    accept_changes: Annotated[
        bool, _setting("--accept-changes", help="Resume although code, a server or weights have changed.")
    ] = False,
    preset: Annotated[
        str | None, _setting(metavar="NAME", help="paper: its perception and judge, and gpt-4o-mini.")
    ] = None,
    config: ConfigOption = None,
    assignments: SetOption = None,
    models: ModelOption = None,
    base_url: BaseUrlOption = None,
    perception: PerceptionOption = None,
    max_steps: MaxStepsOption = None,
    seed: SeedOption = None,
    workers: Annotated[int | None, _scaling(metavar="N", help="Worker processes.")] = None,
    in_flight: Annotated[
        int | None, _scaling(metavar="N", help="Episodes at once in each worker: 8 with a server, or else 1.")
    ] = None,
    ray: Annotated[str | None, _scaling(metavar="ADDRESS", help="Run on this Ray cluster.")] = None,
    shard: Annotated[str | None, _scaling(metavar="I/N", help="Only part I (from 0) of N.")] = None,
    in_process: Annotated[
        bool, _scaling("--in-process", help="Run the agent in this process, for a debugger.")
    ] = False,
    judge: JudgeOption = None,
    metrics: MetricOption = None,
    grounding: GroundingOption = None,
    no_score: NoScoreOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run an agent on a question set, then score it. The same command resumes."""
    arguments = run_arguments(locals())
    from express_eqa.workflows import run as workflow

    # What an agent prints must not spoil the JSON.
    with redirect_stdout(sys.stderr):
        result = workflow.run(**arguments)
    show_result(result, as_json)


def run_arguments(given: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `express_eqa.run`, from this command's by their names."""
    options = {key: given[name] for name, key in _SETTING_OPTIONS.items()}
    return {name: given[name] for name in _PASSED_ON} | {
        "settings": settings_from(
            given["config"], given["assignments"], given["models"], options, given["preset"]
        ),
        "shard": None if given["shard"] is None else parse_shard(given["shard"]),
        "score": not given["no_score"],
    }


def settings_from(
    config: Path | None,
    assignments: list[str] | None,
    models: list[str] | None,
    options: dict[str, Any],
    preset: str | None = None,
) -> "RunSettings":
    """`options` are the values of single options by their settings' keys, None where not given."""
    from express_eqa.runs.config import load_settings, parse_assignments

    given = {key: value for key, value in options.items() if value not in (None, [])}
    overrides = parse_assignments(assignments or []) | given
    return load_settings(config, preset=preset, models=models or [], overrides=overrides)


def show_result(result: "RunResult", as_json: bool) -> None:
    print(json.dumps(result.to_json(), indent=2) if as_json else result.to_text())
    raise typer.Exit(0 if result.succeeded else 1)


def parse_shard(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", text)):
        raise EqaError(f"--shard takes I/N with I from 0 to N - 1, as in 0/4, not {text!r}.")
    return int(match[1]), int(match[2])
