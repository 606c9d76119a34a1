"""An episode's walk, drawn on its floor."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from express_eqa.authoring.media import STOREY_METRES, stretches_at
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose, Rgb, Vec3
from express_eqa.benchmarks.question import Question
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.records import EpisodeSteps, StepRecord
from express_eqa.web.floors import floors_of, mapped_steps, read_floor
from express_eqa.web.layers import drawn_layers

ROUTE, START, GOAL, SHORTEST, FRONTIER = "#1f5fe0", "#14915b", "#dc2f45", "#1b1f27", "#8a3ffc"
_OVERSAMPLING = 2
_VIEW_METRES = 1.4


def route_picture(run: RunFolder, question_id: str) -> Rgb:
    """The floor from above with the walked route, the start, the final view and any goal."""
    drawing = RouteDrawing(run, question_id, (1200, 1000))
    return np.asarray(drawing.at(len(drawing.steps) - 1))


class RouteDrawing:
    """The map of the agent's storey as it stood at any step, no larger than `limit` (width, height)."""

    def __init__(self, run: RunFolder, question_id: str, limit: tuple[int, int]) -> None:
        replay = run.steps(question_id)
        self._floors = list(filter(None, floors_of(replay)))
        if not self._floors:
            raise EqaError(f"Episode {question_id!r} of {run.path} has no steps to draw.")
        self.steps = replay.steps
        question = next(question for question in run.questions if question.id == question_id)
        self._storeys = {
            name: _StoreyDrawing(run, question, replay, name, limit) for name in dict.fromkeys(self._floors)
        }

    def at(self, index: int, layers: bool = False) -> Image.Image:
        """`layers` adds the agent's frontiers and its map layers, but for the regions."""
        return self._storeys[self._floors[index]].at(index, layers)


class _StoreyDrawing:
    def __init__(
        self, run: RunFolder, question: Question, replay: EpisodeSteps, name: str, limit: tuple[int, int]
    ) -> None:
        self._run, self._question, self._replay = run, question, replay
        self._mapped = mapped_steps(replay)
        floor = read_floor(run, name)
        self._height = floor.placement.floor_height
        *self._origin, width, depth = floor.box
        scale = min(limit[0] / width, limit[1] / depth)
        self._pixels_per_metre = scale * _OVERSAMPLING
        self._stroke = max(limit) / 260 * _OVERSAMPLING
        size = round(width * scale) * _OVERSAMPLING, round(depth * scale) * _OVERSAMPLING
        scaled = floor.picture.resize(size, Image.Resampling.LANCZOS)
        muted = ImageEnhance.Color(scaled.convert("RGB")).enhance(0.6)
        self._ground = Image.blend(muted, Image.new("RGB", size, "white"), 0.15)
        self._outside = ImageOps.invert(scaled.getchannel("A"))

    def at(self, index: int, layers: bool) -> Image.Image:
        picture, steps, goal = self._ground.copy(), self._replay.steps, self._question.goal
        pen = ImageDraw.Draw(picture, "RGBA")
        mapped = self._mapped[index] if layers else None
        if mapped is not None:
            self._paste_layers(picture, mapped)
        picture.paste("white", mask=self._outside)
        for frontier in steps[index if mapped is None else mapped].frontiers if layers else ():
            self._dot(pen, frontier, 1.6, FRONTIER)
        for stretch in stretches_at(self._replay.shortest_path, self._height):
            self._dashes(pen, stretch)
        self._route(pen, steps[:index])
        if goal and self._is_here(goal.position):
            self._viewer(pen, goal, GOAL)
        if self._is_here(self._question.start.position):
            self._dot(pen, self._question.start.position, 2.2, START)
        self._viewer(pen, steps[index].pose, ROUTE)
        return picture.reduce(_OVERSAMPLING)

    def _is_here(self, point: Vec3) -> bool:
        return abs(point[1] - self._height) <= STOREY_METRES

    def _pixel(self, point: Sequence[float]) -> tuple[float, float]:
        """Of a world (x, z) or (x, y, z)."""
        scale = self._pixels_per_metre
        return (point[0] - self._origin[0]) * scale, (point[-1] - self._origin[1]) * scale

    def _paste_layers(self, picture: Image.Image, index: int) -> None:
        if (placement := self._replay.steps[index].maps) is None:
            return
        cells = 1 / (placement.cell_size * self._pixels_per_metre)
        left, top = self._pixel(placement.origin)
        to_cells = (cells, 0, -left * cells, 0, cells, -top * cells)
        for name, layer in drawn_layers(self._run.maps(self._question.id, index, placement)).items():
            if name != "regions":
                placed = layer.picture.convert("RGBA").transform(
                    picture.size, Image.Transform.AFFINE, to_cells, Image.Resampling.BILINEAR
                )
                picture.paste(placed, mask=placed)

    def _route(self, pen: ImageDraw.ImageDraw, steps: Sequence[StepRecord]) -> None:
        for stretch in stretches_at([point for step in steps for point in step.route], self._height):
            points = [self._pixel(point) for point in stretch]
            pen.line(points, "white", round(1.7 * self._stroke), "curve")
            pen.line(points, ROUTE, round(self._stroke), "curve")
        for step in steps:
            if self._is_here(step.pose.position):
                self._dot(pen, step.pose.position, 1.2, ROUTE)

    def _dashes(self, pen: ImageDraw.ImageDraw, path: Sequence[Vec3]) -> None:
        corners = np.array([self._pixel(point) for point in path])
        along = np.r_[0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum()]
        for begin in np.arange(0, along[-1], 3 * self._stroke):
            ends = [np.interp((begin, begin + 1.7 * self._stroke), along, axis) for axis in corners.T]
            pen.line(list(zip(*ends, strict=True)), SHORTEST, round(0.6 * self._stroke))

    def _viewer(self, pen: ImageDraw.ImageDraw, pose: Pose, colour: str) -> None:
        (x, y), radius = self._pixel(pose.position), _VIEW_METRES * self._pixels_per_metre
        heading, half = -90 - math.degrees(pose.yaw), self._run.manifest.protocol.camera.hfov_degrees / 2
        square = (x - radius, y - radius, x + radius, y + radius)
        pen.pieslice(square, heading - half, heading + half, f"{colour}48", colour, round(self._stroke / 3))
        self._dot(pen, pose.position, 2.2, colour)

    def _dot(self, pen: ImageDraw.ImageDraw, point: Vec3, strokes: float, colour: str) -> None:
        pen.circle(self._pixel(point), strokes * self._stroke, colour, "white", round(self._stroke * 0.45))
