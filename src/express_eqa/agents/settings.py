"""Everything that can be set about an agent. Fine-EQA's defaults are the paper's; lengths are in metres."""

from typing import Literal

from pydantic import Field

from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.base.schema import Settings
from express_eqa.mapping.settings import (
    FrontierSettings,
    MarkerSettings,
    RegionMapSettings,
    ValueSettings,
    VoxelSettings,
)
from express_eqa.perception.settings import StopSettings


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
