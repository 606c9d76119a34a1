"""eqa dataset: describe and check a question set."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from express_eqa.benchmarks.reading import read_question_set
from express_eqa.benchmarks.statistics import DatasetStatistics, describe
from express_eqa.cli.commands.run import ConfigOption, SetOption, settings_from

if TYPE_CHECKING:
    from express_eqa.workflows.dataset_check import DatasetCheck

_MAX_LISTED = 10
_Dataset = Annotated[Path, typer.Argument(help="A question file in any known format, or its folder.")]
_Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Describe and check a question set.")
    group.command()(stats)
    group.command()(check)
    app.add_typer(group, name="dataset")


def stats(
    dataset: _Dataset,
    as_json: _Json = False,
    plot: Annotated[
        Path | None, typer.Option(help="Also draw the figures, to a PNG, SVG or PDF file.")
    ] = None,
    config: ConfigOption = None,
    assignments: SetOption = None,
) -> None:
    """Count questions, trajectories, scenes and types, and summarise path lengths and steps."""
    # Loading settings imports the agents, which takes longer than reading the set.
    settings = settings_from(config, assignments, None, {}) if config or assignments else None
    chosen = (settings.benchmark, settings.benchmark_settings) if settings else (None, None)
    questions = read_question_set(dataset, *chosen, to_explore=False).questions
    if plot:
        from express_eqa.benchmarks.plots import plot_statistics

        plot_statistics(questions, plot)
    statistics = describe(questions)
    print(statistics.model_dump_json(indent=2) if as_json else _statistics_text(statistics))


def check(
    dataset: _Dataset,
    scenes: Annotated[
        Path | None,
        typer.Option(help="The folder that scene ids are relative to. By default, the set's own."),
    ] = None,
    sheet: Annotated[Path, typer.Option(help="Where to draw a sample of the goal views.")] = Path(
        "goal-views.png"
    ),
    no_sheet: Annotated[bool, typer.Option("--no-sheet", help="Draw none.")] = False,
    as_json: _Json = False,
    config: ConfigOption = None,
    assignments: SetOption = None,
) -> None:
    """Check scenes, poses, distances, recorded actions and evidence. Exits 1 if anything is amiss."""
    from express_eqa.workflows.dataset_check import check_dataset

    result = check_dataset(
        dataset, scenes, None if no_sheet else sheet, settings_from(config, assignments, None, {})
    )
    print(result.model_dump_json(indent=2) if as_json else _check_text(result))
    raise typer.Exit(0 if result.ok else 1)


def _check_text(result: "DatasetCheck") -> str:
    lines = [
        f"{result.questions:,} questions in {result.scenes:,} scenes, {len(result.missing_scenes):,} missing"
    ]
    for name, totals in result.checks.items():
        passed = (
            f"{totals.checked - totals.failed:,} of {totals.checked:,} pass"
            if totals.checked
            else "nothing to check"
        )
        error = (
            "" if totals.largest_error is None else f", largest error {totals.largest_error * 1000:,.2f} mm"
        )
        lines.append(f"{name:<18}{passed}{error}")
    for faults in (
        [f"Missing scene: {scene_id}" for scene_id in result.missing_scenes],
        [f"Unreadable scene {scene_id}: {cause}" for scene_id, cause in result.unreadable_scenes.items()],
        [f"Question {each.question_id}, {each.check}: {each.problem}" for each in result.problems],
    ):
        lines += faults[:_MAX_LISTED]
        if len(faults) > _MAX_LISTED:
            lines.append(f"... and {len(faults) - _MAX_LISTED:,} more, which --json lists")
    if result.contact_sheet:
        lines.append(f"Goal views: {result.contact_sheet}")
    return "\n".join([*lines, "OK" if result.ok else "FAILED"])


def _statistics_text(statistics: DatasetStatistics) -> str:
    lines = [
        f"{statistics.benchmark}: {statistics.questions:,} questions, "
        f"{statistics.trajectories:,} trajectories, {statistics.scenes:,} scenes; "
        f"{statistics.with_evidence:,} with evidence boxes",
        "",
        *(f"{name:<26}{n:>8,}{n / statistics.questions:>8.1%}" for name, n in statistics.types.items()),
        "",
        f"{'':<26}{'min':>8}{'median':>8}{'mean':>8}{'max':>8}",
    ]
    for label, spread in (
        ("path length (m)", statistics.path_length),
        ("steps", statistics.steps),
        ("words in the question", statistics.question_words),
        ("words in the answer", statistics.answer_words),
    ):
        cells = "".join(f"{value:>8.2f}" for _, value in spread) if spread else "  not in this file"
        lines.append(f"{label:<26}{cells}")
    return "\n".join(lines)
