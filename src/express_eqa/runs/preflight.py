"""The checks on scenes and starts that come before any model loads."""

import contextlib
import logging
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.env.motion import stands_on
from express_eqa.runs.grouping import by_scene
from express_eqa.world.follower import apply_action
from express_eqa.world.locate import SceneFiles, check_scene, locate_scene
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.settings import SceneSettings
from express_eqa.world.simulator import Simulator

_log = logging.getLogger(__name__)
_OFF, _STARTS, _NEAR, _EXACT = range(4)
"""A start is off the navmesh; only the starts are near it; the goals are too; the set was made on it."""
_SAME_POINT = 0.001


def without_missing_scenes(questions: Sequence[Question], root: Path) -> list[Question]:
    """The questions whose scenes are under `root`. How many are not goes to the log."""
    missing = _locate(by_scene(questions), root)[1]
    kept = [question for question in questions if question.scene_id not in missing]
    if not kept:
        raise EqaError(f"None of the {len(missing):,} scenes is there. {next(iter(missing.values()))}")
    if missing:
        _log.warning(
            "Skipping %d questions in %d scenes that are not under %s.",
            len(questions) - len(kept),
            len(missing),
            root,
        )
    return kept


def check_scenes(
    questions: Sequence[Question], root: Path, source: Path, settings: SceneSettings | None = None
) -> None:
    """Raise an EqaError for a missing or damaged scene, or a start off its navmesh."""
    scenes = by_scene(questions)
    found, missing = _locate(scenes, root)
    for scene_id, error in missing.items():
        raise EqaError(
            f"{source}, question {scenes[scene_id][0].id!r}: {error} "
            f"Missing scenes: {len(missing):,} of {len(scenes):,}. `eqa run --skip-missing` leaves them out."
        )
    for files in found.values():
        check_scene(files)
    for scene_id, files in found.items():
        navmesh = navmesh_of(files, scenes[scene_id], settings)
        for question in scenes[scene_id]:
            if not stands_on(navmesh, question.start.position):
                raise EqaError(
                    f"{source}, question {question.id!r}: the start {list(question.start.position)} "
                    f"is off the navmesh of {files.mesh}."
                )


def open_scene(
    files: SceneFiles, questions: Sequence[Question], settings: SceneSettings | None = None
) -> Simulator:
    """The scene as these questions of it need it.

    0.2.0 walked every mesh by Habitat's rules, and a set does not say what made it. But its poses lie on that
    navmesh to the millimetre, and its actions replay only there.
    """
    simulator = Simulator.open(files, settings=settings)
    settings = simulator.settings
    if files.is_habitat or not questions or settings != SceneSettings(up=settings.up, units=settings.units):
        return simulator
    if (fit := _fit(simulator, questions)) == _EXACT:
        return simulator
    with contextlib.suppress(EqaError):
        earlier = Simulator.open(files, settings=settings.model_copy(update={"rules": "habitat"}))
        if _fit(earlier, questions) > fit:
            _log.info("The questions fit %s as 0.2.0 walked it, so scene.rules is habitat.", files.mesh.name)
            return earlier
    return simulator


def _fit(simulator: Simulator, questions: Sequence[Question]) -> int:
    """How well the worst of the questions fits the navmesh."""
    try:
        navmesh = simulator.navmesh
    except EqaError:
        return _OFF
    if not all(stands_on(navmesh, question.start.position) for question in questions):
        return _OFF
    if all(_was_made_on(navmesh, question) for question in questions):
        return _EXACT
    goals = ((question.start.position, question.goal.position) for question in questions if question.goal)
    return (
        _NEAR
        if all(navmesh.is_navigable(goal) and navmesh.route(start, goal) for start, goal in goals)
        else _STARTS
    )


def _was_made_on(navmesh: NavMesh, question: Question) -> bool:
    if not (question.goal or question.actions):
        return navmesh.is_navigable(question.start.position)
    pose, ends = question.start, [each.position for each in (question.start, question.goal) if each]
    if navmesh.route(ends[0], ends[-1]) is None:
        return False
    pairs = [(end, navmesh.snap(end)) for end in ends]
    for step in question.actions:
        pose = apply_action(navmesh, pose, step.action)
        pairs.append((step.pose.position, pose.position))
    return all(ours is not None and math.dist(recorded, ours) <= _SAME_POINT for recorded, ours in pairs)


def navmesh_of(
    files: SceneFiles, questions: Sequence[Question] = (), settings: SceneSettings | None = None
) -> NavMesh:
    """Without loading the scene, where it ships one. Otherwise it is built now, once for all workers."""
    return NavMesh.load(files.navmesh) if files.navmesh else open_scene(files, questions, settings).navmesh


def _locate(scene_ids: Iterable[str], root: Path) -> tuple[dict[str, SceneFiles], dict[str, EqaError]]:
    found, missing = {}, {}
    for scene_id in scene_ids:
        try:
            found[scene_id] = locate_scene(root, scene_id)
        except EqaError as error:
            missing[scene_id] = error
    return found, missing
