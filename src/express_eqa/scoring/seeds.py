"""Runs that differ only in seed, taken together, and the settings in which the rest differ."""

import statistics
from collections.abc import Sequence
from typing import Any

from pydantic import JsonValue

from express_eqa.base.dotted import flatten
from express_eqa.base.schema import Record
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.scoring.scores import Scores, columns_of

_UNSHOWN = ("results_hash", "note", "layout", "rendered", "questions", "scoring")


class OverSeeds(Record):
    mean: float
    std: float | None
    """The sample standard deviation of the runs' figures. None for one run."""


class SeedGroup(Record):
    """Runs of one agent, on the same questions and under the same settings but for the seed."""

    agent: str
    runs: tuple[str, ...]
    seeds: tuple[int | None, ...]
    settings: dict[str, JsonValue]
    """Those in which it differs from another group, by dotted key."""
    metrics: dict[str, OverSeeds]


def seed_groups(runs: Sequence[ScoredRun], scores: Sequence[Scores]) -> tuple[SeedGroup, ...]:
    """In the order of each group's first run. `scores` are those of `runs`, under distinct names."""
    groups: list[tuple[dict[str, Any], list[Scores]]] = []
    for scored, own in zip(runs, scores, strict=True):
        settings = _settings(scored)
        for theirs, members in groups:
            # A second run with the same seed is a copy, and says nothing about the spread.
            if theirs == settings and own.seed not in [member.seed for member in members]:
                members.append(own)
                break
        else:
            groups.append((settings, [own]))
    everyone = [settings for settings, _ in groups]
    return tuple(
        SeedGroup(
            agent=members[0].agent,
            runs=tuple(member.run for member in members),
            seeds=tuple(member.seed for member in members),
            settings=_telling(settings, everyone),
            metrics=_over_seeds(members),
        )
        for settings, members in groups
    )


def _settings(scored: ScoredRun) -> dict[str, Any]:
    manifest = scored.run.manifest
    settings = flatten({"protocol": manifest.protocol.model_dump(mode="json"), "models": manifest.models})
    for kind, record in scored.scores.components.items():
        settings |= flatten({kind: record.settings})
        settings |= {f"{kind} version": record.version, f"{kind} code": record.code}
    return (settings | manifest.settings) | {
        "agent": manifest.agent,
        "questions": [(q.id, q.scene_id, q.question, q.answer) for q in scored.run.questions],
        "scoring": scored.scoring,
    }


def _telling(own: dict[str, Any], everyone: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Two agents differ in all their settings, so only the rules are compared between them."""
    alike = [other for other in everyone if other["agent"] == own["agent"]]
    return {
        key: own.get(key)
        for key in dict.fromkeys(key for other in alike for key in other)
        if key not in _UNSHOWN
        and any(o.get(key) != own.get(key) for o in (everyone if key.startswith("protocol.") else alike))
    }


def _over_seeds(members: Sequence[Scores]) -> dict[str, OverSeeds]:
    found = {}
    for key in columns_of(members):
        means = [estimate.mean for member in members if (estimate := member.estimate(key))]
        found[key] = OverSeeds(
            mean=statistics.fmean(means), std=statistics.stdev(means) if means[1:] else None
        )
    return found
