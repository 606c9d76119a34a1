"""The metrics of EXPRESS-Bench, HM-EQA and OpenEQA, and the distances and counts that every run has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from express_eqa.scoring.judges.marks import RIGHT
from express_eqa.scoring.metrics.metric import Metric

if TYPE_CHECKING:
    from express_eqa.scoring.metrics.episode import ScoredEpisode


class _Percentage(Metric):
    decimals, minimum, maximum = 1, 0.0, 100.0


class _Amount(Metric):
    decimals, minimum, headline = 1, 0.0, False


class Correctness(_Percentage):
    label, meaning = "C*", "Correctness alone, out of 100"

    def measure(self, episode: ScoredEpisode) -> float | None:
        mark = _mark(episode)
        return None if mark is None else 20.0 * mark


class GroundedCorrectness(_Percentage):
    label, meaning = "C", "Correctness as far as the last view supports it, out of 100"

    def measure(self, episode: ScoredEpisode) -> float | None:
        mark, grounding = _mark(episode), 0.0 if episode.summary.failed else episode.grounding
        return None if mark is None or grounding is None or not episode.explores else 20.0 * mark * grounding


class PathEfficiency(GroundedCorrectness):
    label, meaning = "E_path", "C weighted by how direct the walk was, out of 100"

    def measure(self, episode: ScoredEpisode) -> float | None:
        return _by_path(episode, super().measure(episode))


class Accuracy(_Percentage):
    label, meaning = "Accuracy", "Right answers, per cent"

    def measure(self, episode: ScoredEpisode) -> float | None:
        mark = _mark(episode)
        return None if mark is None else 100.0 * (mark >= RIGHT)


class NormalisedSteps(Metric):
    label, meaning = "Normalised steps", "Steps as a share of the budget, from 0 to 1; lower is better"
    minimum, maximum = 0.0, 1.0

    def measure(self, episode: ScoredEpisode) -> float | None:
        summary = episode.summary
        if not episode.explores:
            return None
        if summary.failed:  # Or an early crash would pass for a quick answer.
            return 1.0
        return (
            min(summary.steps / summary.budget, 1.0) if summary.steps is not None and summary.budget else None
        )


class LlmMatch(_Percentage):
    label, meaning = "LLM-Match", "Agreement with the reference answer, out of 100"

    def measure(self, episode: ScoredEpisode) -> float | None:
        mark = _mark(episode)
        return None if mark is None else 25.0 * max(mark - 1, 0)


class Efficiency(LlmMatch):
    label, meaning = "Efficiency", "LLM-Match weighted by how direct the walk was, out of 100"

    def measure(self, episode: ScoredEpisode) -> float | None:
        return _by_path(episode, super().measure(episode))


class FinalDistance(_Amount):
    label, meaning = "d_T", "Metres left to the goal; lower is better"
    decimals, headline = 2, True

    def measure(self, episode: ScoredEpisode) -> float | None:
        return episode.summary.final_distance if episode.explores else None


class StartDistance(_Amount):
    label, meaning = "d_T unmoved", "Metres from the start to the goal"
    decimals = 2

    def measure(self, episode: ScoredEpisode) -> float | None:
        return episode.summary.start_distance if episode.explores else None


class RightNotGrounded(_Percentage):
    label, meaning = "Right, not grounded %", "Right answers that the last view does not support, per cent"
    decimals, headline = 0, False

    def measure(self, episode: ScoredEpisode) -> float | None:
        if (_mark(episode) or 0) < RIGHT or episode.grounding is None or not episode.explores:
            return None
        return 100.0 * (episode.grounding == 0)


class EvidenceSeen(_Percentage):
    label, meaning = "Evidence seen %", "Episodes that pass the evidence rule, per cent"
    decimals, headline = 0, False

    def measure(self, episode: ScoredEpisode) -> float | None:
        summary = episode.summary
        if not episode.explores or not episode.question.evidence:
            return None
        if summary.failed:
            return 0.0
        return None if summary.evidence_seen is None else 100.0 * summary.evidence_seen


class PathLength(_Amount):
    label, meaning = "Path", "Metres walked"

    def measure(self, episode: ScoredEpisode) -> float | None:
        return episode.summary.path_length if episode.explores else None


class Steps(_Amount):
    label, meaning = "Steps", "Observations in an episode"

    def measure(self, episode: ScoredEpisode) -> float | None:
        return episode.summary.steps if episode.explores else None


class ModelCalls(_Amount):
    label, meaning = "Calls", "The agent's model calls in an episode, cached ones included"

    def measure(self, episode: ScoredEpisode) -> float | None:
        summary = episode.summary
        if not summary.usage and not summary.seconds:  # Nobody counted.
            return None
        return sum(usage.calls + usage.cached for usage in summary.usage.values())


def _mark(episode: ScoredEpisode) -> int | None:
    return 0 if episode.summary.failed else episode.correctness


def _by_path(episode: ScoredEpisode, score: float | None) -> float | None:
    """`score` times l / max(p, l), for the reference length l and the length walked p."""
    summary = episode.summary
    reference, walked = episode.question.geodesic_distance, summary.path_length
    if reference is None:
        reference = summary.start_distance
    if score is None or reference is None or not episode.explores:
        return None
    if summary.failed:
        return 0.0
    if walked is None:
        # 3D-Mem keeps no path of an episode that ran out of steps, and gives it no efficiency.
        return 0.0 if summary.ending == "out_of_steps" else None
    return score if walked <= reference else score * reference / walked
