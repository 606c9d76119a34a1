"""Probabilities of rooms and things from image embeddings.

Raw similarities differ from one text to the next, so each text competes with a fixed set of others.
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from express_eqa.base.geometry import Floats, Rgb
from express_eqa.base.regions import REGIONS, UNKNOWN_REGION
from express_eqa.models.protocols import EmbeddingModel
from express_eqa.perception import prompts
from express_eqa.perception.household import KIND_NAMED, KINDS
from express_eqa.perception.windows import EmbeddedView, Embeddings, by_patch, embed_view, sharpened
from express_eqa.text.phrases import last_noun, with_article
from express_eqa.text.rooms import lookalikes

_REGION_SHARPNESS = 100.0
_THING_SHARPNESS = 50.0
_SLOPE, _INTERCEPT = 1.25, 0.75
"""Fitted so that the odds of a frame's best patch are the odds that the frame shows the thing."""
_BLANK = 2.5
"""The encoder stores the whole frame's meaning in blank patches, so a match there counts for less."""
_SAME_MEANING = 0.93
_RARE_REGIONS = ("rec room", "study", "laboratory", "warehouse", "lounge", "cloakroom")
_RARITY = 3.0
_LABEL_SHARPNESS = 80.0
BACKGROUND = prompts.COMMON_THINGS[:5]
LABELS = (*BACKGROUND, *(kind.name for kind in KINDS))
LABEL_PLACES = np.array([""] * len(BACKGROUND) + [kind.place for kind in KINDS])


class Recogniser:
    def __init__(self, model: EmbeddingModel) -> None:
        self._model = model
        self._regions = model.embed_texts(
            [
                prompts.NO_REGION_PHOTO
                if region == UNKNOWN_REGION
                else prompts.REGION_PHOTO.format(region=region)
                for region in REGIONS
            ],
            fixed=True,
        )
        self._common_things = model.embed_texts(list(map(_photo_of, prompts.COMMON_THINGS)), fixed=True)
        self._contests: dict[str, Embeddings] = {}

    def look(self, rgb: Rgb) -> EmbeddedView:
        """Encode a frame once, for everything that is then asked of it."""
        return embed_view(self._model, rgb)

    def look_closer(self, view: EmbeddedView) -> EmbeddedView:
        """Too dear for each step of a search, but not for the frame that an answer rests on."""
        return sharpened(self._model, view)

    def room_of(self, view: EmbeddedView, expected: Collection[str] = ()) -> str:
        """The likeliest region label, which is `unknown` for a blank wall."""
        return REGIONS[int(self.regions(view.whole, expected).argmax())]

    def labels(self, view: EmbeddedView) -> Floats:
        """(rows, columns, `LABELS`): for each patch, the log probability of each listed thing."""
        scores = _LABEL_SHARPNESS * (view.tiles @ self._labels.T).astype(np.float64)
        scores = by_patch(log_softmax(scores, axis=1))
        scores[..., len(BACKGROUND) :] -= 2 * _BLANK * view.blankness[..., None]
        return np.asarray(log_softmax(scores, axis=2))

    def locate_any(self, view: EmbeddedView) -> Floats:
        """For each patch, the log odds that it shows a thing, and not the room itself."""
        return np.asarray(self.labels(view)[..., len(BACKGROUND) :].max(axis=2) + 1)

    @cached_property
    def _labels(self) -> Embeddings:
        return self._model.embed_texts(list(map(_photo_of, LABELS)), fixed=True)

    def regions(self, images: Embeddings, expected: Collection[str] = ()) -> Floats:
        """(images, region labels) probabilities. Rooms that few homes have are doubted, unless expected."""
        doubt = [_RARITY * (region in _RARE_REGIONS and region not in expected) for region in REGIONS]
        odds: Floats = softmax(
            _REGION_SHARPNESS * (images @ self._regions.T).astype(np.float64) - doubt, axis=1
        )
        return odds

    def region_match(self, images: Embeddings, region: str) -> Floats:
        """(images,) probabilities of showing that region, or one like it."""
        match: Floats = self.regions(images, [region])[:, sorted(map(REGIONS.index, lookalikes(region)))].sum(
            axis=1
        )
        return match

    def locate(self, view: EmbeddedView, thing: str, allies: Collection[str] = ()) -> Floats:
        """For each patch, the log odds that it shows that thing rather than a common one that is no ally."""
        heads = {last_noun(name) for name in (thing, *allies)}
        others = [heads.isdisjoint((noun := last_noun(other), f"{noun}s")) for other in prompts.COMMON_THINGS]
        return self._contest(view, _photo_of(thing), self._common_things[others])

    def locate_by_purpose(self, view: EmbeddedView, question: str) -> Floats:
        """The same for a thing that is known only by the question that it would answer."""
        return self._contest(view, question.lower(), self._common_things)

    def _contest(self, view: EmbeddedView, text: str, rivals: Embeddings) -> Floats:
        if text not in self._contests:
            wanted = self._model.embed_texts([text], fixed=text in _LISTED)
            self._contests[text] = np.concatenate([wanted, rivals[rivals @ wanted[0] < _SAME_MEANING]])
        scores = _THING_SHARPNESS * (view.tiles @ self._contests[text].T).astype(np.float64)
        odds = by_patch(scores[:, 0] - logsumexp(scores[:, 1:], axis=1))
        return _SLOPE * odds + _INTERCEPT - _BLANK * view.blankness


def _photo_of(thing: str) -> str:
    return prompts.THING_PHOTO.format(thing=with_article(thing))


_LISTED = frozenset(map(_photo_of, KIND_NAMED))
