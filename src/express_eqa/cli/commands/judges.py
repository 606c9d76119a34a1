"""eqa judges: find out how far a judge can be trusted."""

from pathlib import Path
from typing import Annotated

import typer

from express_eqa.base.errors import EqaError
from express_eqa.cli.commands import score as shared
from express_eqa.scoring.formats import render


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Find out how far a judge can be trusted.")
    group.command("test")(audit)
    group.command()(agree)
    app.add_typer(group, name="judges")


def audit(
    dataset: Annotated[
        Path | None, typer.Argument(help="Questions with evidence boxes. Left out, houses are generated.")
    ] = None,
    scenes: Annotated[Path | None, typer.Option(help="The dataset's scenes, if not beside it.")] = None,
    marked: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Test correctness on answers that a judge has marked.")
    ] = None,
    frames: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Test grounding on frames that are labelled.")
    ] = None,
    scale: Annotated[
        str | None, typer.Option(help="Of --marked: express-bench or openeqa. Left out, the types decide.")
    ] = None,
    held_out: Annotated[
        bool, typer.Option("--held-out", help="Leave out what the local judge's fitting scripts would use.")
    ] = False,
    judge: shared.JudgeOption = None,
    houses: Annotated[int, typer.Option(min=1, help="How many to generate. Each gives about 45 cases.")] = 8,
    seed: Annotated[int, typer.Option(min=0, help="Of the first house, and of the choice of cases.")] = 2000,
    base_url: shared.BaseUrlOption = None,
    config: shared.ConfigOption = None,
    assignments: shared.SetOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Mark responses and views whose labels are known, and print how often the judge agrees."""
    from express_eqa.scoring.audit.agreement import confusion_tables
    from express_eqa.scoring.audit.frames import FramesAudit, frames_table
    from express_eqa.scoring.audit.marked import MarkedAudit, marked_table
    from express_eqa.workflows.judges import JudgeAudit, audit_frames, audit_judge, audit_marked

    if sum(source is not None for source in (dataset, marked, frames)) > 1:
        raise EqaError("Give only one of DATASET, --marked and --frames.")
    if scale and not marked:
        raise EqaError("--scale goes with --marked.")
    if held_out and not (marked or frames):
        raise EqaError("--held-out goes with --marked or --frames.")
    settings = shared.judge_settings(config, assignments, base_url)
    spec, models, own = judge or settings.judge, settings.models, settings.judge_settings
    found: MarkedAudit | FramesAudit | JudgeAudit
    if marked:
        found = audit_marked(marked, spec, models, judge_settings=own, scale=scale, held_out=held_out)
        tables = [marked_table(found)]
    elif frames:
        found = audit_frames(frames, spec, models, judge_settings=own, held_out=held_out)
        tables = [frames_table(found)]
    else:
        found = audit_judge(dataset, scenes, spec, houses, seed, models, judge_settings=own)
        tables = confusion_tables([found.correctness, found.grounding])
    print(found.model_dump_json(indent=2) if as_json else f"Judge {found.judge}\n\n{render(tables, 'text')}")


def agree(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    judges: Annotated[list[str], typer.Argument(help="Each as for --judge: local, given, openai:MODEL, ...")],
    base_url: shared.BaseUrlOption = None,
    config: shared.ConfigOption = None,
    assignments: shared.SetOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Print how judges agree on a run, with each other and with the evidence rule.

    Settings under `judge.` are the last judge's.
    """
    from express_eqa.scoring.audit.agreement import confusion_tables
    from express_eqa.scoring.tables import judges_table
    from express_eqa.workflows.judges import compare_judges

    settings = shared.judge_settings(config, assignments, base_url)
    found = compare_judges(run, judges, settings.models, judge_settings=settings.judge_settings)
    tables = [judges_table(found.scores), *confusion_tables(found.agreements)]
    print(found.model_dump_json(indent=2) if as_json else render(tables, "text"))
