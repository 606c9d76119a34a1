"""Perception for a CPU: one image embedding a step, and a chat model only to confirm a stop."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from express_eqa.base.geometry import Depth, Floats, Rgb
from express_eqa.models.protocols import Models
from express_eqa.perception import prompts
from express_eqa.perception.inquiry import Inquiry
from express_eqa.perception.protocol import Pixel
from express_eqa.perception.reading import likely_regions
from express_eqa.perception.settings import StopSettings
from express_eqa.perception.windows import PATCHES, STRIPS, centre_columns, patch_depths
from express_eqa.text.phrases import with_article
from express_eqa.text.rooms import lookalikes


class EmbeddingPerception:
    def __init__(self, inquiry: Inquiry, models: Models, settings: StopSettings) -> None:
        self._inquiry = inquiry
        self._models = models
        self._settings = settings
        self._regions = likely_regions(inquiry.reading, models.chat("ranking"))

    def target_regions(self) -> list[str]:
        return self._regions

    def sufficiency(self, rgb: Rgb, depth: Depth) -> float:
        view, settings = self._inquiry.embed(rgb), self._settings
        region = self._inquiry.reading.named_region
        in_region = float(self._inquiry.recogniser.region_match(view.whole, region)[0]) if region else 1.0
        if not self._inquiry.reading.seeks_a_thing:
            return in_region**2
        near = patch_depths(depth) < settings.max_distance
        match = float((expit(self._inquiry.target_odds(rgb)) * near).max())
        if match < settings.min_match or in_region < settings.min_region:
            return 0.25 * match * in_region
        agreement = (match + self._confirm(rgb)) / 2
        return float(np.interp(agreement, (0, settings.min_agreement, 1), (0.25, 0.5, 1)))

    def promise(self, rgb: Rgb) -> float:
        return float(self._relevance(rgb).max())

    def preferences(self, rgb: Rgb, markers: Sequence[Pixel]) -> list[float]:
        # The small constant keeps the choice even when nothing in view bears on the question.
        odds = _towards(markers, rgb, self._relevance(rgb)) + 0.05
        return [float(share) for share in odds / odds.sum()]

    def region(self, rgb: Rgb) -> str:
        label = self._inquiry.region_of(rgb, self._regions)
        return next((region for region in self._regions if label in lookalikes(region)), label)

    def representative(self, rgb: Rgb, markers: Sequence[Pixel], region: str) -> int:
        matches = self._inquiry.recogniser.region_match(self._inquiry.embed(rgb).strips, region)
        return int(_towards(markers, rgb, matches).argmax())

    def _confirm(self, rgb: Rgb) -> float:
        """The chat model's probability that what is sought is in view."""
        reading = self._inquiry.reading
        if reading.target and not reading.purpose:
            prompt = prompts.SUBJECT_IN_VIEW.format(subject=with_article(reading.target))
        else:
            prompt = prompts.MEANS_IN_VIEW.format(question=reading.purpose)
        return self._models.chat("stop").choose(prompt, ["Yes", "No"], [rgb])[0]

    def _relevance(self, rgb: Rgb) -> Floats:
        """For each strip, how well it matches the first target region and the thing sought."""
        view = self._inquiry.embed(rgb)
        matches = [self._inquiry.recogniser.region_match(view.strips, region) for region in self._regions[:1]]
        if self._inquiry.reading.seeks_a_thing:
            best = expit(self._inquiry.target_odds(rgb).max(axis=0))
            columns = (np.arange(PATCHES) + 0.5) / PATCHES
            inside = [[left < column < right for column in columns] for left, _, right, _ in STRIPS]
            matches.append((best * inside).max(axis=1))
        return np.mean(matches, axis=0) if matches else np.zeros(len(STRIPS))


def _towards(markers: Sequence[Pixel], rgb: Rgb, strip_scores: Floats) -> Floats:
    """The strips' score in each marker's direction."""
    columns = [column / rgb.shape[1] for column, _ in markers]
    return np.asarray(np.interp(columns, centre_columns(STRIPS), strip_scores))
