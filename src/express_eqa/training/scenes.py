"""The scenes of a question set, a few at a time, so that memory does not grow with their number."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera
from express_eqa.benchmarks.question import Question
from express_eqa.runs.preflight import open_scene
from express_eqa.world.annotations import SceneObject
from express_eqa.world.locate import locate_scene
from express_eqa.world.settings import SceneSettings
from express_eqa.world.simulator import Simulator
from express_eqa.world.visibility import BoxLabeller

MOST_INSTANCES = 65_535


@dataclass(frozen=True)
class OpenScene:
    simulator: Simulator

    @cached_property
    def objects(self) -> tuple[SceneObject, ...]:
        """Instance label n is `objects[n - 1]`."""
        annotations = self.simulator.annotations
        if annotations is None or len(annotations.objects) > MOST_INSTANCES:
            raise EqaError(
                f"Instance labels need annotations of at most {MOST_INSTANCES:,} objects, and "
                f"{self.simulator.files.mesh} has none such beside it. Generated houses have them, and so "
                "have HM3D's scenes with a .semantic.glb."
            )
        return annotations.objects

    @cached_property
    def labeller(self) -> BoxLabeller:
        return BoxLabeller([each.box for each in self.objects])


class ScenePool:
    """Opens scenes on demand, and keeps the `capacity` that were last used."""

    def __init__(
        self, root: Path, questions: Sequence[Question], settings: SceneSettings, capacity: int
    ) -> None:
        self.questions: dict[str, list[Question]] = {}
        """By scene."""
        for question in questions:
            self.questions.setdefault(question.scene_id, []).append(question)
        self._files = {scene_id: locate_scene(root, scene_id) for scene_id in self.questions}
        self._settings, self._capacity = settings, capacity
        self._open: dict[str, OpenScene] = {}

    def open(self, scene_id: str) -> OpenScene:
        scene = self._open.pop(scene_id, None)
        if scene is None:
            if len(self._open) >= self._capacity:
                self.close(next(iter(self._open)))
            scene = OpenScene(open_scene(self._files[scene_id], self.questions[scene_id], self._settings))
        self._open[scene_id] = scene
        return scene

    def close(self, *scene_ids: str) -> None:
        """Those scenes, or all."""
        for scene_id in scene_ids or list(self._open):
            self._open.pop(scene_id, None)


class Rota:
    """Draws questions from `size` scenes. Every `period` steps the oldest gives way, so all get a turn."""

    def __init__(self, pool: ScenePool, size: int, period: int, rng: np.random.Generator) -> None:
        self._pool, self._period, self._rng = pool, period, rng
        names = list(pool.questions)
        self._order = [names[index] for index in rng.permutation(len(names))]
        self._size = min(size, len(names))
        self.steps = 0
        """Since the last change of scene. The caller counts them."""

    def draw(self) -> Question:
        if self.steps >= self._period and self._size < len(self._order):
            self._pool.close(self._order[0])
            self._order, self.steps = [*self._order[1:], self._order[0]], 0
        questions = self._pool.questions[self._order[self._rng.integers(self._size)]]
        return questions[self._rng.integers(len(questions))]


def resized(camera: Camera, size: int | None) -> Camera:
    """The same view, `size` pixels wide. None leaves it as it is."""
    if size is None:
        return camera
    height = round(size * camera.height / camera.width) if isinstance(size, int | np.integer) else 0
    if not height or min(size, height) < 16 or max(size, height) > 4096:
        raise EqaError(f"size is the frame's width, and each side must be 16 to 4096 pixels, not {size!r}.")
    return camera.model_copy(update={"width": int(size), "height": height})
