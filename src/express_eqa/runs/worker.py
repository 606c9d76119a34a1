"""What one process does with the questions that it is given."""

import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.models.hub import ModelHub
from express_eqa.runs.episode import describe_error
from express_eqa.runs.loop import run_episode
from express_eqa.runs.packing import PackedEpisode, pack_failure
from express_eqa.runs.settings import RunSettings
from express_eqa.world.locate import SceneFiles, locate_scene
from express_eqa.world.simulator import Simulator


@dataclass(frozen=True)
class Job:
    """All that a worker needs to know of a run."""

    agent: str
    settings: RunSettings
    scenes: Path
    ledger: Path | None = None
    """The file through which workers count towards one spending cap."""
    working_folder: Path = field(default_factory=Path.cwd)
    """Where a `module:Class` agent may be found."""


class Worker:
    """Holds the models and the scenes in use. Several threads may call `run` at once."""

    def __init__(self, job: Job) -> None:
        if str(job.working_folder) not in sys.path:
            sys.path.append(str(job.working_folder))
        self._job = job
        self._spec = job.settings.resolve_agent(job.agent)
        self._hub = ModelHub(job.settings.models, job.ledger)
        self._hub.check(self._spec.roles())
        self._loaded: WeakValueDictionary[Path, Simulator] = WeakValueDictionary()
        self._latest: Simulator | None = None
        self._loading = threading.Lock()

    def run(self, question: Question) -> PackedEpisode:
        files = locate_scene(self._job.scenes, question.scene_id)
        try:
            simulator = self._simulator(files)
        except EqaError as error:
            return pack_failure(question, str(error).replace(str(self._job.scenes), "SCENES"))
        try:
            return run_episode(simulator, question, self._spec, self._hub, self._job.settings)
        except EqaError:
            raise
        except Exception as error:
            return pack_failure(question, describe_error(error))

    def _simulator(self, files: SceneFiles) -> Simulator:
        """A scene stays loaded while an episode uses it, or until another is asked for."""
        with self._loading:
            simulator = self._loaded.get(files.mesh)
            if simulator is None:
                self._latest = None
                simulator = self._loaded[files.mesh] = Simulator.open(files)
            self._latest = simulator
            return simulator
