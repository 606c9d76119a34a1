"""Checking a question set against the user's copy of its scenes."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from express_eqa.authoring.checking import CheckName, Outcome, check_question
from express_eqa.authoring.contact_sheet import draw_contact_sheet
from express_eqa.authoring.origin import origin_of
from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically
from express_eqa.base.geometry import Rgb
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.reading import questions_file, read_question_set
from express_eqa.runs.preflight import navmesh_of, open_scene
from express_eqa.runs.settings import RunSettings
from express_eqa.world.locate import SceneFiles, check_scene, locate_scene
from express_eqa.world.settings import SceneSettings

_log = logging.getLogger(__name__)
_SHEET_VIEWS = 36


class CheckTotals(Record):
    checked: int
    failed: int
    largest_error: float | None
    """Metres, for the checks that measure."""


class DatasetCheck(Record):
    ok: bool
    """Every scene is there and can be read, and every check passed."""
    questions: int
    scenes: int
    missing_scenes: tuple[str, ...]
    unreadable_scenes: dict[str, str]
    checks: dict[CheckName, CheckTotals]
    problems: tuple[Outcome, ...]
    contact_sheet: Path | None


def check_dataset(
    dataset: Path,
    scenes: Path | None = None,
    contact_sheet: Path | None = None,
    settings: RunSettings | None = None,
) -> DatasetCheck:
    """Check every record whose scene is under `scenes`, and draw some goal views to `contact_sheet`.

    The scenes and their settings are by default those that the set was built on.
    """
    settings = settings or RunSettings()
    questions = read_question_set(dataset, settings.benchmark, settings.benchmark_settings).questions
    origin = origin_of(questions_file(dataset))
    scenes, scene_settings = scenes or origin.scenes, origin.scene_settings_with(settings.scene)
    if not scenes.is_dir():
        raise EqaError(f"The scenes' folder {scenes} does not exist.")
    if contact_sheet and contact_sheet.suffix.lower() != ".png":
        raise EqaError(f"The contact sheet is a PNG file, so {contact_sheet} should end in .png.")
    by_scene: dict[str, list[Question]] = defaultdict(list)
    for question in questions:
        by_scene[question.scene_id].append(question)
    found = {scene_id: files for scene_id in by_scene if (files := _find(scenes, scene_id))}
    present = [question for question in questions if question.scene_id in found]
    pictured = _spread(present, _SHEET_VIEWS if contact_sheet else 0)
    outcomes: list[Outcome] = []
    views: list[tuple[Question, Rgb]] = []
    unreadable = {}
    for number, (scene_id, files) in enumerate(found.items(), start=1):
        _log.info("Scene %d of %d: %s", number, len(found), scene_id)
        try:
            checked, seen = _check_scene(files, by_scene[scene_id], pictured, scene_settings)
        except EqaError as error:
            unreadable[scene_id] = str(error)
            continue
        outcomes += checked
        views += seen
    if contact_sheet and views:
        write_atomically(contact_sheet, draw_contact_sheet(views))
    problems = tuple(outcome for outcome in outcomes if outcome.problem)
    return DatasetCheck(
        ok=len(found) == len(by_scene) and not unreadable and not problems,
        questions=len(questions),
        scenes=len(by_scene),
        missing_scenes=tuple(scene_id for scene_id in by_scene if scene_id not in found),
        unreadable_scenes=unreadable,
        checks={
            name: _totals([each for each in outcomes if each.check == name]) for name in get_args(CheckName)
        },
        problems=problems,
        contact_sheet=contact_sheet if views else None,
    )


def _find(scenes: Path, scene_id: str) -> SceneFiles | None:
    try:
        return locate_scene(scenes, scene_id)
    except EqaError:
        return None


def _spread(questions: Sequence[Question], count: int) -> set[str]:
    return {questions[index * len(questions) // count].id for index in range(count)} if questions else set()


def _check_scene(
    files: SceneFiles, questions: Sequence[Question], pictured: set[str], settings: SceneSettings
) -> tuple[list[Outcome], list[tuple[Question, Rgb]]]:
    check_scene(files)
    to_render = [question for question in questions if question.evidence or question.id in pictured]
    if files.navmesh and not to_render:  # Loading the mesh is nearly all of a check's time.
        navmesh = navmesh_of(files, questions, settings)
        return [outcome for question in questions for outcome in check_question(question, navmesh, None)], []
    simulator = open_scene(files, questions, settings)
    outcomes: list[Outcome] = []
    views = []
    for question in questions:
        view = simulator.render(question.goal or question.start) if question in to_render else None
        outcomes += check_question(question, simulator.navmesh, view)
        if view and question.id in pictured:
            views.append((question, view.rgb))
    return outcomes, views


def _totals(outcomes: Sequence[Outcome]) -> CheckTotals:
    return CheckTotals(
        checked=len(outcomes),
        failed=sum(outcome.problem is not None for outcome in outcomes),
        largest_error=max((outcome.error for outcome in outcomes if outcome.error is not None), default=None),
    )
