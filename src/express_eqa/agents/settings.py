"""Everything that can be set about an agent. Fine-EQA's defaults are the paper's; lengths are in metres."""

from typing import Literal

from pydantic import Field

from express_eqa.base.schema import Settings
from express_eqa.mapping.settings import (
    FrontierSettings,
    MarkerSettings,
    RegionMapSettings,
    ValueSettings,
    VoxelSettings,
)


class VisitSettings(Settings):
    """Goal-oriented exploration."""

    per_region: int = Field(3, ge=0)
    """Places visited in one region, over the whole episode."""
    looks: int = Field(4, ge=1)
    """Headings, evenly spread round the circle, taken at each."""
    visited_radius: float = Field(0.5, ge=0)
    """A place this near to a visited one loses its value."""
    max_regions: int = Field(3, ge=1)
    """How many of the ranked regions are searched."""


class StopSettings(Settings):
    """The stop test under `embedding` perception. Under `vlm` the model is simply asked."""

    min_match: float = Field(0.4, ge=0, le=1)
    """How well a view must match the subject before the chat model is asked to confirm it."""
    max_distance: float = Field(4.5, gt=0)
    """A match further away than this does not count."""
    min_agreement: float = Field(0.5, gt=0, lt=1)
    """The mean of the match and the chat model's probability of yes at which the agent stops."""
    min_region: float = Field(0.15, ge=0, le=1)
    """How likely the view must be to show the region that the question names."""


class ScoutSettings(Settings):
    step_cost: float = Field(0.7, gt=0)
    """The metres of walking that a step is worth."""
    curiosity: float = Field(0.05, ge=0)
    """The interest of unseen space in a room known to be the wrong one, that of an unknown room being 1."""
    least_gain: float = Field(0.15, ge=0)
    """The search ends when no view promises this many square metres of interest."""
    least_lead: float = Field(0.01, gt=0, le=1)
    """The weakest match that is remembered as a lead."""
    conviction: float = Field(0.8, ge=0)
    """The score at which a lead is accepted. Less will do as the unseen space and the steps run out."""
    room_belief: bool = True
    """Whether what rooms look like steers the search and weighs the leads."""
    searched_area: float = Field(0.7, ge=0)
    """Things in a room are counted, or called absent, once fewer square metres of it are left to see."""
    zoom: bool = True
    """Whether views of the right room are also searched enlarged, until there is a good lead."""
    approach: bool = True
    """Whether it walks to where a lead is seen whole, or answers from where it first saw it well."""


class AgentSettings(Settings):
    perception: Literal["embedding", "vlm"] = "embedding"
    """`vlm` is the paper's: a vision-language model's probabilities. `embedding` is fast enough for a CPU."""
    answering: Literal["guided", "plain"] = "guided"
    """`plain` is the paper's: the question as asked. `guided` rephrases it and crops, for a small model.
    Unless it is set, a run whose answering model is not the default one uses `plain`."""
    blank_share: float = Field(0.5, gt=0, le=1)
    """A frame with this share of empty pixels teaches nothing, and is skipped."""
    recorded_frames: int = Field(4, ge=1)
    """Frames of the recorded trajectory that `socratic` and `multi-frame` are given."""
    voxels: VoxelSettings = VoxelSettings()
    markers: MarkerSettings = MarkerSettings()
    values: ValueSettings = ValueSettings()
    regions: RegionMapSettings = RegionMapSettings()
    frontiers: FrontierSettings = FrontierSettings()
    visits: VisitSettings = VisitSettings()
    stop: StopSettings = StopSettings()
    scout: ScoutSettings = ScoutSettings()
