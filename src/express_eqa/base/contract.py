"""What an agent is told, and what it may do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.geometry import Camera, Depth, Pose, Rgb, Vec3

ActionName = Literal["move_forward", "turn_left", "turn_right"]


@dataclass(frozen=True)
class Task:
    """The question, as the agent gets it."""

    question: str
    choices: tuple[str, ...] = ()
    """Empty unless the question is multiple choice. Then answer with one of them."""


@dataclass(frozen=True, eq=False)
class Observation:
    """One step's view. Every observation costs a step."""

    rgb: Rgb
    depth: Depth
    pose: Pose
    camera: Camera
    steps_left: int
    """Observations still to come after this one."""
    move_succeeded: bool = True
    """False when the last move was refused. The agent then only turned, on the spot. Also false when a
    `move_forward` met a wall."""


@dataclass(frozen=True)
class Marker:
    """A lettered floor point that perception was asked about."""

    label: str
    pixel: tuple[float, float]
    """(column, row) in this step's frame."""
    position: Vec3
    value: float


@dataclass(frozen=True, eq=False)
class MapLayers:
    """An agent's top-down maps. Rows run along +Z and columns along +X."""

    origin: tuple[float, float]
    """World (x, z) of the outer corner of cell [0, 0]."""
    cell_size: float
    layers: Mapping[str, NDArray[Any]]
    """2D arrays of one shape, under any names. Reports give their own look to `free` and `explored`
    (bool), `value` (float, 0 for none) and `regions` (int8 index into the region labels, -1 for none)."""


@dataclass(frozen=True, eq=False)
class Trace:
    """Why the agent did what it did. The run stores it for the report."""

    mode: str = ""
    reason: str = ""
    markers: tuple[Marker, ...] = ()
    frontiers: tuple[Vec3, ...] = ()
    maps: MapLayers | None = None
    pictures: Mapping[str, Rgb] = field(default_factory=dict)
    """By title: anything worth seeing, such as crops or an attention map. At most 64 a step."""
    numbers: Mapping[str, float] = field(default_factory=dict)
    """By name: finite values to follow from step to step."""


@dataclass(frozen=True)
class Move:
    """Walk to `position` by the shortest route, then face `yaw`. To turn, give the present position."""

    position: Vec3
    yaw: float
    """Radians: 0 faces -Z, and positive turns left."""
    trace: Trace | None = None


@dataclass(frozen=True)
class Action:
    """One of EXPRESS-Bench's own actions: 0.25 m forward, sliding along walls, or a turn of 30 degrees."""

    name: ActionName
    trace: Trace | None = None


@dataclass(frozen=True)
class Answer:
    """End the episode. The frame just seen is the one that is scored."""

    text: str
    trace: Trace | None = None
    confidence: float | None = None
    """From 0 to 1, that the frame shows what was asked about. Below 0.5 means "I did not find it"."""


@runtime_checkable
class Agent(Protocol):
    """The whole contract. Each episode gets an instance of its own."""

    def start(self, task: Task, rng: np.random.Generator) -> None:
        """Begin an episode. Draw every random number from `rng`, so that runs repeat."""

    def act(self, observation: Observation) -> Move | Action | Answer:
        """Choose what to do, while steps are left."""

    def answer(self, observation: Observation) -> Answer:
        """Answer now. Called in place of `act` on the budget's last observation."""


@dataclass(frozen=True, eq=False)
class Privileges:
    """What no fair agent knows. Only baselines that tables mark as privileged receive it."""

    goal: Pose | None
    reference_answer: str
    recorded_frames: Callable[[int], list[Rgb]] = field(repr=False)
    """Up to that many frames, spread evenly along the recorded trajectory and ending at the goal."""


@runtime_checkable
class PrivilegedAgent(Agent, Protocol):
    """A floor or ceiling for comparison, not a competitor. It may also walk where it has not looked."""

    def receive_privileges(self, privileges: Privileges) -> None:
        """Called before `start`."""
