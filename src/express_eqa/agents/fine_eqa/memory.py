"""What Fine-EQA knows of the house: geometry, semantic values and regions."""

from string import ascii_uppercase

import numpy as np

from express_eqa.agents.fine_eqa.settings import FineEqaSettings
from express_eqa.base.contract import MapLayers, Marker, Observation
from express_eqa.base.geometry import Floats, Vec3
from express_eqa.base.regions import UNKNOWN_REGION
from express_eqa.mapping.grid import Point
from express_eqa.mapping.markers import choose_markers
from express_eqa.mapping.region_map import RegionMap
from express_eqa.mapping.value_map import ValueMap
from express_eqa.mapping.voxels import VoxelMap
from express_eqa.perception.protocol import Perception


class Memory:
    def __init__(self, start: Vec3, settings: FineEqaSettings, rng: np.random.Generator) -> None:
        self._settings = settings
        self._rng = rng
        self._voxels = VoxelMap(start, settings.voxels)
        self.values = ValueMap(settings.values)
        self.regions = RegionMap(settings.regions)
        self.plan = self._voxels.floor_plan(start)
        self.markers: tuple[Marker, ...] = ()
        """This step's."""
        self.representative: tuple[str, Point] | None = None
        """The region of this step's view, and the point that stands for it."""
        self.steps = 0
        self._smoothed: Floats | None = None

    def fuse(self, observation: Observation, blank: bool) -> None:
        """Begin a step: update the geometry, unless the frame is blank."""
        if not blank:
            self._voxels.fuse(observation.depth, observation.pose, observation.camera)
        self.plan = self._voxels.floor_plan(observation.pose.position)
        self.markers, self.representative, self._smoothed = (), None, None
        self.steps += 1

    def appraise(self, observation: Observation, perception: Perception) -> None:
        """Mark the floor in view, and paint what perception says of it into the value and region maps."""
        rgb, pose, camera, plan = observation.rgb, observation.pose, observation.camera, self.plan
        points = choose_markers(plan, pose, camera, self._settings.markers, self._rng)
        positions = [plan.lift(point) for point in points]
        projected = camera.project(pose, positions)[:, :2].clip(0, (camera.width, camera.height))
        pixels = [(float(column), float(row)) for column, row in projected]
        values = self.values.add(
            plan.grid, points, perception.preferences(rgb, pixels), perception.promise(rgb)
        )
        self.markers = tuple(map(Marker, ascii_uppercase, pixels, positions, values))
        region = perception.region(rgb)
        if region != UNKNOWN_REGION:
            self.representative = region, points[perception.representative(rgb, pixels, region)]
            self.regions.add(plan.grid, *self.representative)

    @property
    def smoothed_values(self) -> Floats:
        if self._smoothed is None:
            self._smoothed = self.values.smoothed(self.plan.grid)
        return self._smoothed

    def layers(self) -> MapLayers:
        plan = self.plan
        layers = {
            "free": plan.free,
            "explored": plan.explored,
            "value": self.smoothed_values,
            "regions": self.regions.labels(plan.grid),
        }
        return MapLayers(plan.grid.origin, plan.grid.cell_size, layers)
