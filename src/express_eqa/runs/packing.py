"""Frames and maps as the bytes of their files, and back."""

import hashlib
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from express_eqa.base.geometry import Depth, Frame, Rgb
from express_eqa.benchmarks.question import Question
from express_eqa.runs.records import EpisodeSteps, EpisodeSummary

STEPS = "steps.json"
LAST_RGB = "last.png"
LAST_DEPTH = "last-depth.png"
GOAL_VIEW = "goal.jpg"
_MAP_LEVELS = 64


@dataclass(frozen=True)
class PackedEpisode:
    """A finished episode, ready to be stored or sent to another process."""

    summary: EpisodeSummary
    files: Mapping[str, bytes]
    """By name in the episode's folder."""
    floors: Mapping[str, bytes] = field(default_factory=dict)
    """Top-down pictures and their placements, by name in `floors/`."""


def pack_episode(
    summary: EpisodeSummary,
    steps: EpisodeSteps,
    last_frame: Frame | None = None,
    files: Mapping[str, bytes] | None = None,
    floors: Mapping[str, bytes] | None = None,
) -> PackedEpisode:
    """Encode the last frame without loss, and put its hash in the summary."""
    packed = {**(files or {}), STEPS: steps.model_dump_json().encode()}
    if last_frame is not None:
        packed[LAST_RGB] = _encode(last_frame.rgb, "PNG", compress_level=3)
        packed[LAST_DEPTH] = _encode_depth(last_frame.depth)
        digest = hashlib.sha256(last_frame.rgb.tobytes()).hexdigest()[:16]
        summary = summary.model_copy(update={"frame_hash": digest})
    return PackedEpisode(summary, packed, floors or {})


def pack_failure(question: Question, error: str) -> PackedEpisode:
    """An episode of which nothing is left but why it failed."""
    summary = EpisodeSummary(
        id=question.id, ending="failed", error=error, steps=0, path_length=0.0, final_pose=question.start
    )
    return pack_episode(summary, EpisodeSteps())


def safe_name(text: str) -> str:
    """A file name that recalls `text` and is its own, also where letter case is ignored."""
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:10]
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', text)[-40:].strip('-') or 'x'}-{digest}"


def frame_name(step: int) -> str:
    return f"{step:03d}.jpg"


def picture_name(rgb: Rgb) -> str:
    """By content, so that a picture shown to many calls is stored once."""
    digest = hashlib.sha256(np.ascontiguousarray(rgb).data)
    digest.update(repr(rgb.shape).encode())
    return f"picture-{digest.hexdigest()[:16]}.jpg"


def maps_name(step: int) -> str:
    return f"{step:03d}.npz"


def encode_jpeg(rgb: Rgb, quality: int = 75) -> bytes:
    return _encode(rgb, "JPEG", quality=quality)


def encode_layers(layers: Mapping[str, NDArray[Any]]) -> bytes:
    arrays: dict[str, Any] = {
        f"arr_{index}": _coarse(layer) if layer.dtype.kind == "f" else layer
        for index, layer in enumerate(layers.values())
    }
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def read_layers(path: Path, names: tuple[str, ...]) -> dict[str, NDArray[Any]]:
    with np.load(path, allow_pickle=False) as stored:
        layers = {name: stored[f"arr_{index}"] for index, name in enumerate(names)}
    return {name: a.astype(np.float32) if a.dtype.kind == "f" else a for name, a in layers.items()}


def read_rgb(path: Path) -> Rgb:
    with Image.open(path) as image:
        return np.array(image.convert("RGB"))


def read_depth(path: Path) -> Depth:
    with Image.open(path) as image:
        return np.array(image).view("<f4")[..., 0]


def _coarse(layer: NDArray[Any]) -> NDArray[np.float32]:
    """Enough for a picture. A smooth map at full precision would outweigh all of an episode's frames.

    Zero stays zero, and whatever is not finite becomes NaN.
    """
    drawable = np.abs(layer) <= np.finfo(np.float32).max / 2
    values = np.where(drawable, layer.astype(np.float64), np.nan)
    step = float(np.ptp(values[drawable])) / _MAP_LEVELS if drawable.any() else 0.0
    coarse: NDArray[np.float32] = (np.rint(values / step) * step if step else values).astype(np.float32)
    return coarse


def _encode_depth(depth: Depth) -> bytes:
    # The four bytes of each float are the four channels: PNG's filters then do far better than zip.
    return _encode(np.ascontiguousarray(depth, "<f4")[..., None].view(np.uint8), "PNG", compress_level=1)


def _encode(pixels: NDArray[np.uint8], kind: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind, **options)
    return buffer.getvalue()
