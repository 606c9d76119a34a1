"""The reward: for getting nearer, and for stopping where an answer would be grounded."""

from collections.abc import Mapping

from pydantic import ValidationError

from express_eqa.base.errors import EqaError
from express_eqa.base.schema import Settings
from express_eqa.env.episode import Episode

_ARRIVED = 1.0
"""Geodesic metres from the goal, for a question with no evidence."""


class Reward(Settings):
    progress: float = 1.0
    """For each metre nearer the goal, along the navmesh. With no goal, for each evidence box first seen."""
    step: float = -0.01
    success: float = 2.5

    @classmethod
    def of(cls, weights: Mapping[str, float]) -> "Reward":
        try:
            return cls.model_validate(weights)
        except ValidationError as error:
            problem = error.errors()[0]
            raise EqaError(
                f"reward maps {', '.join(cls.model_fields)} to numbers. "
                f"{'.'.join(map(str, problem['loc'])) or 'reward'}: {problem['msg']}."
            ) from None


class Rewarder:
    """Follows one episode."""

    def __init__(self, episode: Episode, weights: Reward) -> None:
        self._episode, self._weights = episode, weights
        self._position = episode.pose.position
        self.distance = episode.goal.distance(self._position)
        """Geodesic metres to the goal. None without one that can be reached."""
        self._unseen = episode.evidence_steps.count(None)

    @property
    def success(self) -> bool | None:
        """Whether to stop here would be a success. None for a question with neither evidence nor goal."""
        if self._episode.question.evidence or self._episode.question.goal is None:
            return self._episode.evidence_seen
        return self.distance is not None and self.distance <= _ARRIVED

    def after_step(self, stopped: bool) -> float:
        weights = self._weights
        return (
            weights.step
            + weights.progress * self._progress()
            + weights.success * bool(stopped and self.success)
        )

    def _progress(self) -> float:
        episode = self._episode
        if episode.question.goal is None:
            before, self._unseen = self._unseen, episode.evidence_steps.count(None)
            return before - self._unseen
        if episode.pose.position == self._position:
            return 0.0
        self._position, farther = episode.pose.position, self.distance
        self.distance = episode.goal.distance(self._position)
        return 0.0 if farther is None or self.distance is None else farther - self.distance
