"""A person answers a question set in the browser, under the rules that agents play by."""

import logging
from collections.abc import Iterable
from pathlib import Path

from express_eqa.authoring.origin import origin_of
from express_eqa.authoring.review import unreviewed_notice
from express_eqa.benchmarks.reading import questions_file
from express_eqa.benchmarks.selection import select
from express_eqa.runs.identity import new_manifest
from express_eqa.runs.lock import locked
from express_eqa.runs.opening import open_run
from express_eqa.runs.preflight import check_scenes, without_missing_scenes
from express_eqa.runs.question_sets import open_question_set
from express_eqa.runs.settings import RunSettings
from express_eqa.web.play.app import play_app
from express_eqa.web.play.session import Session
from express_eqa.web.server import listen, serve
from express_eqa.workflows.run_result import RunResult, check_scoring, conclude

_log = logging.getLogger(__name__)


def play(
    dataset: str | Path,
    *,
    out: str | Path,
    scenes: str | Path | None = None,
    settings: RunSettings | None = None,
    types: Iterable[str] | None = None,
    scene_ids: Iterable[str] | None = None,
    ids: Iterable[str] | None = None,
    limit: int | None = None,
    skip_missing: bool = False,
    score: bool = True,
    port: int = 0,
    open_browser: bool = True,
) -> RunResult:
    """Serve the play page until Ctrl+C. The run is scored once every chosen question is answered.

    The arguments are those of `eqa play`.
    """
    source, settings, out = questions_file(Path(dataset)), settings or RunSettings(), Path(out)
    origin = origin_of(source)
    settings = settings.model_copy(update={"scene": origin.scene_settings_with(settings.scene)})
    opened, root = open_question_set(source, settings, out), Path(scenes or origin.scenes)
    questions, settings = opened.questions, opened.settings
    if notice := unreviewed_notice(source):
        _log.warning(notice)
    selection = select(questions, types=types, scenes=scene_ids, ids=ids)
    selection = select(without_missing_scenes(selection, root) if skip_missing else selection, limit=limit)
    check_scenes(selection, root, source, settings.scene)
    if score:
        check_scoring(settings, selection)
    # Only the sensors' noise is drawn at random.
    seed = settings.seed if settings.protocol.sensors else None
    manifest = opened.name_in(new_manifest("human", settings, source.name, seed=seed))
    with listen(port) as listener, locked(out):
        run = open_run(out, manifest, selection, questions)
        session = Session(run, selection, root, settings.keep_frames == "all")
        serve(play_app(session, lambda: conclude(run, settings, score).scores), listener, open_browser)
        if not session.finished:
            _log.warning(
                "Stopped with %d of %d questions answered. The same command goes on from there.",
                session.answered,
                session.total,
            )
        return conclude(run, settings, score and session.finished)
