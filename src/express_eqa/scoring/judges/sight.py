"""Whether a frame shows what a question is about, by an image-text embedding model."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.geometry import Rgb
from express_eqa.base.regions import REGIONS, UNKNOWN_REGION
from express_eqa.models.protocols import EmbeddingModel, Window
from express_eqa.scoring.judges.subjects import subjects_of
from express_eqa.text.phrases import sentences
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

# Log odds for each hundredth of a cosine of SigLIP 2. They were fitted by logistic regression on real frames
# of the homes that are not held out, six of EXPRESS-Bench's goal views, and six generated houses.
_MATCH, _MATCH_LEAD, _SUBJECT_LEAD, _ROOM_LAG = 0.2, 0.69, 0.24, -0.46
_LEAST = 9.5
_VERDICT = re.compile(r"^(yes|no)\b\W*")


class Sight:
    def __init__(self, model: EmbeddingModel) -> None:
        self._model = model

    def shows_subject(self, question: str, reference: str, frame: Rgb) -> bool:
        """Some window must match the question and its reference far better than it does the average thing.

        A named subject that stands out counts for the frame, and the look of another room against it.
        """
        things, room = subjects_of(question, reference)
        views = 100 * self._model.embed_image(frame, _WINDOWS)
        usual = views @ self._average_thing
        caption = f"{sentences(question)[0]} {_VERDICT.sub('', reference.lower())}"
        names = [thing.wording for thing in things] or [room or question]
        similarities = views @ self._model.embed_texts([caption, *map(_photo_of, names)]).T
        leads = similarities - usual[:, None]
        rooms = self._rooms @ views[0]
        score = (
            _MATCH * similarities[:, 0].max()
            + _MATCH_LEAD * leads[:, 0].max()
            + _SUBJECT_LEAD * leads[:, 1:].max()
            + _ROOM_LAG * (rooms.max() - rooms[_ROOMS.index(room)] if room else 0.0)
        )
        return bool(score >= _LEAST)

    @cached_property
    def _average_thing(self) -> NDArray[np.float32]:
        average: NDArray[np.float32] = self._embed(_COMMON_THINGS).mean(axis=0)
        return average

    @cached_property
    def _rooms(self) -> NDArray[np.float32]:
        return self._embed(_ROOMS)

    def _embed(self, names: Sequence[str]) -> NDArray[np.float32]:
        return self._model.embed_texts([_photo_of(name) for name in names], fixed=True)


def _photo_of(name: str) -> str:
    return f"a photo of a {name}."
