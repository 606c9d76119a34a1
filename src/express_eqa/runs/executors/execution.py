"""Choosing where episodes run. The choice changes how long a run takes, and nothing in its results."""

import dataclasses
import itertools
import logging
from collections.abc import Generator, Sequence
from dataclasses import dataclass

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.models.settings import ModelSettings
from express_eqa.runs.executors.dispatch import Dispatcher, by_scene
from express_eqa.runs.executors.processes import ProcessWorker, usable_cores
from express_eqa.runs.packing import PackedEpisode
from express_eqa.runs.worker import Job, Worker

_log = logging.getLogger(__name__)

_IN_FLIGHT_WHEN_HOSTED = 8


@dataclass(frozen=True)
class Execution:
    workers: int | None = None
    """Processes. Unset means one here, and on Ray one for each GPU or else each node."""
    in_flight: int | None = None
    """Episodes at once in each worker. Unset means 8 if the agent calls a server, and otherwise 1."""
    ray: str | None = None
    """A running cluster's address."""

    def __post_init__(self) -> None:
        for name, number in (("workers", self.workers), ("episodes in flight", self.in_flight)):
            if number is not None and number < 1:
                raise EqaError(f"The number of {name} must be at least 1, not {number}.")
        # Given either of these, Ray would start a cluster of its own.
        if self.ray is not None and self.ray.strip() in ("", "local"):
            raise EqaError("--ray takes a running cluster's address. On one machine, use --workers.")

    def pin_precision(self, models: ModelSettings, roles: Sequence[str]) -> ModelSettings:
        """`auto` made concrete, so that all workers compute alike."""
        if self.ray is not None and models.precision == "auto" and models.device.startswith("cuda"):
            # The driver may have no GPU to ask.
            return models.model_copy(update={"precision": "bfloat16"})
        return models.resolved(roles)

    def run(
        self, job: Job, roles: Sequence[str], questions: Sequence[Question]
    ) -> Generator[PackedEpisode, None, None]:
        """Episodes as they finish, for an agent that calls `roles`. Close the generator to stop early."""
        local = [job.settings.models.endpoint(role).is_local for role in roles]
        in_flight = self.in_flight or (1 if all(local) else _IN_FLIGHT_WHEN_HOSTED)
        workers = min(self.workers or 1, len(questions))
        if self.ray is not None:
            yield from self._on_ray(self.ray, job, in_flight, any(local), questions)
        elif workers == in_flight == 1:
            yield from map(Worker(job).run, itertools.chain(*by_scene(questions).values()))
        else:
            jobs = _spread_over_gpus(job) if any(local) else [job]
            threads = usable_cores() // workers
            dispatcher = Dispatcher(lambda i: ProcessWorker(jobs[i % len(jobs)], threads), workers, in_flight)
            yield from dispatcher.run(questions)

    def _on_ray(
        self, address: str, job: Job, in_flight: int, any_local: bool, questions: Sequence[Question]
    ) -> Generator[PackedEpisode, None, None]:
        from express_eqa.runs.executors.cluster import RayWorker, connected, lay_out

        with connected(address) as nodes:
            layout = lay_out(nodes, self.workers, any_local and job.settings.models.device != "cpu")
            _log.info("On Ray: %d workers, each with %g CPUs and %g GPUs.", *dataclasses.astuple(layout))
            dispatcher = Dispatcher(lambda _: RayWorker(job, layout, in_flight), layout.workers, in_flight)
            yield from dispatcher.run(questions)


def _spread_over_gpus(job: Job) -> list[Job]:
    """The job once for each GPU of this machine, unless it names its device."""
    import torch

    models = job.settings.models
    gpus = torch.cuda.device_count() if models.device in ("auto", "cuda") else 0
    placed = (models.model_copy(update={"device": f"cuda:{index}"}) for index in range(gpus))
    return [
        dataclasses.replace(job, settings=job.settings.model_copy(update={"models": m})) for m in placed
    ] or [job]
