"""One episode as its page's script wants it, and the pictures that the page shows."""

import base64
import io
import math
import os
import shutil
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PIL import Image

from express_eqa.base.geometry import Pose, Vec3
from express_eqa.benchmarks.question import Question
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.packing import encode_jpeg, safe_name
from express_eqa.runs.records import EpisodeSummary, MapPlacement, StepRecord
from express_eqa.web.floors import read_floor
from express_eqa.web.layers import REGION_COLOURS, layer_pictures, regions_in

_STOREY = 1.2
"""Metres above or below the picture's floor at which a step is on another."""


class Replays:
    """Publishes one run's episodes under `files`. Addresses are relative to that. Threads may share it."""

    def __init__(self, run: RunFolder, number: int, files: Path) -> None:
        self._run, self._number, self._files = run, number, files
        self._floors: dict[str, dict[str, Any]] = {}
        self._lock = threading.Lock()

    def publish(self, name: str, question: Question, summary: EpisodeSummary) -> dict[str, Any]:
        replay, folder = self._run.steps(question.id), f"{name}/{self._number}"
        (self._files / folder).mkdir(parents=True)
        floor = self._floor(replay.floor) if replay.floor else None
        steps = [
            self._step(question.id, index, step, folder, floor) for index, step in enumerate(replay.steps)
        ]
        camera = self._run.manifest.protocol.camera
        return {
            "camera": {"width": camera.width, "height": camera.height, "hfov": camera.hfov_degrees},
            "floor": floor,
            "start": _viewpoint(question.start),
            "goal": question.goal and _viewpoint(question.goal),
            "evidence": [_plan([box.min, box.max]) for box in question.evidence],
            "shortestPath": _plan(replay.shortest_path),
            "steps": steps,
            "lastView": self._last_view(summary, len(steps), folder),
            "goalView": self._copy(self._run.goal_view_path(question.id), f"{folder}/goal.jpg"),
            "traceback": replay.traceback,
        }

    def _floor(self, name: str) -> dict[str, Any]:
        with self._lock:
            if name not in self._floors:
                floor, address = read_floor(self._run, name), f"floor-{self._number}-{safe_name(name)}.webp"
                floor.picture.save(self._files / address, quality=82, method=1)
                self._floors[name] = {
                    "src": address,
                    "box": floor.box,
                    "height": floor.placement.floor_height,
                }
            return self._floors[name]

    def _step(
        self, question_id: str, index: int, step: StepRecord, folder: str, floor: dict[str, Any] | None
    ) -> dict[str, Any]:
        return {
            "view": self._copy(self._run.frame_path(question_id, index), f"{folder}/{index}.jpg"),
            "at": _viewpoint(step.pose),
            "elsewhere": floor is not None and abs(step.pose.position[1] - floor["height"]) > _STOREY,
            "seen": step.evidence_seen,
            "mode": step.mode,
            "reason": step.reason,
            "markers": [
                {
                    "label": each.label,
                    "pixel": each.pixel,
                    "at": _plan([each.position])[0],
                    "value": each.value,
                }
                for each in step.markers
            ],
            "frontiers": _plan(step.frontiers),
            "maps": step.maps and self._maps(question_id, index, step.maps),
            "target": step.target and _plan([step.target])[0],
            "refusal": step.refusal,
            "route": _plan(step.route),
            "distance": round(step.distance, 3),
            "calls": [call.model_dump(exclude_defaults=True) for call in step.calls],
        }

    def _maps(self, question_id: str, index: int, placement: MapPlacement) -> dict[str, Any] | None:
        maps = self._run.maps(question_id, index, placement)
        if not (pictures := layer_pictures(maps)):
            return None
        columns, rows = next(iter(pictures.values())).size
        return {
            "box": [*maps.origin, columns * maps.cell_size, rows * maps.cell_size],
            "layers": {name: _inline(picture) for name, picture in pictures.items()},
            "regions": {region: REGION_COLOURS[region] for region in regions_in(maps)},
        }

    def _last_view(self, summary: EpisodeSummary, step_count: int, folder: str) -> str | None:
        if summary.frame_hash is None:
            return None
        address = f"{folder}/last.jpg"
        if not self._copy(self._run.frame_path(summary.id, step_count - 1), address):
            (self._files / address).write_bytes(encode_jpeg(self._run.last_rgb(summary.id)))
        return address

    def _copy(self, source: Path | None, address: str) -> str | None:
        if source is None:
            return None
        try:
            # Frames are most of a report's size, and a run never changes a file in place.
            os.link(source, self._files / address)
        except OSError:
            shutil.copyfile(source, self._files / address)
        return address


def _plan(points: Iterable[Vec3]) -> list[tuple[float, float]]:
    return [(round(x, 3), round(z, 3)) for x, _, z in points]


def _viewpoint(pose: Pose) -> tuple[float, float, float]:
    """x, z and the yaw in degrees."""
    return *_plan([pose.position])[0], round(math.degrees(pose.yaw), 1)


def _inline(picture: Image.Image) -> str:
    """A layer is about a kilobyte: less than the disk would spend on a file for it."""
    content = io.BytesIO()
    picture.save(content, "PNG")
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"
