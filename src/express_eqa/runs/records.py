"""What a run folder stores about each episode. Distances are in metres and times in seconds."""

from typing import Literal

from pydantic import Field

from express_eqa.base.contract import ActionName, Marker
from express_eqa.base.geometry import Pose, Vec3
from express_eqa.base.schema import Record
from express_eqa.env.rules import EvidenceRule, Refusal
from express_eqa.models.calls import ModelCall, Usage

Ending = Literal["answered", "out_of_steps", "failed"]


class EpisodeSummary(Record):
    """`summary.json`: all that scoring needs but the last frame. An episode is finished once this exists."""

    format_version: Literal[1] = 1
    id: str
    ending: Ending
    error: str | None = None
    """Why it failed."""
    response: str = ""
    confidence: float | None = None
    steps: int | None
    """Observations made. None only for an imported result that does not say."""
    budget: int | None = None
    path_length: float | None
    """None only for an imported result that does not say."""
    refused_moves: int = 0
    final_pose: Pose | None
    """Where the last frame was seen from. None only for an imported result that does not say."""
    start_distance: float | None = None
    """Geodesic, from the start to the goal. None without a goal, or where it cannot be reached."""
    final_distance: float | None = None
    """The same, from the final position."""
    goal_pixels: tuple[int, ...] | None = None
    """The pixels that each evidence box covers in the goal view. None without evidence or a goal."""
    evidence_rule: EvidenceRule = "last-frame"
    """`last-frame`: the last frame must show every box. `any-step`, for a question with no goal view: each
    box must have been seen at some step."""
    evidence_seen: bool | None = None
    """By that rule. None without evidence."""
    evidence_steps: tuple[int | None, ...] | None = None
    """For each box, the first step that showed it, from 0."""
    evidence_ever_seen: bool | None = None
    """At any step."""
    frame_hash: str | None = None
    """Of the last frame's pixels, so that a judgment can name what it saw. None if there is no frame."""
    usage: dict[str, Usage] = Field(default_factory=dict)
    """By role."""
    seconds: float = 0.0
    """Wall time, models included."""

    @property
    def failed(self) -> bool:
        return self.ending == "failed"

    @property
    def cost(self) -> float:
        """Dollars, by the prices given."""
        return sum((usage.cost for usage in self.usage.values()), 0.0)


class MapPlacement(Record):
    """Where a step's map layers lie. Rows run along +Z and columns along +X."""

    origin: tuple[float, float]
    """World (x, z) of the outer corner of cell [0, 0]."""
    cell_size: float
    layers: tuple[str, ...]


class StepRecord(Record):
    """One observation, and what the agent did about it."""

    pose: Pose
    """Where the frame was seen from."""
    floor: str | None = None
    """The name of the top-down picture of its storey. None means the episode's."""
    evidence_seen: bool | None = None
    """What the summary would say, had the episode ended here."""
    mode: str = ""
    reason: str = ""
    markers: tuple[Marker, ...] = ()
    frontiers: tuple[Vec3, ...] = ()
    maps: MapPlacement | None = None
    pictures: dict[str, str] = Field(default_factory=dict)
    """The trace's, by title: names of JPEG files in the episode's folder."""
    numbers: dict[str, float] = Field(default_factory=dict)
    action: ActionName | None = None
    """None unless the agent took a discrete action."""
    target: Vec3 | None = None
    """Where the agent asked to go. None on the last step, and for a discrete action."""
    refusal: Refusal | None = None
    route: tuple[Vec3, ...] = ()
    """The walk to the next step's pose, both ends included. Empty for a turn on the spot."""
    distance: float = 0.0
    calls: tuple[ModelCall, ...] = ()
    """Those of `Agent.start` are in the first step."""
    agent_seconds: float = 0.0
    """Models included."""
    harness_seconds: float = 0.0
    """Rendering included."""


class EpisodeSteps(Record):
    """`steps.json`: what a replay needs."""

    format_version: Literal[1] = 1
    steps: tuple[StepRecord, ...] = ()
    shortest_path: tuple[Vec3, ...] = ()
    """From the start to the goal. Empty where there is none."""
    floor: str | None = None
    """The name of the top-down picture of the floor that the episode starts on."""
    traceback: str | None = None


class FloorPlacement(Record):
    """`floors/<name>.json`: where a top-down picture lies. Rows run along +Z and columns along +X."""

    format_version: Literal[1] = 1
    scene_id: str
    floor_height: float
    origin: tuple[float, float]
    """World (x, z) of the picture's top left corner."""
    metres_per_pixel: float
