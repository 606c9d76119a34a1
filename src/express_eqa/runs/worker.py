"""What one process does with the questions that it is given."""

import os
import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.models.hub import ModelHub
from express_eqa.models.protocols import ServerFailure
from express_eqa.models.spending import Account
from express_eqa.runs.clock import Clock
from express_eqa.runs.episode import describe_error
from express_eqa.runs.loop import begin_episode, play, start_agent
from express_eqa.runs.outcome import Outcome
from express_eqa.runs.packing import pack_failure
from express_eqa.runs.preflight import open_scene
from express_eqa.runs.settings import RunSettings
from express_eqa.runs.watchdog import watched
from express_eqa.world.locate import SceneFiles, locate_scene
from express_eqa.world.simulator import Simulator


@dataclass(frozen=True)
class Job:
    """All that a worker needs to know of a run."""

    agent: object
    """A name, a class or an instance."""
    settings: RunSettings
    scenes: Path
    ledger: Path | Account | None = None
    """Through which workers count towards one spending cap."""
    code: str | None = None
    """The hash that the agent's code must have."""
    probe: bool = False
    """Whether servers are still to be tried."""
    working_folder: Path = field(default_factory=Path.cwd)
    """Where a `module:Class` agent may be found, and where each episode starts."""


class Worker:
    """Holds the models and the scenes in use. Several threads may call `run` at once."""

    def __init__(self, job: Job, own_process: bool = True) -> None:
        if str(job.working_folder) not in sys.path:
            sys.path.append(str(job.working_folder))
        self._job, self._own_process = job, own_process
        # On another machine the driver's working folder may not exist.
        self._folder = Path.cwd()
        self._spec = job.settings.resolve_agent(job.agent)
        if job.code and self._spec.component.record(self._spec.settings).code != job.code:
            raise EqaError(
                f"A worker found other code for {self._spec.name} than this command started with. "
                "It has been edited since, or differs between machines."
            )
        self._hub = ModelHub(job.settings.models, job.ledger)
        self._hub.check(self._spec.roles(), probe=job.probe)
        self._loaded: WeakValueDictionary[Path, Simulator] = WeakValueDictionary()
        self._latest: Simulator | None = None
        self._loading = threading.Lock()

    def run(self, question: Question) -> Outcome:
        files = locate_scene(self._job.scenes, question.scene_id)
        try:
            simulator = self._simulator(files, question)
        except EqaError as error:
            cause = str(error).replace(str(self._job.scenes), "SCENES")
            return Outcome(pack_failure(question, cause), scene_fault=question.scene_id)
        try:
            return self._run(simulator, question)
        except EqaError:
            raise
        except Exception as error:
            return Outcome(pack_failure(question, describe_error(error)))
        finally:
            os.chdir(self._folder)

    def _run(self, simulator: Simulator, question: Question) -> Outcome:
        spec, hub, settings = self._spec, self._hub, self._job.settings
        episode = begin_episode(simulator, question, spec, settings)
        clock = Clock(settings.episode_timeout, settings.step_timeout, hub.seconds_loading)

        def work() -> Outcome:
            with hub.recording() as calls:
                packed = play(
                    episode, lambda: start_agent(episode, spec, hub, settings.seed, question.id), hub, clock
                )
            # An agent that caught such an error and went on has only guessed.
            for stop in (call.stop for call in calls if call.stop):
                raise stop
            faults = [call.error for call in calls if call.server_fault]
            kind, _, cause = (packed.summary.error or "").partition(": ")
            return Outcome(packed, next(iter(faults), cause if kind == ServerFailure.__name__ else None))

        if not self._own_process:
            return work()
        return watched(work, clock, lambda timeout: Outcome(episode.fail(timeout), hung=True))

    def _simulator(self, files: SceneFiles, question: Question) -> Simulator:
        """A scene stays loaded while an episode uses it, or until another is asked for."""
        with self._loading:
            simulator = self._loaded.get(files.mesh)
            if simulator is None:
                self._latest = None
                simulator = open_scene(files, [question], self._job.settings.scene)
                self._loaded[files.mesh] = simulator
            self._latest = simulator
            return simulator
