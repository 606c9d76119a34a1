"""Generating houses together with their questions."""

import itertools
import json
import logging
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from express_eqa.authoring.build_folder import BuildFolder
from express_eqa.authoring.checking import check_question
from express_eqa.authoring.exact.compose import compose_questions
from express_eqa.authoring.trajectories import Pair, Trajectory, as_question
from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.tables import read_json
from express_eqa.benchmarks.writing import official_record
from express_eqa.houses.generate import House, is_generated
from express_eqa.runs.lock import locked
from express_eqa.world.simulator import Simulator

_log = logging.getLogger(__name__)


def make_houses(
    root: str | os.PathLike[str],
    count: int = 1,
    seed: int = 0,
    questions_per_house: int = 14,
    *,
    storeys: int = 1,
    scan: bool = False,
) -> Path:
    """Write houses of seeds `seed`, `seed + 1`, ... under `root`, and return the path of their questions.

    A house and its questions depend on its own seed and `storeys` alone; `scan` gives the same house the
    defects of a scan. A set that is there already grows: its houses, questions and ids stay as they are.
    """
    if count < 1 or questions_per_house < 1 or seed < 0:
        raise EqaError("The numbers of houses and of questions must be at least 1, and the seed at least 0.")
    root, path = Path(root), Path(root) / "questions.json"
    # What will be refused is refused before the lock touches the folder.
    House(seed, storeys)
    _held_questions(path)
    with locked(root):
        questions = _held_questions(path)
        numbers = itertools.count(_first_free_number(questions))
        for index in range(count):
            house = House(seed + index, storeys)
            scene_id = house.scene_id(scan)
            if not house.mesh_path(root, scan).exists():
                house.write(root, scan)
            held = [question for question in questions if question.scene_id == scene_id]
            further = _further_questions(house, root, scan, held, questions_per_house)
            added = [
                as_question(pair, trajectory, scene_id, number, number)
                for (pair, trajectory), number in zip(further, numbers, strict=False)
            ]
            if scan and added:
                added = list(_still_answerable(added, Simulator.open(house.mesh_path(root, scan))))
            if added:
                questions += added
                _append(path, added)
            _log.info("House %d of %d: %s, with %d questions", index + 1, count, scene_id, len(held + added))
    return path


def _held_questions(path: Path) -> list[Question]:
    """Those of the set that is to grow. Any other set is refused."""
    if BuildFolder(path).work.exists():
        raise EqaError(f"{path} belongs to a set that `eqa build` made. Choose another folder.")
    if not path.exists():
        return []
    try:
        questions = read_questions(path)
        if not isinstance(read_json(path), list):
            raise EqaError(f"{path} is not a JSON list.")
    except EqaError as error:
        raise EqaError(
            f"Houses cannot be added to the set that is there. Mend it, or choose another folder. {error}"
        ) from error
    if not all(
        is_generated(each.scene_id) and (each.provenance or "").startswith("annotations")
        for each in questions
    ):
        raise EqaError(f"{path} holds other questions than those of generated houses. Choose another folder.")
    return questions


def _append(path: Path, questions: list[Question]) -> None:
    """The held records are copied, not read and written, which would lose a user's own fields."""
    records = [*(read_json(path) if path.exists() else ()), *map(official_record, questions)]
    write_atomically(
        path, "[\n" + ",\n".join(json.dumps(each, ensure_ascii=False) for each in records) + "\n]\n"
    )


def _first_free_number(questions: list[Question]) -> int:
    used = (name for question in questions for name in (question.id, question.trajectory_id))
    return max((int(name) for name in used if name.isdecimal()), default=-1) + 1


def _further_questions(
    house: House, root: Path, scan: bool, held: list[Question], count: int
) -> list[tuple[Pair, Trajectory]]:
    """Of the house's first `count`, those after the last that is held, so that a deleted one stays out."""
    if len(held) >= count:
        return []
    with tempfile.TemporaryDirectory() as folder:
        # A scan is asked what its clean house is asked.
        clean = Path(folder) if scan else root
        if scan:
            house.write(clean)
        simulator = Simulator.open(house.mesh_path(clean))
        if simulator.annotations is None:
            raise EqaError(f"The annotations of {house.mesh_path(clean)} have gone missing.")
        rng = np.random.default_rng([house.seed, *b"questions"])
        composed = list(itertools.islice(compose_questions(simulator, simulator.annotations, rng), count))
    # A start tells a question from the others even when its wording has been mended.
    starts = {question.start.position for question in held}
    done = [index for index, (_, trajectory) in enumerate(composed, 1) if trajectory.start.position in starts]
    return composed[max([*done, len(held)]) :]


def _still_answerable(questions: list[Question], scan: Simulator) -> Iterator[Question]:
    for question in questions:
        view = scan.render(question.goal) if question.goal else None
        if problems := [
            each.problem for each in check_question(question, scan.navmesh, view) if each.problem
        ]:
            _log.warning("Question %s is left out of the scan: %s.", question.id, problems[0])
        else:
            yield question
