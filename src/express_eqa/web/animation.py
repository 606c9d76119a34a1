"""An episode as a short film: the view beside the map, under the question."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from express_eqa.authoring.recording import encode_video
from express_eqa.base.errors import EqaError
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.packing import read_rgb
from express_eqa.runs.records import StepRecord
from express_eqa.scoring.metrics import ScoredEpisode
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.web.captions import Caption, caption, usual_font, warn_of_missing_characters
from express_eqa.web.outcomes import OUTCOMES, outcome_of
from express_eqa.web.route_picture import ROUTE, RouteDrawing

_PANEL, _WIDEST_MAP, _MARGIN, _PADDING = 448, 600, 20, 16
_INK, _SOFT, _WELL = "#1b1f27", "#5c6575", "#e9ecf1"
_BEAT_MILLISECONDS = 200
"""One frame of the MP4."""
_BEATS_A_STEP, _BEATS_AT_THE_END = 4, 20


def episode_frames(run: RunFolder, question_id: str) -> list[Image.Image]:
    """A picture for each step of a finished episode. The last gives the answer and its marks."""
    episode = next(each for each in ScoredRun(run).episodes if each.question.id == question_id)
    drawing = RouteDrawing(run, question_id, (_WIDEST_MAP, _PANEL))
    steps, question = drawing.steps, episode.question.question
    texts = [
        (step.reason, " · ".join(filter(None, [f"Step {number} of {len(steps)}", step.mode])))
        for number, step in enumerate(steps[:-1], 1)
    ] + [_verdict(episode)]
    warn_of_missing_characters([question, *(text for pair in texts for text in pair)])
    floors = [drawing.at(index, True) for index in range(len(steps))]
    # Every frame has room for the longest caption, and H.264 wants even sides.
    width = _even(_PANEL + max(_PANEL, *(floor.width for floor in floors)) + 3 * _MARGIN)
    room = width - 2 * _MARGIN
    title = caption(question, room, 20, bold=True)
    captions = [
        (caption(main, room, 17, bold=number == len(steps)), caption(details, room, 14))
        for number, (main, details) in enumerate(texts, 1)
    ]
    below = max(main.height + details.height for main, details in captions)
    size = width, _even(title.height + _PANEL + below + 4 * _PADDING)
    views = (_view(run, run.frame_path(question_id, index), step) for index, step in enumerate(steps))
    return [
        _compose(size, title, view, floor, pair, number / len(steps))
        for number, (view, floor, pair) in enumerate(zip(views, floors, captions, strict=True), 1)
    ]


def _even(pixels: int) -> int:
    return pixels + pixels % 2


def _verdict(episode: ScoredEpisode) -> tuple[str, str]:
    summary, outcome = episode.summary, outcome_of(episode)
    details = [
        None if outcome in ("answered", "unjudged") else OUTCOMES[outcome].label,
        episode.question.answer and f"Reference: {episode.question.answer}",
        f"{summary.path_length:.1f} m walked" if summary.path_length else None,
    ]
    return summary.error or f"Answer: {summary.response}", " · ".join(filter(None, details))


def _view(run: RunFolder, path: Path | None, step: StepRecord) -> Image.Image:
    camera = run.manifest.protocol.camera
    view = Image.new("RGB", (camera.width, camera.height), _WELL)
    if path:
        try:
            view = Image.fromarray(read_rgb(path))
        except OSError as error:
            raise EqaError(f"Cannot read {path}: {error}.") from error
    view = ImageOps.contain(view, (2 * _PANEL, 2 * _PANEL))
    pen, scale = ImageDraw.Draw(view), view.width / camera.width
    if path is None:
        pen.text((view.width / 2, view.height / 2), "This view was not kept.", _SOFT, usual_font(30), "mm")
    for marker in step.markers if path else ():
        x, y = np.clip(np.multiply(marker.pixel, scale), 28, np.subtract(view.size, 28))
        pen.circle((x, y), 24, "white", _INK, 3)
        pen.text((x, y), marker.label, _INK, usual_font(28, True), "mm")
    return view.reduce(2)


def _compose(
    size: tuple[int, int],
    title: Caption,
    view: Image.Image,
    floor: Image.Image,
    captions: tuple[Caption, Caption],
    done: float,
) -> Image.Image:
    frame, top = Image.new("RGB", size, "white"), _even(title.height + 2 * _PADDING)
    frame.paste(view, (_MARGIN + (_PANEL - view.width) // 2, top + (_PANEL - view.height) // 2))
    frame.paste(
        floor, ((frame.width + _PANEL + _MARGIN - floor.width) // 2, top + (_PANEL - floor.height) // 2)
    )
    pen, below = ImageDraw.Draw(frame), top + _PANEL + _PADDING * 3 // 4
    title.draw(pen, _MARGIN, _PADDING, _INK)
    captions[0].draw(pen, _MARGIN, below, _INK)
    captions[1].draw(pen, _MARGIN, below + captions[0].height + 4, _SOFT)
    pen.rectangle((0, frame.height - 4, frame.width * done, frame.height), ROUTE)
    return frame


def _beats(frames: Sequence[Image.Image]) -> list[int]:
    return [_BEATS_A_STEP] * (len(frames) - 1) + [_BEATS_AT_THE_END]


def _encode_mp4(frames: Sequence[Image.Image]) -> bytes:
    held = ([np.asarray(frame)] * beats for frame, beats in zip(frames, _beats(frames), strict=True))
    return encode_video([frame for repeats in held for frame in repeats])


def _encode_gif(frames: Sequence[Image.Image]) -> bytes:
    content, durations = io.BytesIO(), [beats * _BEAT_MILLISECONDS for beats in _beats(frames)]
    # The default method drops the colours of small things, which questions often ask about.
    first, *rest = (frame.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=20_000) for frame in frames)
    first.save(content, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return content.getvalue()


ENCODERS: dict[str, Callable[[Sequence[Image.Image]], bytes]] = {".mp4": _encode_mp4, ".gif": _encode_gif}
