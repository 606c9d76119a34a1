"""eqa compare: runs side by side, with paired differences."""

from pathlib import Path
from typing import Annotated

import typer

from express_eqa.cli.commands import score as shared
from express_eqa.cli.output import deliver


def register(app: typer.Typer) -> None:
    app.command()(compare)


def compare(
    runs: Annotated[list[Path], typer.Argument(help="Run folders. The first is the baseline.")],
    judge: shared.JudgeOption = None,
    grounding: shared.GroundingOption = None,
    metrics: shared.MetricOption = None,
    force: Annotated[bool, typer.Option("--force", help="Go on although protocol or judge differ.")] = False,
    base_url: shared.BaseUrlOption = None,
    config: shared.ConfigOption = None,
    assignments: shared.SetOption = None,
    style: shared.FormatOption = "text",
    as_json: shared.JsonOption = False,
) -> None:
    """Tabulate runs as they were last scored, with each one's paired difference from the first."""
    from express_eqa.scoring.tables import format_comparison
    from express_eqa.workflows import compare as workflow

    settings = shared.judge_settings(config, assignments, base_url)
    comparison = workflow.compare(
        runs,
        judge or settings.judge,
        grounding or settings.grounding,
        settings.models,
        force,
        **shared.components_of(settings, metrics),
    )
    deliver(
        (comparison.model_dump_json(indent=2) if as_json else format_comparison(comparison, style)) + "\n"
    )
