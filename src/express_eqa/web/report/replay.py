"""One episode as its page's script wants it, and the pictures that the page shows."""

import base64
import io
import math
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PIL import Image

from express_eqa.authoring.media import STOREY_METRES
from express_eqa.base.geometry import Pose, Vec3
from express_eqa.benchmarks.question import Question
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.packing import encode_jpeg, safe_name
from express_eqa.runs.records import EpisodeSummary, MapPlacement, StepRecord
from express_eqa.web.floors import floors_of, mapped_steps, read_floor
from express_eqa.web.layers import OWN, drawn_layers

_SWITCHES = {
    "explored": "Explored",
    "frontiers": "Frontiers",
    "value": "Value map",
    "regions": "Regions",
    "markers": "Markers",
}


class Replays:
    """Publishes one run's episodes under `files`. Addresses are relative to that. Threads may share it."""

    def __init__(self, run: RunFolder, number: int, files: Path) -> None:
        self._run, self._number, self._files = run, number, files
        self._floors: dict[str, dict[str, Any]] = {}
        self._lock = threading.Lock()
        self.links: dict[str, Path] = {}
        """The run's own files that the pages show, by address. They are not in `files` yet."""

    def publish(self, name: str, question: Question, summary: EpisodeSummary) -> dict[str, Any]:
        replay, folder = self._run.steps(question.id), f"{name}/{self._number}"
        (self._files / folder).mkdir(parents=True)
        floors = floors_of(replay)
        steps = [
            self._step(question.id, index, step, folder) | {"floor": floor, "mapped": mapped}
            for index, (step, floor, mapped) in enumerate(
                zip(replay.steps, floors, mapped_steps(replay), strict=True)
            )
        ]
        camera = self._run.manifest.protocol.camera
        return {
            "camera": {"width": camera.width, "height": camera.height, "hfov": camera.hfov_degrees},
            "floors": {floor: self._floor(floor) for floor in dict.fromkeys(floors) if floor},
            "storey": STOREY_METRES,
            "start": _viewpoint(question.start),
            "goal": question.goal and _viewpoint(question.goal),
            "evidence": [_plan([box.min, box.max]) for box in question.evidence],
            "shortestPath": _plan(replay.shortest_path),
            "steps": steps,
            "lastView": self._last_view(summary, len(steps), folder),
            "goalView": self._link(self._run.goal_view_path(question.id), f"{folder}/goal.jpg"),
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

    def _step(self, question_id: str, index: int, step: StepRecord, folder: str) -> dict[str, Any]:
        def picture(name: str) -> str | None:
            return self._link(self._run.picture_path(question_id, name), f"{folder}/shown-{Path(name).name}")

        return {
            "view": self._link(self._run.frame_path(question_id, index), f"{folder}/{index}.jpg"),
            "at": _viewpoint(step.pose),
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
            "pictures": [(title, picture(name)) for title, name in step.pictures.items()],
            "numbers": list(step.numbers.items()),
            "action": step.action,
            "target": step.target and _plan([step.target])[0],
            "refusal": step.refusal,
            "route": _plan(step.route),
            "walked": f"{step.distance:.{2 if step.action else 1}f}" if step.distance else None,
            "calls": [
                call.model_dump(exclude_defaults=True, exclude={"picture_files"})
                | {"pictures": [picture(name) for name in call.picture_files]}
                for call in step.calls
            ],
        }

    def _maps(self, question_id: str, index: int, placement: MapPlacement) -> dict[str, Any] | None:
        maps = self._run.maps(question_id, index, placement)
        if not (layers := drawn_layers(maps)):
            return None
        columns, rows = next(iter(layers.values())).picture.size
        return {
            "box": [*maps.origin, columns * maps.cell_size, rows * maps.cell_size],
            "layers": [
                {"name": name, "src": _inline(layer.picture), "key": list(layer.key.items())}
                for name, layer in layers.items()
            ],
        }

    def _last_view(self, summary: EpisodeSummary, step_count: int, folder: str) -> str | None:
        if summary.frame_hash is None:
            return None
        address = f"{folder}/last.jpg"
        if not self._link(self._run.frame_path(summary.id, step_count - 1), address):
            (self._files / address).write_bytes(encode_jpeg(self._run.last_rgb(summary.id)))
        return address

    def _link(self, source: Path | None, address: str) -> str | None:
        if source is None:
            return None
        self.links[address] = source
        return address


def layer_switches(replays: Iterable[dict[str, Any]]) -> dict[str, str]:
    """The labels of the layers that a page can switch, by name: ours, then the agents' own."""
    maps = (step["maps"] for replay in replays for step in replay["steps"] if step["maps"])
    names = (layer["name"] for each in maps for layer in each["layers"])
    return _SWITCHES | {name: name.removeprefix(OWN) for name in names if name.startswith(OWN)}


def _plan(points: Iterable[Vec3]) -> list[tuple[float, float, float]]:
    """x and z, then the height."""
    return [(round(x, 3), round(z, 3), round(y, 2)) for x, y, z in points]


def _viewpoint(pose: Pose) -> tuple[float, float, float, float]:
    """x, z, the height, and the yaw in degrees."""
    return *_plan([pose.position])[0], round(math.degrees(pose.yaw), 1)


def _inline(picture: Image.Image) -> str:
    """A layer is about a kilobyte: less than the disk would spend on a file for it."""
    content = io.BytesIO()
    picture.save(content, "PNG")
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"
