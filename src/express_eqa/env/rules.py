"""The protocol that a score is earned under: camera, step budget, motion and sensors."""

import math
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, field_serializer, field_validator

from express_eqa.base.components import Component, ComponentRecord
from express_eqa.base.dotted import flatten
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Vec3
from express_eqa.base.schema import Settings
from express_eqa.env.sensors import SENSORS

EvidenceRule = Literal["last-frame", "any-step"]
Refusal = Literal["unreachable", "unseen"]
STANDARD_PROTOCOL = "express-eqa-1"
DISCRETE_PROTOCOL = "express-eqa-discrete-1"
# Fine-EQA's longest move is 3 m, which is twelve steps forward.
_ACTIONS_PER_MOVE = 12


class EpisodeRules(Settings):
    """The defaults are the standard protocol. Scores under different ones cannot be compared."""

    camera: Camera = Camera()
    actions: Literal["waypoint", "discrete"] = "waypoint"
    """`discrete` allows only steps of 0.25 m and turns of 30 degrees, and gives twelve times the budget."""
    budget_ratio: float = Field(3.0, gt=0, le=1000)
    """Steps per metre of the square root of the plan area of the navmesh's bounding box."""
    steps: int | None = Field(None, ge=1)
    """A budget that is the same in every scene, in place of that one."""
    max_steps: int | None = Field(None, ge=1)
    """A cap on the budget."""
    reach: float = Field(1.0, gt=0, le=10)
    """How far a move may lead, in metres and in plan, from everything seen or walked so far."""
    max_move: float | None = Field(None, gt=0)
    """A longer walk stops after this many metres."""
    sensors: tuple[Any, ...] = ()
    """What stands between the scene and the agent, in order: `depth-noise`, `pose-noise`, `module:Class`."""
    sensor: dict[str, Any] = Field(default_factory=dict)
    """Their settings, as `sensor.NAME.KEY`."""

    @field_validator("sensors", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        if isinstance(given, str):
            return [name.strip() for name in given.split(",") if name.strip()]
        return given if isinstance(given, list | tuple) else () if given is None else [given]

    @field_validator("sensor", mode="before")
    @classmethod
    def _dotted(cls, given: Any) -> Any:
        return flatten(given) if isinstance(given, Mapping) else {} if given is None else given

    @field_serializer("sensors", when_used="json")
    def _names(self, sensors: tuple[Any, ...]) -> list[str]:
        # A name is not looked up: a stored run must open where its sensor is not installed.
        return [each if isinstance(each, str) else SENSORS.resolve(each).name for each in sensors]

    @property
    def name(self) -> str:
        if self != EpisodeRules(actions=self.actions):
            return "custom"
        return DISCRETE_PROTOCOL if self.actions == "discrete" else STANDARD_PROTOCOL

    def budget(self, bounds: tuple[Vec3, Vec3]) -> int:
        """The observations that an episode gets on a navmesh with these bounds: at least one."""
        low, high = bounds
        moves = max(1, math.floor(self.budget_ratio * math.sqrt((high[0] - low[0]) * (high[2] - low[2]))))
        steps = self.steps or moves * (_ACTIONS_PER_MOVE if self.actions == "discrete" else 1)
        return steps if self.max_steps is None else min(steps, self.max_steps)

    def configured_sensors(self) -> list[tuple[Component, Any]]:
        """Each sensor with its settings, or an EqaError that says which is wrong."""
        found: list[tuple[Component, Any]] = []
        unclaimed = dict(self.sensor)
        for component in map(SENSORS.resolve, self.sensors):
            if any(component.name == earlier.name for earlier, _ in found):
                raise EqaError(f"protocol.sensors names {component.name} twice.")
            prefix = f"{component.name}."
            keys = [key for key in unclaimed if key.startswith(prefix)]
            own = {key.removeprefix(prefix): unclaimed.pop(key) for key in keys}
            found.append((component, component.configure(own, f"protocol.sensor.{prefix}")))
        if unclaimed:
            raise EqaError(
                f"protocol.sensor.{next(iter(unclaimed))} belongs to no sensor in use. The keys are "
                f"protocol.sensor.NAME.KEY, for a NAME in protocol.sensors: "
                f"{', '.join(component.name for component, _ in found) or 'it has none'}."
            )
        return found

    def sensor_records(self) -> dict[str, ComponentRecord]:
        """By name: what a run stores of each sensor."""
        return {sensor.name: sensor.record(settings) for sensor, settings in self.configured_sensors()}

    def spelled_out(self) -> Self:
        """With every sensor setting typed and filled in, so that the same rules compare as equal."""
        records = self.sensor_records()
        values = flatten({name: record.settings for name, record in records.items()})
        return self.model_copy(update={"sensors": tuple(records), "sensor": values})
