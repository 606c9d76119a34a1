"""The paper's perception: a vision-language model's probabilities over letters and yes or no."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from express_eqa.base.geometry import Depth, Rgb
from express_eqa.base.regions import REGIONS
from express_eqa.models.protocols import ChatRole, Models
from express_eqa.perception import prompts
from express_eqa.perception.protocol import Pixel
from express_eqa.perception.reading import rank_regions


class VlmPerception:
    def __init__(self, question: str, models: Models, circle_radius: int) -> None:
        self._question = question
        self._models = models
        self._circle_radius = circle_radius

    def target_regions(self) -> list[str]:
        return rank_regions(self._question, self._models.chat("ranking"))

    def sufficiency(self, rgb: Rgb, depth: Depth) -> float:
        return self._yes("stop", prompts.VIEW_SUFFICES, rgb)

    def promise(self, rgb: Rgb) -> float:
        return self._yes("perception", prompts.WORTH_EXPLORING, rgb)

    def preferences(self, rgb: Rgb, markers: Sequence[Pixel]) -> list[float]:
        return self._pick_marker(prompts.CHOOSE_MARKER, rgb, markers, question=self._question)

    def region(self, rgb: Rgb) -> str:
        prompt = prompts.NAME_REGION.format(options=prompts.lettered(REGIONS))
        odds = self._models.chat("perception").choose(prompt, list(ascii_uppercase[: len(REGIONS)]), [rgb])
        return REGIONS[int(np.argmax(odds))]

    def representative(self, rgb: Rgb, markers: Sequence[Pixel], region: str) -> int:
        return int(np.argmax(self._pick_marker(prompts.MARKER_IN_REGION, rgb, markers, region=region)))

    def _yes(self, role: ChatRole, prompt: str, rgb: Rgb) -> float:
        return self._models.chat(role).choose(prompt.format(question=self._question), ["Yes", "No"], [rgb])[0]

    def _pick_marker(self, prompt: str, rgb: Rgb, markers: Sequence[Pixel], **fields: str) -> list[float]:
        if len(markers) == 1:
            return [1.0]
        letters = list(ascii_uppercase[: len(markers)])
        marked = draw_markers(rgb, markers, self._circle_radius)
        text = prompt.format(letters=", ".join(letters), **fields)
        return self._models.chat("perception").choose(text, letters, [marked])


def draw_markers(rgb: Rgb, markers: Sequence[Pixel], radius: int) -> Rgb:
    """A copy of the frame with a lettered grey disc on each marker."""
    image = Image.fromarray(rgb)
    draw = ImageDraw.Draw(image)
    font = ImageFont.load_default(size=radius * 5 / 3)
    for letter, pixel in zip(ascii_uppercase, markers, strict=False):
        draw.circle(pixel, radius, fill=(200, 200, 200), outline="black", width=3)
        draw.text(pixel, letter, fill="black", font=font, anchor="mm")
    return np.array(image)
