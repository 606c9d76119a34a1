"""Fine-EQA's question, read once, and where in a frame the things that it seeks are."""

from collections.abc import Collection

import numpy as np

from express_eqa.base.geometry import Floats, Rgb
from express_eqa.models.protocols import ChatModel, EmbeddingModel
from express_eqa.perception.reading import read_question
from express_eqa.perception.recogniser import Recogniser
from express_eqa.perception.uses import USE_ASKED, USES
from express_eqa.perception.windows import EmbeddedView
from express_eqa.text.phrases import singular

_SAME_USE = 0.13
"""The least similarity at which a question asks for a known use."""
_USE_SHARPNESS = 25.0
_DOUBTFUL = -1.5
"""The log odds against a model's guess where a known use fits. No less likely use is considered."""


class Inquiry:
    def __init__(self, question: str, reader: ChatModel, embedding: EmbeddingModel) -> None:
        self.reading = read_question(question, reader)
        self.recogniser = Recogniser(embedding)
        self._last: tuple[Rgb, EmbeddedView] | None = None
        self._odds: dict[str, Floats] = {}
        """In the last frame."""
        self.means = _things_for(self.reading.purpose, embedding) if self.reading.purpose else {}
        """Things known to serve the question's purpose, each with its log odds against the likeliest."""

    def embed(self, rgb: Rgb) -> EmbeddedView:
        """A frame is encoded once, however much is asked of it."""
        if self._last is None or self._last[0] is not rgb:
            self._last, self._odds = (rgb, self.recogniser.look(rgb)), {}
        return self._last[1]

    def region_of(self, rgb: Rgb, expected: Collection[str] = ()) -> str:
        return self.recogniser.room_of(self.embed(rgb), expected)

    def odds_of(self, thing: str, rgb: Rgb) -> Floats:
        """For each patch, the log odds that it shows that thing, or one of those things."""
        view, names = self.embed(rgb), dict.fromkeys((thing, singular(thing)))
        if thing not in self._odds:
            self._odds[thing] = np.max([self.recogniser.locate(view, name, self.means) for name in names], 0)
        return self._odds[thing]

    def target_odds(self, rgb: Rgb) -> Floats:
        """The same for whatever is sought. The question must seek a thing."""
        reading = self.reading
        odds = [self.odds_of(thing, rgb) + prior for thing, prior in self.means.items()]
        if reading.target and reading.target not in self.means:
            odds.append(self.odds_of(reading.target, rgb) + (_DOUBTFUL if self.means else 0))
        if reading.purpose and not self.means:
            odds.append(self.recogniser.locate_by_purpose(self.embed(rgb), reading.purpose))
        return np.asarray(np.max(odds, axis=0))


def _things_for(purpose: str, embedding: EmbeddingModel) -> dict[str, float]:
    uses = embedding.embed_texts([USE_ASKED.format(use=use) for use in USES], fixed=True)
    # What all such questions share would swamp what tells them apart.
    asked, uses = embedding.embed_texts([purpose.lower()])[0] - uses.mean(axis=0), uses - uses.mean(axis=0)
    likeness = uses @ asked / np.linalg.norm(uses, axis=1)
    if likeness.max() < _SAME_USE:
        return {}
    odds = _USE_SHARPNESS * (likeness - likeness.max())
    means: dict[str, float] = {}
    for prior, things in sorted(zip(odds.tolist(), USES.values(), strict=True), reverse=True)[:3]:
        if prior > _DOUBTFUL:
            means |= {thing: prior for thing in things if thing not in means}
    return means
