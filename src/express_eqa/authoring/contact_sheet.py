"""Many views on one picture, each above its question and answer."""

import io
import math
import textwrap
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from express_eqa.base.geometry import Rgb
from express_eqa.benchmarks.question import Question

_SIDE, _CAPTION, _GAP, _COLUMNS = 320, 76, 6, 6
_CHARACTERS_PER_LINE = 50


def draw_contact_sheet(views: Sequence[tuple[Question, Rgb]]) -> bytes:
    """As a PNG file."""
    columns = min(_COLUMNS, len(views))
    width, height = _SIDE + _GAP, _SIDE + _CAPTION
    sheet = Image.new(
        "RGB", (columns * width + _GAP, math.ceil(len(views) / columns) * height + _GAP), "white"
    )
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for index, (question, view) in enumerate(views):
        left, top = _GAP + index % columns * width, _GAP + index // columns * height
        sheet.paste(Image.fromarray(view).resize((_SIDE, _SIDE), Image.Resampling.LANCZOS), (left, top))
        asked = textwrap.wrap(f"{question.id[:8]}: {question.question}", _CHARACTERS_PER_LINE, max_lines=3)
        answered = textwrap.wrap(question.answer, _CHARACTERS_PER_LINE, max_lines=4 - len(asked))
        for row, line in enumerate(asked + answered):
            colour = "black" if row < len(asked) else "#1a7f37"
            pen.text((left, top + _SIDE + 3 + 16 * row), line, fill=colour, font=font)
    content = io.BytesIO()
    sheet.save(content, "PNG")
    return content.getvalue()
