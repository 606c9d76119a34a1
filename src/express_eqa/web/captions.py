"""Text set in lines for a picture, in a font that has its characters."""

import logging
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.ft2font import FT2Font
from PIL import ImageDraw, ImageFont

_log = logging.getLogger(__name__)
_LONGEST = 2000
_SMALLEST = 13
_LINE_SPACING = 1.35


class Caption(NamedTuple):
    lines: list[str]
    font: ImageFont.FreeTypeFont

    @property
    def height(self) -> int:
        return round(max(len(self.lines), 1) * self.font.size * _LINE_SPACING)

    def draw(self, pen: ImageDraw.ImageDraw, left: int, top: int, colour: str) -> None:
        for number, line in enumerate(self.lines):
            pen.text(
                (left, top + (number + 0.5) * self.font.size * _LINE_SPACING), line, colour, self.font, "lm"
            )


def caption(text: str, width: int, size: int, bold: bool = False) -> Caption:
    """Wrapped to `width` pixels, in smaller type if it would take more than two lines."""
    text = " ".join(text.split())
    text = text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
    path = _font_for(frozenset(text), bold)
    size = max(_SMALLEST, min(size, int(size * 1.9 * width / max(_font(path, size).getlength(text), 1))))
    return Caption(_wrapped(text, _font(path, size), width), _font(path, size))


def usual_font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    return _font(_usual_path(bold), size)


def warn_of_missing_characters(texts: Iterable[str]) -> None:
    letters = (frozenset("".join(text.split())) for text in texts)
    if missing := sorted({each for own in letters for each in own - _characters(_font_for(own, False))}):
        _log.warning(
            "No installed font has %s together with the rest of its caption, so boxes stand in. Install one "
            "that does, such as Noto Sans CJK for Chinese, Japanese and Korean.",
            " ".join(missing[:5]) + (" ..." if len(missing) > 5 else ""),
        )


def _wrapped(text: str, font: ImageFont.FreeTypeFont, width: int) -> list[str]:
    """Between words, or else anywhere, as for Chinese."""
    lines, line = [], ""
    for character in text:
        line += character
        if font.getlength(line) > width and len(line) > 1:
            head, _, rest = line.rpartition(" ")
            lines.append(head or line[:-1])
            line = rest if head else line[-1]
    return [*lines, line] if line else lines


def _font_for(letters: frozenset[str], bold: bool) -> str:
    """Ours, unless an installed one lacks fewer of the letters."""
    usual = _usual_path(bold)
    if letters <= _characters(usual):
        return usual
    return min((usual, *_installed()), key=lambda path: len(letters - _characters(path)))


def _usual_path(bold: bool) -> str:
    return str(Path(matplotlib.get_data_path()) / f"fonts/ttf/DejaVuSans{'-Bold' if bold else ''}.ttf")


@cache
def _installed() -> list[str]:
    """The plain weights first."""
    from matplotlib.font_manager import findSystemFonts

    return sorted(findSystemFonts(), key=lambda path: ("regular" not in path.lower(), len(path), path))


@cache
def _characters(path: str) -> frozenset[str]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return frozenset()
    # A font of fixed-size pictures, as for emoji, cannot be set in our sizes.
    return frozenset(map(chr, font.get_charmap() if font.scalable else ()))


@cache
def _font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)
