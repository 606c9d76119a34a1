"""One run for each combination of some settings' values, and one table of them."""

import itertools
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from express_eqa.base.errors import EqaError
from express_eqa.runs.config import with_overrides
from express_eqa.runs.identity import describe_run, differences
from express_eqa.runs.packing import safe_name
from express_eqa.runs.settings import RunSettings
from express_eqa.scoring.comparison import Comparison
from express_eqa.scoring.tables import format_groups
from express_eqa.workflows.compare import compare
from express_eqa.workflows.run import run
from express_eqa.workflows.run_result import RunResult, scoring_options

_log = logging.getLogger(__name__)

_MOST_RUNS = 10_000
_PLAIN = re.compile(r"[a-z0-9_.+-]{1,40}")


@dataclass(frozen=True)
class SweepResult:
    values: tuple[dict[str, Any], ...]
    """Each run's swept values, by key."""
    runs: tuple[RunResult, ...]
    comparison: Comparison | None
    """None if scoring was not asked for."""

    @property
    def paths(self) -> list[Path]:
        return [each.path for each in self.runs]

    @property
    def succeeded(self) -> bool:
        return all(each.succeeded for each in self.runs)

    def table(self, style: Any = "text") -> str:
        """A row for each combination, with the mean and spread over seeds. Styles are `eqa compare`'s."""
        if self.comparison is None:
            return "\n".join(each.to_text().partition("\n")[0] for each in self.runs)
        return format_groups(self.comparison, style)

    def to_json(self) -> dict[str, Any]:
        runs = [
            {"run": str(each.path), "values": values, **each.to_json()}
            for values, each in zip(self.values, self.runs, strict=True)
        ]
        groups = self.comparison.model_dump(mode="json")["groups"] if self.comparison else []
        return {"runs": runs, "groups": groups}


def sweep(
    dataset: str | Path,
    *,
    out: str | Path,
    over: Mapping[str, Iterable[Any]],
    scenes: str | Path | None = None,
    agent: object = "fine-eqa",
    settings: RunSettings | None = None,
    **options: Any,
) -> SweepResult:
    """Run every combination of `over`'s values into a folder of its own under `out`. It resumes as runs do.

    The keys of `over` are dotted settings, `seed` or `agent`. `options` are those of `run`. A spending cap
    is for the whole sweep: each run gets an equal share.
    """
    settings, combinations = settings or RunSettings(), _combinations(over)
    # A generator would be used up by the first run.
    options |= {key: list(options[key]) for key in ("types", "scene_ids", "ids") if options.get(key)}
    planned = []
    for values in combinations:
        own = with_overrides(settings, {key: value for key, value in values.items() if key != "agent"})
        own = own.model_copy(update={"models": own.models.share_of_cap(len(combinations))})
        planned.append((values.get("agent", agent), own))
    names = [_folder_name(values) for values in combinations]
    _refuse_idle_keys(combinations, planned)
    results = []
    for number, (name, (own_agent, own)) in enumerate(zip(names, planned, strict=True), start=1):
        _log.info("Run %d of %d: %s", number, len(planned), name)
        results.append(
            run(dataset, scenes=scenes, out=Path(out, name), agent=own_agent, settings=own, **options)
        )
    scored = [each.path for each in results if each.scores]
    comparison = compare(scored, force=True, **scoring_options(settings)) if scored else None
    return SweepResult(tuple(combinations), tuple(results), comparison)


def _combinations(over: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    if not over:
        raise EqaError("A sweep needs at least one --over KEY=A,B.")
    lists = {key: [values] if isinstance(values, str) else list(values) for key, values in over.items()}
    count = 1
    for key, values in lists.items():
        if not values or len(set(map(str, values))) < len(values):
            raise EqaError(f"--over {key} needs at least one value, and each only once.")
        if key.partition(".")[0] in ("judge", "grounding", "metric", "metrics") or key.startswith(
            "models.judge"
        ):
            raise EqaError(f"{key} changes no episode. Run once, and use `eqa score` with each value.")
        count *= len(values)
    if count > _MOST_RUNS:
        raise EqaError(f"That is {count:,} runs. A sweep may have {_MOST_RUNS:,}.")
    return [dict(zip(lists, values, strict=True)) for values in itertools.product(*lists.values())]


def _refuse_idle_keys(
    combinations: Sequence[Mapping[str, Any]], planned: Sequence[tuple[object, RunSettings]]
) -> None:
    """This also checks every combination before the first one runs."""
    manifests = [describe_run(settings.resolve_agent(agent), settings) for agent, settings in planned]
    for key in (key for key in combinations[0] if key.startswith("agent.")):
        groups: dict[str, list[int]] = {}
        for index, values in enumerate(combinations):
            groups.setdefault(str({**values, key: None}), []).append(index)
        pairs = [
            (manifests[first], manifests[other]) for first, *others in groups.values() for other in others
        ]
        if pairs and not any(differences(*pair) for pair in pairs):
            raise EqaError(f"The values of {key} would all give the same run of {manifests[0].agent}.")


def _folder_name(values: Mapping[str, Any]) -> str:
    """It does not depend on the order of the keys, and no two differ only by letter case."""

    def plain(value: Any) -> str:
        text = getattr(value, "__qualname__", str(value))
        text = {"True": "true", "False": "false", "None": "null"}.get(text, text)
        return text if _PLAIN.fullmatch(text) else safe_name(text)

    name = ",".join(f"{plain(key)}={plain(values[key])}" for key in sorted(values))
    return name if len(name) <= 200 else safe_name(name)
