"""Reviewing a question set in the browser."""

import logging
from collections import Counter
from pathlib import Path

from express_eqa.authoring.media import Media
from express_eqa.authoring.origin import Origin, origin_of
from express_eqa.authoring.review import Review
from express_eqa.authoring.review_items import Status
from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.reading import questions_file
from express_eqa.web.review_app import review_app
from express_eqa.web.server import listen, serve
from express_eqa.world.locate import locate_scene
from express_eqa.world.settings import SceneSettings

_log = logging.getLogger(__name__)


def review(
    dataset: str | Path,
    *,
    scenes: str | Path | None = None,
    decisions: str | Path | None = None,
    out: str | Path | None = None,
    scene_settings: SceneSettings | None = None,
    port: int = 0,
    open_browser: bool = True,
) -> Counter[Status]:
    """Serve the review page until Ctrl+C, and return how many questions then have each status.

    The arguments are those of `eqa review`. Unless given, the scenes and their settings are the build's.
    """
    origin = origin_of(questions_file(Path(dataset)))
    origin = Origin(
        scenes=Path(scenes or origin.scenes),
        scene_settings=origin.scene_settings_with(scene_settings),
        episodes=origin.episodes,
    )
    store = Review(dataset, Path(decisions) if decisions else None, Path(out) if out else None, origin)
    _check_some_scene(store, origin.scenes)
    store.refresh_exports()
    with listen(port) as listener:
        media = Media(origin, [item.original for item in store.items()])
        serve(review_app(store, media), listener, open_browser)
    counts = Counter(item.status for item in store.items())
    if counts["accepted"]:
        _log.info("The accepted questions are in %s", store.export_path)
    return counts


def _check_some_scene(store: Review, root: Path) -> None:
    """A few missing scenes only cost their questions their pictures."""
    errors = []
    for scene_id in dict.fromkeys(item.original.scene_id for item in store.items()):
        try:
            locate_scene(root, scene_id)
        except EqaError as error:
            errors.append(error)
        else:
            return
    raise EqaError(f"No scene of {store.dataset} is under {root}; give their folder as --scenes. {errors[0]}")
