"""What a person sees of a question: its goal view, its walk, and its route on the map."""

import itertools
import json
import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from express_eqa.authoring.origin import Origin
from express_eqa.authoring.recording import VIDEO_FILE, encode_video
from express_eqa.authoring.trajectories import poses_of
from express_eqa.base.geometry import Pose, Rgb, Vec3
from express_eqa.benchmarks.question import Question
from express_eqa.runs.preflight import open_scene
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator
from express_eqa.world.top_down import TopDown

_ROUTE, _START, _GOAL, _EVIDENCE = "#1f6feb", "#1a7f37", "#cf222e", "#ff9500"
_VIEW_METRES = 1.0
_SAME_PLACE_METRES = 0.01
STOREY_METRES = 1.2
"""How far above or below a floor a place is on another storey."""


class Media:
    """Renders on demand, keeping one scene loaded. Threads may share it. A missing scene is an EqaError."""

    def __init__(self, origin: Origin, questions: Sequence[Question] = ()) -> None:
        """The set's `questions` tell which navmesh it was made on. Its recordings need not exist."""
        self._origin, self._questions = origin, questions
        self._lock = threading.Lock()
        self._loaded: tuple[str, Simulator] | None = None
        self._floors: dict[int, TopDown] = {}

    def goal_view(self, question: Question) -> Rgb:
        """The start's view, for a set without goals."""
        with self._scene(question) as simulator:
            return simulator.render(question.goal or question.start).rgb

    def video(self, question: Question) -> bytes:
        """The walk as an H.264 MP4: the recorded one if there is one."""
        folder = self._origin.episodes / (question.episode_path or "")
        if (
            question.episode_path
            and (folder / VIDEO_FILE).is_file()
            and not _is_another_walk(folder, question)
        ):
            return (folder / VIDEO_FILE).read_bytes()
        with self._scene(question) as simulator:
            frames = [simulator.render(pose).rgb for pose in poses_of(question, simulator.navmesh)]
        return encode_video(frames)

    def route_map(self, question: Question) -> Rgb:
        """The storeys that the route crosses, from above and side by side, the start's first.

        The route is blue, the start green, the goal red and the evidence orange.
        """
        with self._scene(question) as simulator:
            poses = poses_of(question, simulator.navmesh)
            visited = list(dict.fromkeys(simulator.storey_of(pose.position) for pose in poses))
            pictures = []
            for storey in visited:
                if storey not in self._floors:
                    self._floors[storey] = simulator.top_down(simulator.storeys[storey])
                picture = _draw_route(self._floors[storey], simulator, storey, question, poses)
                if len(simulator.storeys) > 1:
                    picture = _titled(picture, f"Storey {storey + 1} of {len(simulator.storeys)}")
                pictures.append(picture)
        return np.asarray(_side_by_side(pictures))

    @contextmanager
    def _scene(self, question: Question) -> Iterator[Simulator]:
        with self._lock:
            if self._loaded is None or self._loaded[0] != question.scene_id:
                self._loaded, self._floors = None, {}
                files = locate_scene(self._origin.scenes, question.scene_id)
                own = [question, *(each for each in self._questions if each.scene_id == question.scene_id)]
                self._loaded = question.scene_id, open_scene(files, own, self._origin.scene_settings)
            yield self._loaded[1]


def stretches_at(path: Sequence[Vec3], height: float) -> list[list[Vec3]]:
    """The parts of a path that lie on the storey at that height, or lead onto it."""

    def touches(leg: tuple[Vec3, Vec3]) -> bool:
        return any(abs(end[1] - height) <= STOREY_METRES for end in leg)

    groups = (list(legs) for here, legs in itertools.groupby(itertools.pairwise(path), touches) if here)
    return [[legs[0][0], *(end for _, end in legs)] for legs in groups]


def _is_another_walk(folder: Path, question: Question) -> bool:
    """Two sets in one folder give their recordings the same names."""
    try:
        steps = json.loads((folder / "trajectory.json").read_bytes())["steps"]
        ends = zip((steps[0], steps[-1]), (question.start, question.goal), strict=True)
        return any(
            pose and math.dist(step["position"], pose.position) > _SAME_PLACE_METRES for step, pose in ends
        )
    except (OSError, ValueError, LookupError, TypeError):
        return False  # Not a recording of ours, such as the official ones.


def _draw_route(
    floor: TopDown, simulator: Simulator, storey: int, question: Question, poses: list[Pose]
) -> Image.Image:
    def is_here(pose: Pose) -> bool:
        return simulator.storey_of(pose.position) == storey

    def pixel(x: float, z: float) -> tuple[float, float]:
        return (x - floor.origin[0]) / floor.metres_per_pixel, (z - floor.origin[1]) / floor.metres_per_pixel

    picture = Image.fromarray(floor.rgb)
    pen, stroke = ImageDraw.Draw(picture), max(4, max(picture.size) // 110)
    for box in question.evidence if is_here(poses[-1]) else ():
        pen.rectangle([pixel(*box.min[::2]), pixel(*box.max[::2])], outline=_EVIDENCE, width=stroke)
    for stretch in stretches_at([pose.position for pose in poses], simulator.storeys[storey]):
        pen.line([pixel(*point[::2]) for point in stretch], fill=_ROUTE, width=stroke, joint="curve")
    for pose, colour in ((question.start, _START), (question.goal, _GOAL)):
        if pose and is_here(pose):
            x, _, z = pose.position
            left, right = (
                pixel(x - _VIEW_METRES * np.sin(yaw), z - _VIEW_METRES * np.cos(yaw))
                for yaw in (pose.yaw + np.pi / 4, pose.yaw - np.pi / 4)
            )
            pen.line([left, pixel(x, z), right], fill=colour, width=stroke)
            pen.circle(pixel(x, z), 2 * stroke, fill=colour, outline="white", width=2)
    return picture


def _titled(picture: Image.Image, title: str) -> Image.Image:
    size = max(picture.size) // 14
    titled = ImageOps.expand(picture, (0, 2 * size, 0, 0), "white")
    ImageDraw.Draw(titled).text((titled.width / 2, size), title, "black", anchor="mm", font_size=size)
    return titled


def _side_by_side(pictures: Sequence[Image.Image]) -> Image.Image:
    lefts = list(itertools.accumulate((each.width for each in pictures), initial=0))
    joined = Image.new("RGB", (lefts[-1], max(each.height for each in pictures)), "white")
    for picture, left in zip(pictures, lefts, strict=False):
        joined.paste(picture, (left, 0))
    return joined
