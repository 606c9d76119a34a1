"""A question set's statistics as one figure."""

import io
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from express_eqa.base.errors import unknown_name
from express_eqa.base.files import write_atomically
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.statistics import describe, measurements

_FORMATS = (".png", ".svg", ".pdf")
_AXIS_LABELS = {
    "path_length": "Path length (m)",
    "steps": "Steps",
    "question_words": "Words in the question",
    "answer_words": "Words in the answer",
}
_COLOUR = "#3b6ea5"


def plot_statistics(questions: Sequence[Question], path: Path) -> None:
    """Draw the count of each type, and a histogram of each measurement that the set has."""
    if path.suffix.lower() not in _FORMATS:
        raise unknown_name("plot format", path.suffix, _FORMATS)
    measured = {name: values for name, values in measurements(questions).items() if values}
    figure = Figure(figsize=(3.4 * (1 + len(measured)), 3.2), layout="constrained")
    type_axes, *histogram_axes = figure.subplots(1, 1 + len(measured))
    types = describe(questions).types
    type_axes.bar_label(type_axes.barh(range(len(types)), list(types.values()), color=_COLOUR), padding=2)
    type_axes.set_yticks(range(len(types)), list(types), parse_math=False)
    type_axes.invert_yaxis()
    type_axes.set_xlabel("Questions")
    for axes, (name, values) in zip(histogram_axes, measured.items(), strict=True):
        words = name.endswith("words")
        bins = [count - 0.5 for count in range(int(max(values)) + 2)] if words else 20
        axes.hist(values, bins=bins, color=_COLOUR, edgecolor="white", linewidth=0.5)
        axes.set(xlabel=_AXIS_LABELS[name], ylabel="Questions")
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower(), dpi=120)
    write_atomically(path, image.getvalue())
