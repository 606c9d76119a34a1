"""Scores and comparisons as tables, in which no figure appears without its rules."""

import json
from collections.abc import Mapping, Sequence

from express_eqa.scoring.comparison import Comparison, Pairing
from express_eqa.scoring.formats import Cell, Format, Number, Table, render
from express_eqa.scoring.metrics import Column
from express_eqa.scoring.notes import IMPORTED
from express_eqa.scoring.scores import Figures, Scores, columns_of
from express_eqa.scoring.seeds import SeedGroup

_PRIVILEGED = "† Privileged: it was given what no fair agent knows."
_INTERVALS = "Brackets hold 95% intervals, clustered by trajectory. Distances are in metres."
_SPREAD = "Runs that differ only in seed share a row: the mean of their figures ± the standard deviation."
_OVERALL = "all"
_HEADINGS = (
    "Run", "Agent", "Privileged", "Type", "Minus", "Seed", "Seeds", "Episodes", "Failed", "Unjudged",
    "Models", "Perception", "Protocol", "Judge", "Grounding", "Components", "Notes",
)  # fmt: skip
_Columns = Mapping[str, Column]


def format_scores(scores: Scores, style: Format = "text") -> str:
    """One run, overall and by question type."""
    columns = _columns([scores])
    by_type = [(f"{name} (type)" if name == _OVERALL else name, f) for name, f in scores.by_type.items()]
    groups = [(_OVERALL, scores), *by_type]
    notes = [*_footnotes([scores]), *scores.notes]
    if style != "text":
        rows = [_row(scores, {"Type": name} | _figures(figures, columns), style) for name, figures in groups]
        return render([Table(rows, notes)], style)
    # A terminal is narrow, so what every row would repeat goes above and below the table.
    rows = [{"Type": name} | _figures(figures, _headline(columns)) for name, figures in groups]
    others = [
        f"{column.label}: {Number(estimate.mean, column.decimals)}"
        for key, column in columns.items()
        if not column.headline and (estimate := scores.estimate(key))
    ]
    return render([Table(rows, [*filter(None, ["   ".join(others)]), _means(scores), *notes])], style)


def format_comparison(comparison: Comparison, style: Format = "text") -> str:
    """A row for each run, for each set of runs that differ only in seed, and for each paired difference."""
    runs, columns = comparison.runs, _columns(comparison.runs)
    seeded = len({scores.seed for scores in runs} - {None}) > 1
    settings = {run: _settings(group) for group in comparison.groups for run in group.runs}

    def named(scores: Scores) -> dict[str, Cell]:
        seed = Number(scores.seed) if seeded and scores.seed is not None else None
        return settings.get(scores.run, {}) | {"Seed": seed}

    repeated = any(len(group.runs) > 1 for group in comparison.groups)
    pairs = zip(runs[1:], comparison.differences, strict=True)
    tables = [
        Table(
            [_row(each, named(each) | _figures(each, columns), style) for each in runs], _notes(comparison)
        ),
        Table(_group_rows(comparison, style) if repeated else [], [_SPREAD]),
        Table(
            [_row(scores, _differences(pairing, runs[0], columns), style) for scores, pairing in pairs],
            ["Paired differences on the shared questions. An interval that holds 0 leaves the order open."],
        ),
    ]
    return render(tables, style)


def format_groups(comparison: Comparison, style: Format = "text") -> str:
    """One table, with a row for each combination of settings and the mean and spread over its seeds."""
    sizes = {len(group.runs) for group in comparison.groups}
    # A rule that was varied on purpose has a column, and needs no warning.
    shown = tuple(f"{key} is " for group in comparison.groups for key in group.settings)
    hidden = tuple(mismatch for mismatch in comparison.mismatches if not mismatch.startswith(shown))
    comparison = comparison.model_copy(update={"mismatches": hidden})
    notes = [note for note in _notes(comparison) if note != _INTERVALS or 1 in sizes]
    return render([Table(_group_rows(comparison, style), [_SPREAD] * (sizes != {1}) + notes)], style)


def judges_table(runs: Sequence[Scores]) -> Table:
    """One run under several judges."""
    rows = [{"Judge": str(scores.judge)} | _figures(scores, _headline(_columns(runs))) for scores in runs]
    return Table(rows, [_means(runs[0]), *([_PRIVILEGED] if runs[0].privileged else [])])


def _columns(runs: Sequence[Scores]) -> dict[str, Column]:
    """With a heading each, so that no metric's cells replace another column's."""
    columns, taken = {}, set(_HEADINGS)
    for key, column in columns_of(runs).items():
        label = f"{column.label} ({key})" if column.label in taken else column.label
        columns[key] = column.model_copy(update={"label": label})
        taken.add(label)
    return columns


def _headline(columns: _Columns) -> dict[str, Column]:
    return {key: column for key, column in columns.items() if column.headline}


def _means(scores: Scores) -> str:
    perception = scores.perception or _absent(scores)
    return f"Agent {_agent(scores)}; models: {_models([scores])}; perception: {perception}."


