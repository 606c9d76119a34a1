"""The constants of Fine-EQA's maps, with the paper's values as defaults. Lengths are in metres."""

from pydantic import Field

from express_eqa.base.schema import Settings


class VoxelSettings(Settings):
    size: float = Field(0.1, ge=0.02, le=0.5)
    """Edge of a voxel, and of a map cell."""
    truncation: float = Field(0.5, gt=0)
    """Signed distances are clipped to this, and nothing is updated further behind a surface."""
    below: float = Field(0.2, gt=0)
    """The volume starts this far below the start height. That layer tells whether there is a floor."""
    above: float = Field(3.5, ge=1)
    """The volume ends this far above the start height."""
    free_height: float = Field(0.2, gt=0, le=1)
    """A cell is free when this height above the start is seen to be empty."""
    floor_tolerance: float = Field(0.125, ge=0)
    """How far in front of a surface the lowest layer may lie and still count as floor."""
    explored_side_margin: float = Field(0.25, ge=0, lt=0.5)
    """Share of the image's width, on each side, that does not count as explored."""
    explored_top_margin: float = Field(0.6, ge=0, lt=1)
    """Share of a level image's height, from the top, that does not count as explored."""
    start_clearance: float = Field(1.0, ge=0)
    """Radius round the start, too near for the camera to see, that is taken as free and explored."""
    closing_cells: int = Field(4, ge=1)
    """Side of the square that closes gaps in the free mask."""
    reach: float = Field(15.0, gt=0, le=50)
    """The map grows to hold what is seen within this depth."""


class MarkerSettings(Settings):
    count: int = Field(3, ge=1, le=26)
    """Markers in a frame, at most."""
    min_count: int = Field(2, ge=1)
    """With fewer than this there is no choice to put to the model."""
    camera_offset: float = Field(0.6, ge=0)
    """Markers must also be in view of a camera this far ahead, which keeps them off the frame's sides."""
    side_margin: int = Field(30, ge=0)
    """Columns left out on each side of that camera's view."""
    samples: int = Field(300, ge=1)
    """Free cells drawn as candidates."""
    min_candidates: int = Field(3, ge=1)
    """With fewer candidates than this there are no markers."""
    max_blocked_cells: int = Field(1, ge=0)
    """Blocked cells allowed on the line from the agent to a marker."""
    min_distance: float = Field(2.0, ge=0)
    """From the agent."""
    max_distance: float = Field(10.0, gt=0)
    """From the agent."""
    min_separation: float = Field(1.0, ge=0)
    """Between two markers."""
    circle_radius: int = Field(18, ge=4)
    """Of the drawn disc, in pixels."""


class ValueSettings(Settings):
    radius: float = Field(1.0, gt=0)
    """Of the disc that takes a marker's value."""
    global_temperature: float = Field(0.5, gt=0)
    """A marker's value grows with exp(global value / this)."""
    global_divisor: float = Field(3.0, gt=0)
    """And is divided by this."""
    blur_cells: float = Field(5.0, ge=0)
    """Sigma of the Gaussian that smooths the map."""


class RegionMapSettings(Settings):
    radius: float = Field(1.0, gt=0)
    """Of the disc that takes a region's label."""
    join_distance: float = Field(3.0, ge=0)
    """Representatives of one region that are this near are joined by a painted band."""


class FrontierSettings(Settings):
    min_unexplored_neighbours: int = Field(3, ge=1, le=8)
    """Of a frontier cell's eight."""
    max_unexplored_neighbours: int = Field(4, ge=1, le=8)
    """Of a frontier cell's eight."""
    cluster_above: int = Field(10, ge=0)
    """Frontier cells are clustered when there are more than this many."""
    cluster_radius_cells: int = Field(1, ge=1)
    """Cells this near, diagonals included, are in one cluster."""
    unexplored_range: float = Field(3.0, gt=0)
    """How far beyond a frontier the unexplored share is measured."""
    free_range: float = Field(1.0, gt=0)
    """How far beyond a frontier the free share is measured."""
    value_range: float = Field(3.0, gt=0)
    """How far beyond a frontier the value is averaged."""
    unexplored_temperature: float = Field(0.2, gt=0)
    """Each term of a frontier's log weight is divided by its temperature."""
    free_temperature: float = Field(2.0, gt=0)
    """For the free share."""
    value_temperature: float = Field(0.5, gt=0)
    """For the value at the frontier."""
    value_ahead_temperature: float = Field(0.5, gt=0)
    """For the value beyond it."""
    distance_temperature: float = Field(10.0, gt=0)
    """For the distance from the agent."""
    steps_without_value: int = Field(2, ge=0)
    """The first steps ignore the value map."""
    near_distance: float = Field(0.5, ge=0)
    """A frontier this near, and straight ahead, has just been looked at."""
    near_angle_degrees: float = Field(30.0, ge=0)
    """What counts as straight ahead."""
    near_penalty: float = Field(0.001, gt=0)
    """Factor on the weight of such a frontier."""
    standoff: float = Field(1.5, gt=0)
    """The agent views a frontier from up to this far back."""
    max_draws: int = Field(50, ge=1)
    """Frontiers tried before the agent gives up and turns on the spot."""
    max_move: float = Field(3.0, gt=0)
    """A viewpoint further away than this is reached in several steps."""
