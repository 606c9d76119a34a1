"""Whether a frame shows what a question is about, by an image-text embedding model."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.geometry import Rgb
from express_eqa.base.regions import REGIONS, UNKNOWN_REGION
from express_eqa.models.protocols import EmbeddingModel, Window
from express_eqa.scoring.judges.subjects import subjects_of
from express_eqa.text.rooms import UNLABELLED_ROOMS

_WINDOWS: tuple[Window, ...] = tuple(
    (left, top, left + side, top + side)
    for side, count in ((1 / 2, 3), (2 / 7, 6))
    for left in np.linspace(0, 1 - side, count).tolist()
    for top in np.linspace(0, 1 - side, count).tolist()
)
_COMMON_THINGS = (
    "sofa", "chair", "table", "desk", "bed", "wardrobe", "cabinet", "shelf", "refrigerator", "oven", "sink",
    "toilet", "towel", "mirror", "tv", "lamp", "picture", "clock", "plant", "rug", "curtain", "window",
    "door", "box", "book", "bottle", "shoe", "bicycle",
)  # fmt: skip
_ROOMS = (*(region for region in REGIONS if region != UNKNOWN_REGION), *UNLABELLED_ROOMS)

# In hundredths of a cosine, set for SigLIP 2 on the generated houses of seeds 100 to 107.
_LEAST_LEAD = 5.0
_MOST_ROOM_LAG = 1.0
# Kept low, since a view in an open-plan home may look like the next room.
_ROOM_WEIGHT = 0.5


class Sight:
    def __init__(self, model: EmbeddingModel) -> None:
        self._model = model

    def shows_subject(self, question: str, reference: str, frame: Rgb) -> bool:
        """Each subject's lead over the average household thing is taken in its best window.

        The mean lead must be high enough, and higher where the frame looks like another room.
        """
        things, room = subjects_of(question, reference)
        views = 100 * self._model.embed_image(frame, _WINDOWS)
        rooms = self._rooms @ views[0]
        room_lag = float(rooms.max() - rooms[_ROOMS.index(room)]) if room else 0.0
        if room and not things:
            return room_lag <= _MOST_ROOM_LAG
        subjects = self._embed([thing.wording for thing in things] or [question])
        leads = (views @ (subjects - self._average_thing).T).max(axis=0)
        return float(leads.mean()) - _ROOM_WEIGHT * room_lag >= _LEAST_LEAD

    @cached_property
    def _average_thing(self) -> NDArray[np.float32]:
        average: NDArray[np.float32] = self._embed(_COMMON_THINGS).mean(axis=0)
        return average

    @cached_property
    def _rooms(self) -> NDArray[np.float32]:
        return self._embed(_ROOMS)

    def _embed(self, names: Sequence[str]) -> NDArray[np.float32]:
        return self._model.embed_texts([f"a photo of a {name}." for name in names])
