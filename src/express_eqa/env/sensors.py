"""Sensors: what stands between the scene and the agent. They change what it is told, and nothing else."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from express_eqa.base.components import Component, Kind
from express_eqa.base.contract import Observation
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Pose

SENSORS = Kind(
    "sensor",
    ("sense",),
    {"depth-noise": "express_eqa.env.noise:DepthNoise", "pose-noise": "express_eqa.env.noise:PoseNoise"},
)


class Sensor(Protocol):
    """Each episode gets an instance of its own, so it may keep state, such as drift."""

    def sense(self, observation: Observation, rng: np.random.Generator) -> Observation:
        """The observation with another `rgb`, `depth`, `pose` or `camera`. Draw only from `rng`."""


class SensorChain:
    """One episode's sensors. Each has a generator of its own, so adding one leaves another's noise alone."""

    def __init__(self, sensors: Sequence[tuple[Component, Any]], seed: Sequence[int]) -> None:
        self._sensors: list[tuple[str, Sensor, np.random.Generator]] = []
        for sensor, settings in sensors:
            rng = np.random.default_rng([*seed, *sensor.name.encode()])
            with _blaming(sensor.name):
                self._sensors.append((sensor.name, sensor.create(settings), rng))

    def sense(self, truth: Observation) -> Observation:
        seen = truth
        for name, sensor, rng in self._sensors:
            with _blaming(name):
                # Copies, since a sensor may well work in place.
                result = sensor.sense(replace(seen, rgb=seen.rgb.copy(), depth=seen.depth.copy()), rng)
            if fault := _fault(result):
                raise EqaError(f"The sensor {name} {fault}.")
            depth = result.depth.astype(np.float32, copy=False)
            seen = replace(seen, rgb=result.rgb, depth=depth, pose=result.pose, camera=result.camera)
        return seen


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """A sensor's fault is an EqaError: it must stop the run, and not count against the agent."""
    try:
        yield
    except Exception as error:
        raise EqaError(f"The sensor {name} failed: {type(error).__name__}: {error}") from error


def _fault(result: object) -> str | None:
    if not isinstance(result, Observation):
        return f"must return an Observation, not {result!r:.80}"
    if not isinstance(result.pose, Pose) or not isinstance(result.camera, Camera):
        return "must give a Pose and a Camera"
    size, rgb, depth = (result.camera.height, result.camera.width), result.rgb, result.depth
    if not isinstance(rgb, np.ndarray) or rgb.dtype != np.uint8 or rgb.shape != (*size, 3):
        return f"must give rgb as a uint8 array of the camera's shape, {(*size, 3)}"
    if not isinstance(depth, np.ndarray) or depth.dtype.kind != "f" or depth.shape != size:
        return f"must give depth as a float array of the camera's shape, {size}"
    if not (np.isfinite(depth) & (depth >= 0)).all():
        return "gave a depth that is negative or not finite; a missing one is 0"
    return None
