"""Workers on a Ray cluster. Episodes come back to the driver, which alone writes the run folder."""

import logging
import math
import socket
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from express_eqa.base.errors import EqaError, missing_extra
from express_eqa.benchmarks.question import Question
from express_eqa.models.hardware import fastest_precision
from express_eqa.models.settings import ModelSettings
from express_eqa.models.spending import Ledger
from express_eqa.runs.executors.dispatch import Dispatcher, WorkerLost
from express_eqa.runs.executors.processes import thread_limits
from express_eqa.runs.outcome import Outcome
from express_eqa.runs.worker import Job, Worker

try:
    import ray
except ImportError:
    raise missing_extra("ray", "--ray") from None

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Layout:
    workers: int
    cpus: float
    """For each worker."""
    gpus: float
    """For each worker."""


def lay_out(nodes: list[dict[str, float]], workers: int | None, wants_gpus: bool) -> Layout:
    """Share out nodes, given by their Ray resources. Unless told, a worker for each GPU or else each node."""
    usable = [node for node in nodes if node.get("CPU")]
    if not usable:
        raise EqaError("The Ray cluster has no node with CPUs.")
    with_gpus = [node for node in usable if node.get("GPU")] if wants_gpus else []
    if not with_gpus:
        workers = workers or len(usable)
        return Layout(workers, _share(min(node["CPU"] for node in usable), workers / len(usable)), 0)
    gpus = sum(int(node["GPU"]) for node in with_gpus)
    workers = workers or gpus
    cpus_per_gpu = min(node["CPU"] / node["GPU"] for node in with_gpus)
    return Layout(workers, _share(cpus_per_gpu, workers / gpus), _share(1, workers / gpus))


def _share(amount: float, sharers: float) -> float:
    """Ray takes whole numbers, or fractions below one."""
    each = amount / math.ceil(sharers)
    return math.floor(each) if each >= 1 else math.floor(each * 1000) / 1000


@contextmanager
def joined(address: str, workers: int | None, in_flight: int, wants_gpus: bool) -> Iterator["Cluster"]:
    """Join a running cluster."""
    ours = not ray.is_initialized()
    if ours:
        try:
            _knock(address)
            ray.init(address=address, logging_level=logging.ERROR)
        except (OSError, ValueError, RuntimeError) as error:
            raise EqaError(f"Cannot join the Ray cluster at {address}: {error}") from error
    try:
        nodes = {node["NodeID"]: node["Resources"] for node in ray.nodes() if node["Alive"]}
        yield Cluster(nodes, lay_out(list(nodes.values()), workers, wants_gpus), in_flight)
    finally:
        if ours:
            ray.shutdown()


@dataclass(frozen=True)
class Cluster:
    nodes: dict[str, dict[str, float]]
    """Each live node's resources, by its id."""
    layout: Layout
    in_flight: int

    def pin_precision(self, models: ModelSettings, roles: Sequence[str]) -> ModelSettings:
        """By what the workers can do. The driver may have no GPU, and no torch."""
        if models.resolved(roles, ["float32"]) == models:
            return models
        needed = "GPU" if self.layout.gpus else "CPU"
        asked = [
            ray.remote(max_calls=1)(fastest_precision)
            .options(num_cpus=0, num_gpus=self.layout.gpus, scheduling_strategy=_on(node))
            .remote(models.device)
            for node, resources in self.nodes.items()
            if resources.get(needed)
        ]
        try:
            return models.resolved(roles, [_future(each).result() for each in asked])
        except WorkerLost as loss:
            raise EqaError(
                f"A Ray worker could not tell its precision: {loss}. Set models.precision."
            ) from None

    def run(self, job: Job, questions: Sequence[Question]) -> Generator[Outcome, None, None]:
        _log.info("On Ray: %d workers, each with %g CPUs and %g GPUs.", *astuple(self.layout))
        ledger = Ledger(job.ledger) if isinstance(job.ledger, Path) else None
        account = ledger and _SharedAccount(ledger.add(0.0))
        job = replace(job, ledger=account)
        dispatcher = Dispatcher(
            lambda _: RayWorker(job, self.layout, self.in_flight), self.layout.workers, self.in_flight
        )

        def book() -> None:
            if ledger and account:
                ledger.add(account.add(0.0) - ledger.add(0.0))

        try:
            with closing(dispatcher.run(questions)) as outcomes:
                for outcome in outcomes:
                    book()
                    yield outcome
        finally:
            book()


class _SharedAccount:
    """A ledger that all workers reach, since they share no disk. It lies with the driver, or on the head."""

    def __init__(self, spent: float) -> None:
        here = _on(ray.get_runtime_context().get_node_id())
        self._actor = ray.remote(Ledger).options(num_cpus=0, scheduling_strategy=here).remote(None, spent)

    def add(self, dollars: float, unless_at: float | None = None) -> float:
        try:
            return float(ray.get(self._actor.add.remote(dollars, unless_at)))
        except ray.exceptions.RayError as error:
            raise EqaError("The node that kept the spending cap was lost.") from error


def _on(node: str) -> Any:
    return ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(node, soft=True)


def _knock(address: str) -> None:
    """Ray would go on trying a wrong HOST:PORT for many minutes."""
    place = urlsplit(f"//{address.removeprefix('ray://')}")
    if place.hostname and place.port:
        socket.create_connection((place.hostname, place.port), timeout=10).close()


class _Actor:
    def start(self, job: Job) -> None:
        self._worker = Worker(job)

    def run(self, question: Question) -> Outcome:
        return self._worker.run(question)


class RayWorker:
    """An actor that waits for room, if the cluster has none. Ray ends it when the driver ends."""

    def __init__(self, job: Job, layout: Layout, in_flight: int) -> None:
        options = {
            "num_cpus": layout.cpus,
            "num_gpus": layout.gpus,
            "max_concurrency": in_flight,
            "scheduling_strategy": "SPREAD",
            "runtime_env": {"env_vars": thread_limits(int(layout.cpus))},
        }
        self._actor = ray.remote(_Actor).options(**options).remote()
        self.ready = _future(self._actor.start.remote(job))

    def submit(self, question: Question) -> Future[Outcome]:
        return _future(self._actor.run.remote(question))

    def stop(self) -> None:
        ray.kill(self._actor)


def _future(reference: Any) -> Future[Any]:
    """The call's result, with Ray's errors as ours."""
    future: Future[Any] = Future()

    def settle(done: Future[Any]) -> None:
        error = done.exception()
        cause = getattr(error, "cause", None)
        if error is None:
            future.set_result(done.result())
        elif isinstance(cause, EqaError):
            future.set_exception(EqaError(f"On a Ray worker: {cause}"))
        else:
            future.set_exception(WorkerLost(str(cause or error).strip().partition("\n")[0].rstrip(".")))

    reference.future().add_done_callback(settle)
    return future