def _row(scores: Scores, figures: dict[str, Cell], style: Format) -> dict[str, Cell]:
    means: dict[str, Cell] = {"Models": _models([scores]), "Perception": scores.perception or _absent(scores)}
    if style != "csv":
        run = "" if scores.run == scores.agent else f" ({scores.run})"
        return {"Agent": _agent(scores) + run, **figures, **means}
    return {
        "Run": scores.run,
        "Agent": scores.agent,
        "Privileged": "yes" if scores.privileged else "no",
        **figures,
        **means,
        "Protocol": scores.protocol,
        "Judge": str(scores.judge or "none"),
        "Grounding": scores.grounding,
        "Components": _components([scores]) or None,
        "Notes": " ".join(scores.notes) or None,
    }


def _counts(members: Sequence[Figures]) -> dict[str, Cell]:
    failed, unjudged = sum(each.failed for each in members), sum(each.unjudged for each in members)
    return {
        "Episodes": Number(sum(each.episodes for each in members)),
        "Failed": Number(failed) if failed else None,
        "Unjudged": Number(unjudged) if unjudged else None,
    }


def _figures(figures: Figures, columns: _Columns) -> dict[str, Cell]:
    cells = _counts([figures])
    for key, column in columns.items():
        estimate = figures.estimate(key)
        interval = estimate.interval if estimate and column.headline else None
        cells[column.label] = Number(estimate.mean, column.decimals, interval) if estimate else None
    return cells


def _group_rows(comparison: Comparison, style: Format) -> list[dict[str, Cell]]:
    by_name, columns, rows = {scores.run: scores for scores in comparison.runs}, _columns(comparison.runs), []
    for group in comparison.groups:
        members = [by_name[run] for run in group.runs]
        figures = _figures(members[0], columns) | _counts(members)
        for key, found in group.metrics.items() if members[1:] else ():
            spread = found.std if columns[key].headline else None
            figures[columns[key].label] = Number(found.mean, columns[key].decimals, spread=spread)
        alike = sum((g.agent, g.settings) == (group.agent, group.settings) for g in comparison.groups) > 1
        together = {
            "run": "; ".join(group.runs) if style == "csv" or alike else group.agent,
            "notes": tuple(dict.fromkeys(note for member in members for note in member.notes)),
        }
        cells = _settings(group) | {"Seeds": Number(len(members))} | figures
        rows.append(_row(members[0].model_copy(update=together), cells, style) | {"Models": _models(members)})
    return rows


def _settings(group: SeedGroup) -> dict[str, Cell]:
    return {
        key: "not set" if value is None else value if isinstance(value, str) else json.dumps(value)
        for key, value in group.settings.items()
    }


def _differences(pairing: Pairing, baseline: Scores, columns: _Columns) -> dict[str, Cell]:
    cells: dict[str, Cell] = {
        "Minus": pairing.baseline + (" †" if baseline.privileged else ""),
        "Episodes": Number(pairing.shared),
    }
    for key, column in _headline(columns).items():
        found = pairing.metrics.get(key)
        cells[column.label] = Number(found.mean, column.decimals, found.interval, True) if found else None
    return cells


def _agent(scores: Scores) -> str:
    return f"{scores.agent} †" if scores.privileged else scores.agent


def _models(runs: Sequence[Scores]) -> str:
    named = (models for scores in runs for role, models in scores.models.items() if role != "precision")
    short = (model.rstrip("/").rpartition("/")[2] for models in named for model in models.split(", "))
    return ", ".join(dict.fromkeys(short)) or _absent(runs[0])


def _absent(scores: Scores) -> str:
    return "not known" if scores.protocol == IMPORTED else "none"


def _components(runs: Sequence[Scores]) -> str:
    named = (
        f"{kind.partition('.')[0]} {record.name} version {record.version}"
        + (f" (code {record.code[:8]})" if record.code else "")
        for scores in runs
        for kind, record in scores.components.items()
    )
    return "; ".join(dict.fromkeys(named))


def _notes(comparison: Comparison) -> list[str]:
    runs = comparison.runs
    everywhere = [note for note in runs[0].notes if runs[1:] and all(note in each.notes for each in runs)]
    return [
        *_footnotes(runs),
        *(f"Not like for like: {mismatch}." for mismatch in comparison.mismatches),
        *(f"Every run: {note}" for note in everywhere),
        *(f"{scores.run}: {note}" for scores in runs for note in scores.notes if note not in everywhere),
    ]


def _footnotes(runs: Sequence[Scores]) -> list[str]:
    notes = []
    for scores in runs:
        grounding = f"; {scores.grounding} grounding" if scores.C is not None else ""
        judge = "the chosen option" if scores.multiple_choice else f"judge {scores.judge or 'none'}"
        notes.append(f"Protocol {scores.protocol}; scored by {judge}{grounding}.")
    distinct = [
        note for note in dict.fromkeys(notes) if not any(o.startswith(f"{note[:-1]};") for o in notes)
    ]
    seeds = {scores.seed for scores in runs}
    seed = f"; seed {runs[0].seed}" if len(seeds) == 1 and None not in seeds else ""
    components = [f"Components: {_components(runs)}{seed}."] if _components(runs) else []
    privileged = [_PRIVILEGED] if any(scores.privileged for scores in runs) else []
    return [*distinct, *components, _INTERVALS, *privileged]
