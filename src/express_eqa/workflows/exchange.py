"""Making a run of results that exist already: those of another code base, or of shards."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pydantic import JsonValue

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.registry import rules_of
from express_eqa.benchmarks.results.marks import read_marks_file
from express_eqa.benchmarks.results.reading import OWN, Results, read_results
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.grouping import by_scene
from express_eqa.runs.identity import new_manifest
from express_eqa.runs.importing import as_given, check_positions, measured
from express_eqa.runs.lock import locked
from express_eqa.runs.manifest import Manifest
from express_eqa.runs.opening import existing_run, open_run
from express_eqa.runs.packing import PackedEpisode
from express_eqa.runs.preflight import check_scenes, navmesh_of, open_scene
from express_eqa.runs.progress import episode_progress
from express_eqa.runs.question_sets import OpenedSet, open_question_set
from express_eqa.runs.settings import RunSettings
from express_eqa.runs.shards import Merged, merge_shards
from express_eqa.scoring.given import GIVEN, given_mark, store_given_marks
from express_eqa.scoring.judgments import add_judgments, read_judgments, stored_judges
from express_eqa.scoring.notes import IMPORTED
from express_eqa.workflows.run_result import RunResult, check_scoring, conclude
from express_eqa.world.locate import locate_scene

_log = logging.getLogger(__name__)


def import_results(
    file: str | Path,
    *,
    dataset: str | Path,
    out: str | Path,
    scenes: str | Path | None = None,
    marks: str | Path | None = None,
    agent: str | None = None,
    settings: RunSettings | None = None,
    score: bool = True,
) -> RunResult:
    """Make a run of the questions that `file`, or a folder of shards, answers, and score it.

    With `scenes`, final poses are rendered and measured. The `marks` in a file, or in Fine-EQA's results,
    become the run's judge. `agent` is its name in tables.
    """
    file, out = Path(file), Path(out)
    opened = open_question_set(dataset, settings or RunSettings(), out, to_explore=False)
    settings, questions = opened.settings, opened.questions
    results = read_results(file, questions, opened.source)
    answered = [question for question in questions if question.id in results.by_id]
    given = _marks(results, answered, questions, None if marks is None else Path(marks))
    posed = [q for q in answered if rules_of(q).explorable and _has_positions(results, q)]
    root = Path(scenes) if scenes is not None and posed else None
    manifest = _manifest(
        agent or (file.resolve().name if file.is_dir() else file.stem),
        results,
        opened,
        rendered=root is not None,
    )
    if len(answered) < len(questions):
        _log.warning(
            "%s answers %d of the %d questions. The rest are left out.", file, len(answered), len(questions)
        )

    existing_run(out, manifest, questions)
    if root:
        check_scenes(posed, root, opened.source, settings.scene)
        # Other code bases' agents do leave the navmesh, and their frame is known to be Habitat's.
        for scene_id, group in by_scene(posed).items() if results.layout == OWN else ():
            navmesh = navmesh_of(locate_scene(root, scene_id), group, settings.scene)
            check_positions((results.by_id[question.id] for question in group), navmesh)
    if given and settings.judge is None:
        settings = settings.model_copy(update={"judge": GIVEN.name})
    if score:
        check_scoring(settings, answered if manifest.explores else ())
    with locked(out):
        folder = open_run(out, manifest, answered, questions)
        pending = [question for question in answered if folder.summary(question.id) is None]
        with episode_progress(len(answered) - len(pending), len(answered)) as advance:
            for episode in _episodes(pending, results, root, settings):
                folder.write(episode)
                advance(episode.summary)
        if given:
            store_given_marks(folder, given)
        return conclude(folder, settings, score)


def _has_positions(results: Results, question: Question) -> bool:
    result = results.by_id[question.id]
    return result.final_position is not None or result.waypoints is not None


def _episodes(
    questions: Sequence[Question], results: Results, root: Path | None, settings: RunSettings
) -> Iterator[PackedEpisode]:
    for scene_id, group in by_scene(questions).items():
        simulator = None
        for question in group:
            if root is None or not _has_positions(results, question):
                yield as_given(results.by_id[question.id])
                continue
            simulator = simulator or open_scene(locate_scene(root, scene_id), group, settings.scene)
            yield measured(simulator, results.by_id[question.id], settings.protocol.camera)


def _marks(
    results: Results, answered: Sequence[Question], questions: Sequence[Question], file: Path | None
) -> Mapping[str, str]:
    """By question id, from `file` or else from the results. Empty where there are none."""
    judged = [question for question in answered if not rules_of(question).multiple_choice]
    if file is None:
        return {q.id: mark for q in judged if (mark := results.by_id[q.id].mark)}
    if not judged:
        raise EqaError(f"Multiple choice is marked by the option chosen, so {file} has no use. Leave it out.")
    marks = read_marks_file(file, questions)
    problems = []
    for question in judged:
        try:
            given_mark(marks.get(question.id, ""))
        except ValueError as error:
            problems.append(f"Question {question.id!r}: {error}.")
    if len(problems) == len(judged):
        raise EqaError(f"{file} has no readable mark for any of these results. {problems[0]}")
    if strays := [key for key in marks if key not in results.by_id]:
        _log.warning(
            "%s marks %d questions that the results do not answer. They are left out.", file, len(strays)
        )
    return marks


def _manifest(agent: str, results: Results, opened: OpenedSet, rendered: bool) -> Manifest:
    found, total = list(results.by_id.values()), len(opened.questions)
    notes = [f"It answers {len(found)} of the set's {total} questions; the rest are in no mean."] * (
        len(found) < total
    )
    if gave_up := sum(result.out_of_steps and not result.response for result in found):
        notes.append(
            f"{gave_up} unsuccessful episodes have no answer, and get the lowest mark. "
            "3D-Mem's own scorer gives them a blind model's mark instead."
        )
    about: dict[str, JsonValue] = {
        "results_hash": results.digest,
        "layout": results.layout,
        "rendered": rendered,
    }
    manifest = new_manifest(
        agent,
        opened.settings,
        opened.source.name,
        seed=None,
        explores=all(result.explores for result in found),
        privileged=any(result.privileged for result in found),
        settings=about | ({"note": " ".join(notes)} if notes else {}),
    )
    return opened.name_in(manifest).model_copy(update={"protocol_name": IMPORTED})


def merge(shards: Sequence[str | Path], out: str | Path) -> Merged:
    """Join the shards of one run in `out`, with their judgments. Merging again adds what is new."""
    runs = [RunFolder(path) for path in shards]
    merged = merge_shards(runs, Path(out))
    whole = RunFolder(out)
    for run in runs:
        for judge in stored_judges(run):
            add_judgments(whole, judge, read_judgments(run, judge))
    return merged
