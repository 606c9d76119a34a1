"""The questions that Fine-EQA asks of each view."""

from collections.abc import Sequence
from typing import Protocol

from express_eqa.base.geometry import Depth, Rgb

Pixel = tuple[float, float]
"""(column, row)."""


class Perception(Protocol):
    """Perception for one question."""

    def target_regions(self) -> list[str]:
        """The regions to search, best first. May be empty."""

    def sufficiency(self, rgb: Rgb, depth: Depth) -> float:
        """From 0 to 1. At 0.5 and above, the question can be answered from this view."""

    def promise(self, rgb: Rgb) -> float:
        """The probability that the view shows somewhere worth exploring: the global semantic value."""

    def preferences(self, rgb: Rgb, markers: Sequence[Pixel]) -> list[float]:
        """The probability of exploring towards each marker: the local semantic values."""

    def region(self, rgb: Rgb) -> str:
        """The view's region label."""

    def representative(self, rgb: Rgb, markers: Sequence[Pixel], region: str) -> int:
        """The index of the marker that best belongs to the region."""
