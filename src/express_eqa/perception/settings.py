"""What can be set about perception."""

from pydantic import Field

from express_eqa.base.schema import Settings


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
