"""Workers on a Ray cluster. Episodes come back to the driver, which alone writes the run folder."""

import logging
import math
import socket
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from express_eqa.base.errors import EqaError, missing_extra
from express_eqa.benchmarks.question import Question
from express_eqa.runs.executors.dispatch import WorkerLost
from express_eqa.runs.executors.processes import thread_limits
from express_eqa.runs.packing import PackedEpisode
from express_eqa.runs.worker import Job, Worker

try:
    import ray
except ImportError:
    raise missing_extra("ray", "--ray") from None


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
def connected(address: str) -> Iterator[list[dict[str, float]]]:
    """Join a running cluster, and give the resources of its live nodes."""
    joined = not ray.is_initialized()
    if joined:
        try:
            _knock(address)
            ray.init(address=address, logging_level=logging.ERROR)
        except (OSError, ValueError, RuntimeError) as error:
            raise EqaError(f"Cannot join the Ray cluster at {address}: {error}") from error
    try:
        yield [node["Resources"] for node in ray.nodes() if node["Alive"]]
    finally:
        if joined:
            ray.shutdown()


def _knock(address: str) -> None:
    """Ray would go on trying a wrong HOST:PORT for many minutes."""
    place = urlsplit(f"//{address.removeprefix('ray://')}")
    if place.hostname and place.port:
        socket.create_connection((place.hostname, place.port), timeout=10).close()


class _Actor:
    def start(self, job: Job) -> None:
        self._worker = Worker(job)

    def run(self, question: Question) -> PackedEpisode:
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

    def submit(self, question: Question) -> Future[PackedEpisode]:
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
