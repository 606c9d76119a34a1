"""Making a run of results that exist already: those of another code base, or of shards."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

from express_eqa.benchmarks.reading import questions_file, read_questions
from express_eqa.runs.exchange import Result, read_results
from express_eqa.runs.executors.dispatch import by_scene
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.identity import new_manifest
from express_eqa.runs.importing import check_positions, import_episode
from express_eqa.runs.lock import locked
from express_eqa.runs.manifest import Manifest
from express_eqa.runs.opening import existing_run, open_run
from express_eqa.runs.preflight import check_scenes, navmesh_of
from express_eqa.runs.progress import episode_progress
from express_eqa.runs.settings import RunSettings
from express_eqa.runs.shards import Merged, merge_shards
from express_eqa.scoring.judgments import add_judgments, read_judgments, stored_judges
from express_eqa.workflows.run_result import RunResult, check_scoring, conclude
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator

_log = logging.getLogger(__name__)


def import_results(
    file: str | Path,
    *,
    dataset: str | Path,
    scenes: str | Path,
    out: str | Path,
    agent: str | None = None,
    settings: RunSettings | None = None,
    score: bool = True,
) -> RunResult:
    """Make a run of the questions that `file` answers, and score it. `agent` is its name in tables."""
    file, source, root, out = Path(file), questions_file(Path(dataset)), Path(scenes), Path(out)
    settings = settings or RunSettings()
    questions = read_questions(source)
    results = read_results(file, {question.id: question for question in questions})
    answered = [question for question in questions if question.id in results]
    if len(answered) < len(questions):
        _log.warning(
            "%s answers %d of the %d questions. The rest are left out.", file, len(answered), len(questions)
        )
    manifest = _manifest(file, agent or file.stem, list(results.values()), settings, source.name)

    existing_run(out, manifest, questions)
    check_scenes(answered, root, source)
    for scene_id, group in by_scene(answered).items():
        check_positions(
            (results[question.id] for question in group), navmesh_of(locate_scene(root, scene_id))
        )
    if score:
        check_scoring(settings, answered if manifest.explores else ())
    with locked(out):
        folder = open_run(out, manifest, answered, questions)
        pending = [question for question in answered if folder.summary(question.id) is None]
        with episode_progress(len(answered) - len(pending), len(answered)) as advance:
            for scene_id, group in by_scene(pending).items():
                simulator = Simulator.open(locate_scene(root, scene_id))
                for question in group:
                    episode = import_episode(simulator, results[question.id], settings.protocol.camera)
                    folder.write(episode)
                    advance(episode.summary)
        return conclude(folder, settings, score)


def _manifest(
    file: Path, agent: str, results: Sequence[Result], settings: RunSettings, dataset: str
) -> Manifest:
    return new_manifest(
        agent,
        settings,
        dataset,
        protocol_name="imported",
        seed=None,
        explores=all(result.explores for result in results),
        privileged=any(result.privileged for result in results),
        settings={"results_hash": hashlib.sha256(file.read_bytes()).hexdigest()[:16]},
    )


def merge(shards: Sequence[str | Path], out: str | Path) -> Merged:
    """Join the shards of one run in `out`, with their judgments. Merging again adds what is new."""
    runs = [RunFolder(path) for path in shards]
    merged = merge_shards(runs, Path(out))
    whole = RunFolder(out)
    for run in runs:
        for judge in stored_judges(run):
            add_judgments(whole, judge, read_judgments(run, judge))
    return merged
