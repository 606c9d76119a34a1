"""The two sources of a scene's questions: its annotations, or a vision model."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np

from express_eqa.authoring import filters
from express_eqa.authoring.build_folder import Candidate
from express_eqa.authoring.exact.compose import compose_questions
from express_eqa.authoring.model_filters import ModelFilters
from express_eqa.authoring.model_writer import ModelWriter
from express_eqa.authoring.sightseeing import survey, trajectories_to
from express_eqa.authoring.trajectories import Pair, Trajectory, as_question
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose, Rgb
from express_eqa.benchmarks.question import QUESTION_TYPES, Question
from express_eqa.models.protocols import ModelFailure, Models, ServerFailure
from express_eqa.scoring.judges.marks import Judge
from express_eqa.world.annotations import Annotations
from express_eqa.world.simulator import Simulator

_SQUARE_METRES_A_TOUR_VIEW = 10
_FEWEST_TOUR_VIEWS, _MOST_TOUR_VIEWS = 6, 40


@dataclass(frozen=True)
class Numbering:
    """Where a trajectory and its questions come in the set."""

    scene_id: str
    trajectory: int
    first_question: int

    def question(self, index: int, pair: Pair, trajectory: Trajectory) -> Question:
        return as_question(pair, trajectory, self.scene_id, self.first_question + index, self.trajectory)


class Author(Protocol):
    def trajectories(self) -> Iterator[Trajectory]:
        """The same ones for the same seed, and cheap enough to draw again when a build resumes."""

    def candidates(
        self, trajectory: Trajectory, numbering: Numbering, passed: Sequence[Question]
    ) -> list[Candidate]:
        """Write about the trajectory's goal, and filter. `passed` are the scene's questions so far."""


class AnnotationAuthor:
    """One question a trajectory. By construction it can be answered there, and in one way only."""

    def __init__(self, simulator: Simulator, annotations: Annotations, seed: Sequence[int]) -> None:
        self._composed = compose_questions(simulator, annotations, np.random.default_rng(seed))
        self._pairs: dict[Trajectory, Pair] = {}

    def trajectories(self) -> Iterator[Trajectory]:
        for pair, trajectory in self._composed:
            self._pairs[trajectory] = pair
            yield trajectory

    def candidates(
        self, trajectory: Trajectory, numbering: Numbering, passed: Sequence[Question]
    ) -> list[Candidate]:
        return [_screened(numbering.question(0, self._pairs[trajectory], trajectory), passed)]


class ModelAuthor:
    def __init__(
        self,
        simulator: Simulator,
        models: Models,
        judge: Judge,
        writer_name: str,
        pairs_per_view: int,
        seed: Sequence[int],
    ) -> None:
        self._simulator = simulator
        self._writer = ModelWriter(models.chat("writer"))
        self._provenance = f"model-labelled: {writer_name}"
        self._pairs_per_view = pairs_per_view
        self._seed = seed
        self._views, views = itertools.tee(survey(simulator, np.random.default_rng([*seed, 0])))
        count = np.clip(
            simulator.navmesh.area() / _SQUARE_METRES_A_TOUR_VIEW, _FEWEST_TOUR_VIEWS, _MOST_TOUR_VIEWS
        )
        self._sight = cache(lambda pose: self._writer.sight(simulator.render(pose).rgb))
        tour = list(itertools.islice(views, int(count)))
        self._filters = ModelFilters(simulator, models.chat("answer"), judge, tour, self._sight)

    def trajectories(self) -> Iterator[Trajectory]:
        return trajectories_to(self._simulator, self._views, np.random.default_rng([*self._seed, 1]))

    def candidates(
        self, trajectory: Trajectory, numbering: Numbering, passed: Sequence[Question]
    ) -> list[Candidate]:
        try:
            return self._candidates(trajectory, numbering, passed)
        except ServerFailure as failure:
            # Stored as rejections, an outage would cost its questions for good.
            raise EqaError(
                f"The model's server failed, and the same command resumes the build: {failure}"
            ) from failure

    def _candidates(
        self, trajectory: Trajectory, numbering: Numbering, passed: Sequence[Question]
    ) -> list[Candidate]:
        rng = np.random.default_rng([*self._seed, 2, numbering.trajectory])
        view = self._simulator.render(trajectory.goal).rgb
        things = self._things_at(trajectory.goal, view)
        kept, candidates = list(passed), []
        for index in range(self._pairs_per_view if things else 0):
            kind = QUESTION_TYPES[(numbering.first_question + index) % len(QUESTION_TYPES)]
            thing = things[index % len(things)]
            pair = Pair(kind, *self._writer.write(kind, thing, view, rng), self._provenance)
            candidate = _screened(numbering.question(index, pair, trajectory), kept)
            if not candidate.rejection:
                candidate = self._filters.apply(candidate.question, trajectory.goal, thing)
            if candidate.note and (repeated := filters.duplicate(candidate.question, kept)):
                candidate = candidate.model_copy(update={"rejection": repeated})
            if not candidate.rejection:
                kept.append(candidate.question)
            candidates.append(candidate)
        return candidates

    def _things_at(self, goal: Pose, view: Rgb) -> list[str]:
        """What the writer names there, less what it only expects in such a room."""
        try:
            return [thing for thing in self._sight(goal).things if self._filters.shows(view, thing)]
        except ServerFailure:
            raise
        except ModelFailure:
            return []


def _screened(question: Question, passed: Sequence[Question]) -> Candidate:
    rejection = (
        filters.malformed(question)
        or filters.duplicate(question, passed)
        or filters.gives_itself_away(question)
    )
    return Candidate(question=question, rejection=rejection)
