"""Runs that differ only in seed, taken together, and the settings in which the rest differ."""

import itertools
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pydantic import JsonValue

from express_eqa.base.dotted import flatten
from express_eqa.base.schema import Record
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.scoring.scores import Scores, columns_of

_UNSHOWN = ("agent", "results_hash", "note", "layout", "rendered", "questions", "scoring")
_SOURCES = (" code", " version", ".revision", ".served", ".server", ".precision")
_Settings = dict[str, Any]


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
    groups: list[tuple[_Settings, list[Scores]]] = []
    for scored, own in zip(runs, scores, strict=True):
        settings = _settings(scored)
        for theirs, members in groups:
            # A second run with the same seed is a copy, and says nothing about the spread.
            if not _differing(theirs, settings) and own.seed not in [member.seed for member in members]:
                members.append(own)
                break
        else:
            groups.append((settings, [own]))
    shown = _telling([settings for settings, _ in groups])
    return tuple(
        SeedGroup(
            agent=members[0].agent,
            runs=tuple(member.run for member in members),
            seeds=tuple(member.seed for member in members),
            settings={key: settings.get(key) for key in shown[settings["agent"]]},
            metrics=_over_seeds(members),
        )
        for settings, members in groups
    )


def _settings(scored: ScoredRun) -> _Settings:
    manifest = scored.run.manifest
    settings = flatten(manifest.model_dump(mode="json", include={"protocol", "scene", "models"}))
    for kind, record in scored.scores.components.items():
        settings |= flatten({kind: record.settings})
        settings |= {f"{kind} version": record.version, f"{kind} code": record.code}
    return (settings | manifest.settings) | {
        "agent": manifest.agent,
        "questions": [(q.id, q.scene_id, q.question, q.answer) for q in scored.run.questions],
        "scoring": scored.scoring,
    }


def _differing(first: _Settings, second: _Settings) -> list[str]:
    def is_unknown(key: str) -> bool:
        """A run may learn of a model only once it is called, and a server may not name its weights."""
        owner = (
            ".".join(key.split(".")[:2]) if key.startswith("models.") and not key.endswith(_SOURCES) else key
        )
        return key.startswith("models.") and not (owner in first and owner in second)

    return [key for key in first | second if first.get(key) != second.get(key) and not is_unknown(key)]


def _telling(groups: Sequence[_Settings]) -> dict[str, dict[str, None]]:
    """By agent, the keys that tell its groups from the others."""
    shown: dict[str, dict[str, None]] = defaultdict(dict)
    for first, second in itertools.permutations(groups, 2):
        keys = [key for key in _differing(first, second) if key not in _UNSHOWN]
        if first["agent"] != second["agent"]:  # They differ in all their own settings.
            keys = [key for key in keys if key.startswith(("protocol.", "scene."))]
        # One choice brings others with it: a model its weights, a mode the settings that only it reads.
        chosen = [key for key in keys if key in first and key in second and not key.endswith(_SOURCES)]
        shown[first["agent"]] |= dict.fromkeys(
            chosen or [key for key in keys if key in first and key in second] or keys
        )
    return shown


def _over_seeds(members: Sequence[Scores]) -> dict[str, OverSeeds]:
    found = {}
    for key in columns_of(members):
        means = [estimate.mean for member in members if (estimate := member.estimate(key))]
        found[key] = OverSeeds(
            mean=statistics.fmean(means), std=statistics.stdev(means) if means[1:] else None
        )
    return found
