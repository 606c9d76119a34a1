"""Fine-EQA's settings. The defaults are the paper's; lengths are in metres."""

from pydantic import Field

from express_eqa.agents.observer_settings import ObserverSettings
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


class FineEqaSettings(ObserverSettings):
    blank_share: float = Field(0.5, gt=0, le=1)
    """A frame with this share of empty pixels teaches nothing, and is skipped."""
    voxels: VoxelSettings = VoxelSettings()
    markers: MarkerSettings = MarkerSettings()
    values: ValueSettings = ValueSettings()
    regions: RegionMapSettings = RegionMapSettings()
    frontiers: FrontierSettings = FrontierSettings()
    visits: VisitSettings = VisitSettings()
