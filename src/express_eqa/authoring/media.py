"""What a person sees of a question: its goal view, its walk, and its route on the map."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from express_eqa.authoring.recording import VIDEO_FILE, encode_video
from express_eqa.authoring.trajectories import poses_of
from express_eqa.base.geometry import Pose, Rgb
from express_eqa.benchmarks.question import Question
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator
from express_eqa.world.top_down import TopDown

_ROUTE, _START, _GOAL, _EVIDENCE = "#1f6feb", "#1a7f37", "#cf222e", "#ff9500"
_VIEW_METRES = 1.0


class Media:
    """Renders on demand, keeping one scene loaded. Threads may share it. A missing scene is an EqaError."""

    def __init__(self, scenes: Path, episodes: Path) -> None:
        """`episodes` is the folder of recorded episodes, which need not exist."""
        self._scenes = scenes
        self._episodes = episodes
        self._lock = threading.Lock()
        self._loaded: tuple[str, Simulator] | None = None
        self._floors: dict[float, TopDown] = {}

    def goal_view(self, question: Question) -> Rgb:
        """The start's view, for a set without goals."""
        with self._scene(question) as simulator:
            return simulator.render(question.goal or question.start).rgb

    def video(self, question: Question) -> bytes:
        """The walk as an H.264 MP4: the recorded one if there is one."""
        recorded = self._episodes / (question.episode_path or "") / VIDEO_FILE
        if question.episode_path and recorded.is_file():
            return recorded.read_bytes()
        with self._scene(question) as simulator:
            frames = [simulator.render(pose).rgb for pose in poses_of(question, simulator.navmesh)]
        return encode_video(frames)

    def route_map(self, question: Question) -> Rgb:
        """The whole floor from above: the route in blue, start in green, goal in red, evidence in orange."""
        height = round((question.goal or question.start).position[1], 1)
        with self._scene(question) as simulator:
            if height not in self._floors:
                self._floors[height] = simulator.top_down(height)
            return _draw_route(self._floors[height], question, poses_of(question, simulator.navmesh))

    @contextmanager
    def _scene(self, question: Question) -> Iterator[Simulator]:
        with self._lock:
            if self._loaded is None or self._loaded[0] != question.scene_id:
                self._loaded, self._floors = None, {}
                self._loaded = (
                    question.scene_id,
                    Simulator.open(locate_scene(self._scenes, question.scene_id)),
                )
            yield self._loaded[1]


def _draw_route(floor: TopDown, question: Question, poses: list[Pose]) -> Rgb:
    def pixel(x: float, z: float) -> tuple[float, float]:
        return (x - floor.origin[0]) / floor.metres_per_pixel, (z - floor.origin[1]) / floor.metres_per_pixel

    picture = Image.fromarray(floor.rgb)
    pen = ImageDraw.Draw(picture)
    for box in question.evidence:
        pen.rectangle([pixel(*box.min[::2]), pixel(*box.max[::2])], outline=_EVIDENCE, width=3)
    pen.line([pixel(*pose.position[::2]) for pose in poses], fill=_ROUTE, width=4, joint="curve")
    for pose, colour in ((question.start, _START), (question.goal, _GOAL)):
        if pose:
            x, _, z = pose.position
            left, right = (
                pixel(x - _VIEW_METRES * np.sin(yaw), z - _VIEW_METRES * np.cos(yaw))
                for yaw in (pose.yaw + np.pi / 4, pose.yaw - np.pi / 4)
            )
            pen.line([left, pixel(x, z), right], fill=colour, width=3)
            pen.circle(pixel(x, z), 8, fill=colour, outline="white", width=2)
    return np.asarray(picture)
