"""All that a frontier agent needs of a map, in one object."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.contract import MapLayers, Observation
from express_eqa.base.geometry import Pose, Vec3, yaw_towards
from express_eqa.mapping.floor_plan import FloorPlan
from express_eqa.mapping.frontiers import find_frontiers, viewpoint
from express_eqa.mapping.paths import walking_distances
from express_eqa.mapping.settings import FrontierSettings, VoxelSettings
from express_eqa.mapping.voxels import VoxelMap


@dataclass(frozen=True)
class Frontier:
    """A place where the explored floor ends."""

    position: Vec3
    viewpoint: Pose
    """Where to stand, and which way to face, to look past it."""
    distance: float
    """Metres of walking to the viewpoint, by the map."""


class FrontierMap:
    """The storey on which the agent starts, as far as it has been seen."""

    def __init__(
        self, voxels: VoxelSettings | None = None, frontiers: FrontierSettings | None = None
    ) -> None:
        self._voxel_settings, self._settings = voxels, frontiers or FrontierSettings()
        self._voxels: VoxelMap | None = None
        self._plan: FloorPlan | None = None

    @property
    def plan(self) -> FloorPlan:
        """The free and the explored cells, after the latest observation."""
        if self._plan is None:
            raise ValueError("the map is empty: add an observation first")
        return self._plan

    def add(self, observation: Observation) -> None:
        position = observation.pose.position
        self._voxels = self._voxels or VoxelMap(position, self._voxel_settings)
        self._voxels.fuse(observation.depth, observation.pose, observation.camera)
        self._plan = self._voxels.floor_plan(position)

    def frontiers(self) -> list[Frontier]:
        """Those that can be walked to, the nearest first."""
        plan, size = self.plan, self.plan.grid.cell_size
        # The generator only breaks ties of direction.
        found = find_frontiers(plan, self._settings, np.random.default_rng(0))
        distances = walking_distances(plan.island, plan.agent_cell) * size
        frontiers = []
        for point, normal in zip(found.points, found.normals, strict=True):
            stand = viewpoint(plan, point, normal, self._settings.standoff)
            if stand and math.isfinite(distance := float(distances[plan.grid.cell(stand)])):
                pose = Pose.facing(plan.lift(stand), yaw_towards(float(normal[0]), float(normal[1])))
                frontiers.append(Frontier(plan.lift((float(point[0]), float(point[1]))), pose, distance))
        return sorted(frontiers, key=lambda frontier: frontier.distance)

    def layers(self, **more: NDArray[Any]) -> MapLayers:
        """For a `Trace`. Further layers have the shape `plan.grid.shape`."""
        plan = self.plan
        return MapLayers(
            plan.grid.origin, plan.grid.cell_size, {"free": plan.free, "explored": plan.explored, **more}
        )
