"""Views for which it is known whether they show a question's evidence."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import shapely

from express_eqa.base.geometry import Camera, Pose, Rgb, Vec3, yaw_towards
from express_eqa.benchmarks.question import Question
from express_eqa.world.simulator import Simulator
from express_eqa.world.visibility import box_pixels, evidence_seen

_RENDERS_PER_VIEW = 12
_POINTS_TRIED = 400
_OTHER_ROOM_METRES = 6.0
_CAMERA = Camera()


class View(NamedTuple):
    kind: str
    rgb: Rgb
    shows_evidence: bool


def labelled_views(question: Question, goal: Pose, scene: Simulator, rng: np.random.Generator) -> list[View]:
    """The goal view, and of each other kind one that passes the evidence rule or shows no evidence at all."""
    frame = scene.render(goal, _CAMERA)
    goal_pixels = box_pixels(frame.depth, goal, _CAMERA, question.evidence)
    if not evidence_seen(frame.depth, goal, _CAMERA, question.evidence, goal_pixels):
        return []
    x, _, z = np.mean([box.centre for box in question.evidence], axis=0)

    def poses(in_room: bool, turn: float, spread: float) -> Iterator[Pose]:
        for point in _points(scene, goal.position, in_room, rng):
            towards = yaw_towards(x - point[0], z - point[2])
            yield Pose.facing(point, towards + turn + rng.uniform(-spread, spread))

    views = [View("goal view", frame.rgb, True)]
    for kind, shows, candidates in (
        ("another view of it", True, poses(True, 0.0, math.pi / 6)),
        ("right room, facing away", False, poses(True, math.pi, math.pi / 2)),
        ("wrong room", False, poses(False, 0.0, math.pi)),
    ):
        for pose in islice(candidates, _RENDERS_PER_VIEW):
            frame = scene.render(pose, _CAMERA)
            seen = evidence_seen(frame.depth, pose, _CAMERA, question.evidence, goal_pixels)
            if seen if shows else not any(box_pixels(frame.depth, pose, _CAMERA, question.evidence)):
                views.append(View(kind, frame.rgb, shows))
                break
    return views


def _points(scene: Simulator, goal: Vec3, in_room: bool, rng: np.random.Generator) -> Iterator[Vec3]:
    """Places to stand in the goal's room, or out of it. Without outlines of rooms, distance decides."""
    outlines = (
        [shapely.Polygon(room.outline) for room in scene.annotations.rooms] if scene.annotations else []
    )
    room = next((outline for outline in outlines if shapely.contains_xy(outline, goal[0], goal[2])), None)
    island = scene.navmesh.island(goal)
    for _ in range(_POINTS_TRIED):
        point = scene.navmesh.random_point(rng, island)
        if room is None:
            distance = math.dist(point, goal)
            fits = distance < _OTHER_ROOM_METRES / 3 if in_room else distance > _OTHER_ROOM_METRES
        else:
            fits = bool(shapely.contains_xy(room, point[0], point[2])) == in_room
        if fits:
            yield point
