"""What can be set about the scout."""

from pydantic import Field

from express_eqa.base.schema import Settings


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
