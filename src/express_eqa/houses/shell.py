"""A room's floor, ceiling, walls, skirting, cornice and door frames."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from express_eqa.base.geometry import Floats
from express_eqa.houses.arranging.layout import TRIM
from express_eqa.houses.design import FurnishedRoom
from express_eqa.houses.furniture.piece import Part
from express_eqa.houses.modelling.materials import WHITE, Material
from express_eqa.houses.modelling.mesh import Mesh, join
from express_eqa.houses.modelling.shapes import box, sheet
from express_eqa.houses.plan.floor_plan import DOOR_HEIGHT, HALF_WALL, Opening, PlannedRoom
from express_eqa.houses.plan.rect import Rect, Side, Span, uncovered

_FLOOR_SPACING, _WALL_SPACING, _CEILING_SPACING = 0.11, 0.15, 0.25
"""Metres between vertices, which is how sharp a shadow can be."""
_SKIRTING_HEIGHT, _TRIM_DEPTH = 0.1, 0.016
_CORNICE = 0.07
_CEILING_PAINT = Material((255, 255, 253))
_BACKSPLASH = Material((250, 250, 248), "subway", 0.6)
_BACKSPLASH_HEIGHTS = (0.88, 1.5)
_TILED_BEHIND = ("kitchen counter", "kitchen sink", "oven", "dishwasher")


def build_shell(room: FurnishedRoom) -> list[Part]:
    plan, rect = room.plan, room.plan.rect
    doorways = plan.openings_of("doorway")
    floors = [(rect, 0.0)]
    floors += [(rect.strip(door.side, door.start, door.end, -HALF_WALL), door.bottom) for door in doorways]
    cornice = [plan.ceiling - _CORNICE, plan.ceiling]
    trim = [mesh for side in Side for mesh in _skirting(plan, side)]
    trim += [mesh.moved(y=door.bottom) for door in doorways for mesh in _door_frame(rect, door)]
    trim += [_upright(rect.grown(-0.004), side, list(rect.span(side)), cornice) for side in Side]
    coverings = [
        (room.finish.floor, [_level(*floor, _FLOOR_SPACING) for floor in floors]),
        (_CEILING_PAINT, [_level(rect, plan.ceiling, _CEILING_SPACING).inside_out()]),
        (room.finish.wall, [_wall(plan, side) for side in Side]),
        (_BACKSPLASH, list(_backsplash(room))),
        (WHITE, trim),
    ]
    joined = [(material, join(meshes)) for material, meshes in coverings if meshes]
    return [Part(replace(mesh, uvs=mesh.uvs / material.repeat), material) for material, mesh in joined]


def _ticks(breaks: list[float], spacing: float) -> Floats:
    """Evenly spaced coordinates that include every one of `breaks`."""
    runs = [
        np.linspace(a, b, math.ceil((b - a) / spacing), endpoint=False) for a, b in pairwise(sorted(breaks))
    ]
    return np.concatenate([*runs, [max(breaks)]])


def _level(rect: Rect, height: float, spacing: float) -> Mesh:
    xs, zs = np.meshgrid(_ticks([rect.x0, rect.x1], spacing), _ticks([rect.z0, rect.z1], spacing))
    return sheet(np.stack([xs, np.full_like(xs, height), zs], axis=-1), uvs=np.stack([xs, zs], axis=-1))


def _upright(rect: Rect, side: Side, along: list[float], heights: list[float]) -> Mesh:
    """A grid on one side of `rect`, facing inwards."""
    alongs, ys = np.meshgrid(_ticks(along, _WALL_SPACING), _ticks(heights, _WALL_SPACING))
    across = np.full_like(ys, rect.line(side))
    points = np.stack([alongs, ys, across] if side.runs_along_x else [across, ys, alongs], axis=-1)
    mesh = sheet(points, uvs=np.stack([alongs, -ys], axis=-1))
    return mesh if mesh.normals[0, ::2] @ side.inward > 0 else mesh.inside_out()


def _wall(room: PlannedRoom, side: Side) -> Mesh:
    doors = [door for door in room.openings_of("doorway") if door.side == side]
    breaks = [*room.rect.span(side), *(edge for door in doors for edge in (door.start, door.end))]
    lintels = {edge for door in room.openings_of("doorway") for edge in (door.bottom, door.top)}
    wall = _upright(room.rect, side, breaks, list({0.0, DOOR_HEIGHT, room.ceiling} | lintels))
    centres = wall.vertices[wall.triangles].mean(axis=1)
    along = centres[:, 0 if side.runs_along_x else 2]
    solid = np.ones(len(centres), bool)
    for door in doors:
        solid &= (
            (abs(along - door.middle) > door.width / 2)
            | (centres[:, 1] > door.top)
            | (centres[:, 1] < door.bottom)
        )
    return replace(wall, triangles=wall.triangles[solid])


def _backsplash(room: FurnishedRoom) -> Iterator[Mesh]:
    for side in Side:
        spans = [
            placed.rect.grown(0.02).span(side)
            for placed in room.contents
            if placed.piece.category in _TILED_BEHIND and placed.back == side
        ]
        whole = room.plan.rect.span(side)
        for start, end in uncovered(whole, uncovered(whole, spans)):
            yield _upright(room.plan.rect.grown(-0.001), side, [start, end], list(_BACKSPLASH_HEIGHTS))


def _board(rect: Rect, side: Side, along: Span, heights: Span, behind: float = 0.0) -> Mesh:
    plan = Rect.spanning(rect.point(side, along[0], -behind), rect.point(side, along[1], _TRIM_DEPTH))
    return box((plan.x0, plan.x1), heights, (plan.z0, plan.z1))


def _skirting(room: PlannedRoom, side: Side) -> Iterator[Mesh]:
    margins = {"doorway": TRIM, "front door": 0.0, "garage door": 0.0}
    gaps = [
        (door.start - margins[door.kind], door.end + margins[door.kind])
        for door in room.openings
        if door.side == side and door.kind in margins and not door.bottom
    ]
    for along in uncovered(room.rect.span(side), gaps):
        yield _board(room.rect, side, along, (0.0, _SKIRTING_HEIGHT))


def _door_frame(rect: Rect, door: Opening) -> Iterator[Mesh]:
    """This room's half of the lining, which wraps round the wall's cut edge."""
    lining = 0.01
    head = DOOR_HEIGHT - lining
    yield _board(rect, door.side, (door.start - TRIM, door.start + lining), (0.0, head), HALF_WALL)
    yield _board(rect, door.side, (door.end - lining, door.end + TRIM), (0.0, head), HALF_WALL)
    yield _board(rect, door.side, (door.start - TRIM, door.end + TRIM), (head, DOOR_HEIGHT + TRIM), HALF_WALL)
