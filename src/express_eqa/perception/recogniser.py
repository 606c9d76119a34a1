"""Probabilities of rooms and things from image embeddings.

Raw similarities differ from one text to the next, so each text competes with a fixed set of others.
"""

from collections.abc import Collection

import numpy as np
from scipy.special import logsumexp, softmax

from express_eqa.base.geometry import Floats
from express_eqa.base.regions import REGIONS, UNKNOWN_REGION
from express_eqa.models.protocols import EmbeddingModel
from express_eqa.perception import prompts
from express_eqa.perception.windows import EmbeddedView, Embeddings, by_patch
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


class Recogniser:
    def __init__(self, model: EmbeddingModel) -> None:
        self._model = model
        self._regions = model.embed_texts(
            [
                prompts.NO_REGION_PHOTO
                if region == UNKNOWN_REGION
                else prompts.REGION_PHOTO.format(region=region)
                for region in REGIONS
            ]
        )
        self._common_things = model.embed_texts([_photo_of(thing) for thing in prompts.COMMON_THINGS])
        self._contests: dict[str, Embeddings] = {}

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

    def certainty(self, images: Embeddings) -> Floats:
        """(images,) probabilities of showing any recognisable region."""
        return 1 - self.regions(images)[:, REGIONS.index(UNKNOWN_REGION)]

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
            wanted = self._model.embed_texts([text])
            self._contests[text] = np.concatenate([wanted, rivals[rivals @ wanted[0] < _SAME_MEANING]])
        scores = _THING_SHARPNESS * (view.tiles @ self._contests[text].T).astype(np.float64)
        odds = by_patch(scores[:, 0] - logsumexp(scores[:, 1:], axis=1))
        return _SLOPE * odds + _INTERCEPT - _BLANK * view.blankness


def _photo_of(thing: str) -> str:
    return prompts.THING_PHOTO.format(thing=with_article(thing))
