"""Building a benchmark from scenes in the paper's three stages: trajectories, questions and filters."""

import itertools
import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from express_eqa.authoring.authors import AnnotationAuthor, Author, ModelAuthor, Numbering
from express_eqa.authoring.build_folder import BuildFolder, Candidate, SceneProgress
from express_eqa.authoring.recording import record_episode
from express_eqa.authoring.trajectories import episode_path
from express_eqa.base.errors import EqaError
from express_eqa.base.schema import Record, Settings
from express_eqa.benchmarks.question import Question
from express_eqa.models.settings import ModelSettings
from express_eqa.runs.lock import locked
from express_eqa.runs.preflight import open_scene
from express_eqa.scoring.judges.registry import ConfiguredJudge
from express_eqa.world.annotations import annotations_path
from express_eqa.world.locate import check_scene, list_scenes, locate_scene, scene_name
from express_eqa.world.settings import SceneSettings
from express_eqa.world.simulator import Simulator

_log = logging.getLogger(__name__)
_ROLES = ("writer", "answer")


class BuildSettings(Settings):
    trajectories: int = Field(21, ge=1)
    """In each scene."""
    pairs_per_view: int = Field(3, ge=1)
    """How many questions a model writes about each goal view."""
    source: Literal["auto", "annotations", "model"] = "auto"
    """`auto` takes a scene's annotations where it has them."""
    record: bool = True
    """Write each trajectory's frames and video."""
    seed: int = Field(0, ge=0)
    scene: SceneSettings = SceneSettings()


class BuildResult(Record):
    dataset: Path
    scenes: int
    trajectories: int
    written: int
    questions: int
    """Those that passed the filters."""
    rejected: dict[str, int]
    """By filter."""


def build(
    scenes: str | Path,
    out: str | Path,
    settings: BuildSettings | None = None,
    models: ModelSettings | None = None,
) -> BuildResult:
    """Build, resume or add to a set, from every scene under `scenes`. `out` is its JSON file, or a folder."""
    scenes, out, settings = Path(scenes), Path(out), settings or BuildSettings()
    folder = BuildFolder(out if out.suffix.lower() == ".json" else out / "questions.json")
    scene_ids = list_scenes(scenes)
    if not scene_ids:
        raise EqaError(f"There is no scene under {scenes}.")
    builder = _Builder(scenes, folder, settings, models or ModelSettings())
    scene = settings.scene.model_dump(mode="json", exclude_defaults=True)
    wanted = settings.model_dump() | {"scene": scene, "scenes": scene_ids} | builder.prepare(scene_ids)
    folder.check(wanted, scenes)
    with locked(folder.work):
        recipe = folder.claim(wanted, scenes)
        builder.build(recipe.settings["scenes"])
        candidates = folder.candidates()
        if not candidates:
            raise EqaError(f"No scene under {scenes} has a floor to walk on and a view to ask about.")
        folder.publish(recipe)
    return BuildResult(
        dataset=folder.questions,
        scenes=len(scene_ids),
        trajectories=builder.trajectories,
        written=len(candidates),
        questions=len(_passed(candidates)),
        rejected=Counter(candidate.rejection.filter for candidate in candidates if candidate.rejection),
    )


class _Builder:
    def __init__(
        self, root: Path, folder: BuildFolder, settings: BuildSettings, models: ModelSettings
    ) -> None:
        self._root = root
        self._folder = folder
        self._settings = settings
        self._judge = ConfiguredJudge(None, models, ledger=folder.work / "spent.txt")
        self._next_id = 0
        self.trajectories = 0

    def prepare(self, scene_ids: list[str]) -> dict[str, Any]:
        """Raise now what would stop the build later. Returns the models that will shape the set."""
        needs_model = False
        for scene_id in scene_ids:
            files = locate_scene(self._root, scene_id)
            check_scene(files)
            annotated = _has_annotations(files.mesh)
            if self._settings.source == "annotations" and not annotated:
                raise EqaError(f"{scene_id} has no annotations. Use --source auto or --source model.")
            needs_model |= self._settings.source == "model" or not annotated
        if not needs_model:
            return {}
        self._judge.hub.check(_ROLES)
        self._judge.check()
        endpoint = self._judge.hub.settings.endpoint
        return {role: endpoint(role).model for role in _ROLES} | {"judge": self._judge.identity.name}

    def build(self, scene_ids: list[str]) -> None:
        """New trajectories and questions are numbered after all that exist, so no id ever changes."""
        stored = [self._folder.progress(index) for index in range(len(scene_ids))]
        self.trajectories = sum(progress.trajectories for progress in stored)
        self._next_id = self._folder.next_id()
        for index, (scene_id, progress) in enumerate(zip(scene_ids, stored, strict=True)):
            if not progress.complete and progress.trajectories < self._settings.trajectories:
                self._finish(index, scene_id, f"Scene {index + 1} of {len(stored)}, {scene_id}", progress)

    def _finish(self, index: int, scene_id: str, title: str, progress: SceneProgress) -> None:
        earlier = [candidate.question for candidate in progress.candidates]
        simulator = open_scene(locate_scene(self._root, scene_id), earlier, self._settings.scene)
        author = self._author(simulator, scene_id)
        for trajectory in itertools.islice(
            author.trajectories(), progress.trajectories, self._settings.trajectories
        ):
            numbering = Numbering(scene_id, self.trajectories, self._next_id)
            if self._settings.record:
                record_episode(
                    simulator,
                    trajectory,
                    self._folder.episodes / episode_path(scene_id, numbering.trajectory),
                )
            written = author.candidates(trajectory, numbering, _passed(progress.candidates))
            progress = SceneProgress(
                trajectories=progress.trajectories + 1, candidates=(*progress.candidates, *written)
            )
            self._folder.save(index, progress)
            self.trajectories += 1
            self._next_id += len(written)
            _log.info(
                "%s: trajectory %d, %d questions so far",
                title,
                progress.trajectories,
                len(_passed(progress.candidates)),
            )
        if progress.trajectories < self._settings.trajectories:
            _log.warning("%s has room for only %d trajectories.", title, progress.trajectories)
        self._folder.save(index, progress.model_copy(update={"complete": True}))

    def _author(self, simulator: Simulator, scene_id: str) -> Author:
        # A scene's walks do not depend on which other scenes are built with it.
        seed = [self._settings.seed, *scene_id.encode()]
        if self._settings.source != "model" and simulator.annotations:
            return AnnotationAuthor(simulator, simulator.annotations, seed)
        _log.info("A model writes the questions of %s. It looks round the whole scene first.", scene_id)
        hub, pairs = self._judge.hub, self._settings.pairs_per_view
        return ModelAuthor(simulator, hub, self._judge, hub.settings.endpoint("writer").model, pairs, seed)


def _has_annotations(mesh: Path) -> bool:
    return annotations_path(mesh).is_file() or mesh.with_name(f"{scene_name(mesh)}.semantic.txt").is_file()


def _passed(candidates: Iterable[Candidate]) -> list[Question]:
    return [candidate.question for candidate in candidates if not candidate.rejection]
