"""Paired differences between runs, on the questions that they share."""

from collections.abc import Iterator, Sequence
from typing import Any

from express_eqa.base.dotted import flatten
from express_eqa.base.errors import EqaError
from express_eqa.base.schema import Record
from express_eqa.benchmarks.registry import rules_of
from express_eqa.scoring.metrics import ScoredEpisode
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.scoring.scores import Scores, supporting
from express_eqa.scoring.seeds import SeedGroup, seed_groups
from express_eqa.scoring.statistics import clustered_mean

# So many equal differences have one sign by chance less than 5% of the time.
_CLUSTERS_FOR_SIGN_TEST = 6


class Difference(Record):
    mean: float
    interval: tuple[float, float] | None
    """95%, clustered by trajectory."""
    pairs: int
    resolved: bool
    """The interval leaves out zero, or six or more trajectories all show this same difference."""


class Pairing(Record):
    """One run minus the baseline."""

    run: str
    baseline: str
    shared: int
    """Questions that both have finished."""
    metrics: dict[str, Difference]


class Comparison(Record):
    runs: tuple[Scores, ...]
    """Each over all its own episodes. The first is the baseline."""
    differences: tuple[Pairing, ...]
    """Of each later run, in order."""
    mismatches: tuple[str, ...]
    """Rules that differ between the runs."""
    groups: tuple[SeedGroup, ...] = ()
    """The runs again, with those that differ only in seed taken together."""


def compare_runs(runs: Sequence[ScoredRun], force: bool = False) -> Comparison:
    """Each run against the first. Runs under different rules are refused, unless `force` is set."""
    names = distinct_names(runs)
    mismatches = tuple(
        f"{key} is {ours} in {names[0]} but {theirs} in {name}"
        for name, run in zip(names[1:], runs[1:], strict=True)
        for key, ours, theirs in _differing_rules(runs[0], run)
    )
    if mismatches and not force:
        raise EqaError(
            f"These runs cannot be compared: {'; '.join(mismatches)}. "
            "--judge and --grounding score them all alike, and --force compares them as they are."
        )
    scores = tuple(run.scores.model_copy(update={"run": name}) for name, run in zip(names, runs, strict=True))
    return Comparison(
        runs=scores,
        groups=seed_groups(runs, scores),
        differences=tuple(
            _pair(name, run, names[0], runs[0]) for name, run in zip(names[1:], runs[1:], strict=True)
        ),
        mismatches=mismatches,
    )


def distinct_names(runs: Sequence[ScoredRun]) -> list[str]:
    """Their folders' names, or their paths where two share a name."""
    names = [run.scores.run for run in runs]
    return names if len(set(names)) == len(names) else [str(run.run.path) for run in runs]


def _differing_rules(first: ScoredRun, second: ScoredRun) -> Iterator[tuple[str, Any, Any]]:
    ours, theirs = _rules(first), _rules(second)
    for key, value in ours.items():
        if key in theirs and value != theirs[key]:
            yield (
                key,
                "not set" if value is None else value,
                "not set" if theirs[key] is None else theirs[key],
            )


def _rules(scored: ScoredRun) -> dict[str, Any]:
    """Those that bear on its figures."""
    manifest, scores = scored.run.manifest, scored.scores
    rules = {
        "the protocol": scores.protocol,
        **flatten(manifest.protocol.model_dump(mode="json"), "protocol."),
    }
    rules |= {key: value for key, value in manifest.settings.items() if key.startswith("benchmark.")}
    if not scores.multiple_choice:
        rules["the judge"] = scores.judge
    if any(rules_of(question).grounded for question in scored.run.questions):
        rules["the grounding"] = scores.grounding
    for key, measurement in scored.measurements.items():
        record = measurement.component
        rules |= flatten(
            {"version": record.version, "code": record.code, **record.settings}, f"metric.{key}."
        )
    return rules


def _same_question(episode: ScoredEpisode) -> tuple[object, ...]:
    """Two datasets may use one id for different questions."""
    question = episode.question
    return question.id, question.scene_id.rpartition("/")[2], question.question, question.answer


def _pair(name: str, run: ScoredRun, baseline_name: str, baseline: ScoredRun) -> Pairing:
    shared = {*map(_same_question, run.episodes)} & {*map(_same_question, baseline.episodes)}
    if not shared:
        raise EqaError(f"{name} and {baseline_name} have no finished question in common.")
    metrics = {}
    # Each run's right answers are its own, so their share that is not grounded has no pairs.
    for key, column in run.scores.columns.items():
        if key == "right_not_grounded":
            continue
        before = {
            _same_question(episode): episode.values[key] for episode in supporting(baseline.episodes, key)
        }
        samples = [
            (episode.cluster, episode.values[key] - before[_same_question(episode)])
            for episode in supporting(run.episodes, key)
            if _same_question(episode) in before
        ]
        if samples:
            limit = column.maximum - column.minimum
            mean, interval = clustered_mean(samples, (-limit, limit))
            unanimous = mean != 0 and len({cluster for cluster, _ in samples}) >= _CLUSTERS_FOR_SIGN_TEST
            resolved = not interval[0] <= 0 <= interval[1] if interval else unanimous
            metrics[key] = Difference(mean=mean, interval=interval, pairs=len(samples), resolved=resolved)
    return Pairing(run=name, baseline=baseline_name, shared=len(shared), metrics=metrics)
