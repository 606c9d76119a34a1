"""A run's stored top-down pictures, made ready to draw on."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from express_eqa.base.errors import EqaError
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.records import EpisodeSteps, FloorPlacement

_PAPER = 243
"""The darkest that JPEG makes the white round a house."""


@dataclass(frozen=True, eq=False)
class Floor:
    picture: Image.Image
    """RGBA, clear outside the house."""
    placement: FloorPlacement

    @property
    def box(self) -> tuple[float, float, float, float]:
        """World x and z of the top left corner, then the width and depth, in metres."""
        scale = self.placement.metres_per_pixel
        return *self.placement.origin, self.picture.width * scale, self.picture.height * scale


def floors_of(replay: EpisodeSteps) -> list[str | None]:
    """The name of each step's picture."""
    return [step.floor or replay.floor for step in replay.steps]


def mapped_steps(replay: EpisodeSteps) -> list[int | None]:
    """For each step, the one whose map layers it shows: its own, or the latest on the same storey.

    An agent seldom traces its maps again when it answers.
    """
    latest: dict[str | None, int] = {}
    found = []
    for index, (step, floor) in enumerate(zip(replay.steps, floors_of(replay), strict=True)):
        if step.maps:
            latest[floor] = index
        found.append(latest.get(floor))
    return found


def read_floor(run: RunFolder, name: str) -> Floor:
    path, placement = run.floor(name)
    try:
        with Image.open(path) as stored:
            picture = stored.convert("RGB")
    except OSError as error:
        raise EqaError(f"Cannot read {path}: {error.strerror or error}.") from error
    patches, _ = ndimage.label(np.pad(np.asarray(picture.convert("L")) >= _PAPER, 1, constant_values=True))
    outside = ndimage.maximum_filter(patches[1:-1, 1:-1] == patches[0, 0], 3)
    picture.putalpha(Image.fromarray(~outside))
    return Floor(picture, placement)
