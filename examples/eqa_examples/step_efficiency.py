"""A metric: a number for each episode, which tables average."""

from express_eqa import Metric, ScoredEpisode


class StepEfficiency(Metric):
    label = "E_steps"
    meaning = "Correctness, weighed by the share of the step budget that was left. From 0 to 100."

    def measure(self, episode: ScoredEpisode) -> float | None:
        steps, budget = episode.summary.steps, episode.summary.budget
        if episode.correctness is None or steps is None or budget is None:
            return None
        return 100 * episode.correctness / 5 * (1 - (steps - 1) / budget)
