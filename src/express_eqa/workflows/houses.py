"""Generating houses together with their questions."""

import itertools
import logging
import os
from pathlib import Path

import numpy as np

from express_eqa.authoring.exact.compose import compose_questions
from express_eqa.authoring.trajectories import Pair, Trajectory, as_question
from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.writing import write_questions
from express_eqa.houses.generate import write_house
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator

_log = logging.getLogger(__name__)


def make_houses(
    root: str | os.PathLike[str], count: int = 1, seed: int = 0, questions_per_house: int = 14
) -> Path:
    """Write houses of seeds `seed`, `seed + 1`, ... under `root`, and return the path of their questions.

    A house and its questions depend on its own seed alone. Asking for more questions only adds to them.
    """
    if count < 1 or questions_per_house < 1 or seed < 0:
        raise EqaError("The numbers of houses and of questions must be at least 1, and the seed at least 0.")
    path = Path(root) / "questions.json"
    if path.exists() and not _was_generated(path):
        raise EqaError(f"{path} holds other questions than those of generated houses. Choose another folder.")
    questions: list[Question] = []
    for index in range(count):
        scene_id = write_house(seed + index, Path(root))
        composed = _house_questions(Path(root), scene_id, seed + index, questions_per_house)
        for number, (pair, trajectory) in enumerate(composed, start=len(questions)):
            questions.append(as_question(pair, trajectory, scene_id, number, number))
        _log.info("House %d of %d: %s, with %d questions", index + 1, count, scene_id, len(composed))
    write_questions(path, questions)
    return path


def _was_generated(path: Path) -> bool:
    try:
        return all((question.provenance or "").startswith("annotations") for question in read_questions(path))
    except EqaError:
        return False


def _house_questions(root: Path, scene_id: str, seed: int, count: int) -> list[tuple[Pair, Trajectory]]:
    simulator = Simulator.open(locate_scene(root, scene_id))
    if simulator.annotations is None:
        raise EqaError(f"The annotations of {scene_id} under {root} have gone missing.")
    rng = np.random.default_rng([seed, *b"questions"])
    return list(itertools.islice(compose_questions(simulator, simulator.annotations, rng), count))
