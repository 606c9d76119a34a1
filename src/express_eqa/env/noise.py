"""The built-in sensors: a depth camera's noise, and a localiser's."""

import math
from dataclasses import replace

import numpy as np
from pydantic import Field

from express_eqa.base import schema
from express_eqa.base.contract import Observation
from express_eqa.base.geometry import Pose, Vec3, vec3


class DepthNoise:
    """Gaussian error that grows with the square of the depth, as a triangulating camera's does, and holes."""

    version = "1"

    class Settings(schema.Settings):
        std: float = Field(0.002, ge=0, le=1)
        """Metres, at a depth of 1 m."""
        dropout: float = Field(0.01, ge=0, le=1)
        """The share of pixels that give no depth."""
        max_range: float | None = Field(None, gt=0)
        """Metres. Anything farther gives no depth."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def sense(self, observation: Observation, rng: np.random.Generator) -> Observation:
        settings, true = self._settings, observation.depth
        depth = true + settings.std * true**2 * rng.standard_normal(true.shape, np.float32)
        depth[rng.random(true.shape, np.float32) < settings.dropout] = 0
        depth[(depth < 0) | (true > (settings.max_range or math.inf))] = 0
        return replace(observation, depth=depth)


class PoseNoise:
    """Gaussian error in plan and in heading at each step, on top of a drift that grows with the way gone."""

    version = "1"

    class Settings(schema.Settings):
        std: float = Field(0.02, ge=0, le=10)
        """Metres along each level axis."""
        yaw_std_degrees: float = Field(0.5, ge=0, le=180)
        drift: float = Field(0.01, ge=0, le=10)
        """A random walk: metres along each level axis after 1 m, and ten times that after 100 m."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._last: Vec3 | None = None
        self._drift = np.zeros(2)

    def sense(self, observation: Observation, rng: np.random.Generator) -> Observation:
        settings, true = self._settings, observation.pose
        gone = math.dist(self._last or true.position, true.position)
        self._last = true.position
        self._drift += rng.normal(0, settings.drift * math.sqrt(gone), 2)
        dx, dz = self._drift + rng.normal(0, settings.std, 2)
        turned = true.turned(math.radians(rng.normal(0, settings.yaw_std_degrees)))
        return replace(observation, pose=Pose(vec3(np.add(true.position, (dx, 0, dz))), turned.rotation))
