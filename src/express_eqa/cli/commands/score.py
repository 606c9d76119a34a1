"""eqa score: judge a run's answers and print its metrics."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from express_eqa.cli.output import deliver
from express_eqa.scoring.formats import Format
from express_eqa.scoring.judges.marks import Grounding

if TYPE_CHECKING:
    from express_eqa.runs.settings import RunSettings

JudgeOption = Annotated[
    str | None,
    typer.Option(
        metavar="SPEC", help="local, a rubric applied by openai:MODEL or hf:REPO, module:Class, or given."
    ),
]
GroundingOption = Annotated[
    Grounding | None,
    typer.Option(help="Who checks the last frame: the judge's vision model, or the evidence boxes."),
]
MetricOption = Annotated[
    list[str] | None,
    typer.Option("--metric", metavar="SPEC", help="A further metric: a name or module:Class. Repeatable."),
]
BaseUrlOption = Annotated[str | None, typer.Option(metavar="URL", help="The server of an openai: judge.")]
ConfigOption = Annotated[Path | None, typer.Option(help="A YAML settings file, as for `eqa run`.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="One setting, such as models.retries=2."),
]
FormatOption = Annotated[Format, typer.Option("--format", help="How to write the table.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def register(app: typer.Typer) -> None:
    app.command()(score)


def judge_settings(config: Path | None, assignments: list[str] | None, base_url: str | None) -> "RunSettings":
    from express_eqa.runs.config import load_settings, parse_assignments

    server = {"models.judge.base_url": base_url} if base_url else {}
    return load_settings(config, overrides=parse_assignments(assignments or []) | server)


def components_of(settings: "RunSettings", metrics: list[str] | None) -> dict[str, Any]:
    """The keywords that `score` and `compare` share."""
    return {
        "judge_settings": settings.judge_settings,
        "metrics": [*settings.metrics, *(metrics or ())],
        "metric_settings": settings.metric_settings,
    }


def score(
    run: Annotated[Path, typer.Argument(help="A folder that `eqa run` or `eqa import` wrote.")],
    judge: JudgeOption = None,
    grounding: GroundingOption = None,
    metrics: MetricOption = None,
    base_url: BaseUrlOption = None,
    config: ConfigOption = None,
    assignments: SetOption = None,
    style: FormatOption = "text",
    as_json: JsonOption = False,
) -> None:
    """Print a run's metrics, judging what is not judged yet (by default: local judge, model grounding)."""
    from express_eqa.scoring.tables import format_scores
    from express_eqa.workflows import score as workflow

    settings = judge_settings(config, assignments, base_url)
    scores = workflow.score(
        run,
        judge or settings.judge,
        grounding or settings.grounding or "model",
        settings.models,
        **components_of(settings, metrics),
    )
    deliver((scores.model_dump_json(indent=2) if as_json else format_scores(scores, style)) + "\n")
    raise typer.Exit(1 if scores.unjudged else 0)
