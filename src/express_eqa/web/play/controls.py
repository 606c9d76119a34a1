"""Clicks and keys as moves. They are worked out from the observation alone, as an agent's are."""

import math

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.contract import Action, Move, Observation, Trace
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Floats, vec3, yaw_towards

_CELLS_ACROSS = 128
_TURN_DEGREES = 30
_LEVEL = math.cos(math.radians(35))
_STRIDE, _SHORTEST_STRIDE = 1.0, 0.1
_BODY_RADIUS, _KEEP_CLEAR, _KERB = 0.15, 0.35, 0.25


def level_ground(observation: Observation) -> NDArray[np.bool_]:
    """A coarse grid over the view: True where it shows an upward surface, such as floor, stair or table."""
    points, hit = _coarse_points(observation)
    normals = np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1))
    level: NDArray[np.bool_] = hit & (normals[..., 1] > _LEVEL * np.linalg.norm(normals, axis=-1))
    return level


def click(observation: Observation, across: float, down: float, degrees: float | None) -> Move:
    """Walk to the level ground at that place in the view (each from 0 to 1), or else turn towards it.

    The walker ends up facing the way it went, or `degrees` to the left of its present heading.
    """
    pose, camera, level = observation.pose, observation.camera, level_ground(observation)
    cell = _index(down, level.shape[0]), _index(across, level.shape[1])
    tilt, drop = math.radians(camera.tilt_degrees), (down - 0.5) * camera.height
    ahead = camera.focal_length * math.cos(tilt) + drop * math.sin(tilt)
    bearing = math.atan2((0.5 - across) * camera.width, ahead)
    if not level[cell]:
        return turn(observation, math.degrees(bearing) if degrees is None else degrees)
    target = vec3(_coarse_points(observation)[0][cell])
    way = yaw_towards(target[0] - pose.position[0], target[2] - pose.position[2])
    yaw = way if degrees is None else pose.yaw + math.radians(degrees)
    return Move(target, yaw, Trace("walk", "Clicked on the floor."))


def turn(observation: Observation, degrees: float) -> Move:
    """Positive turns left."""
    pose, reason = observation.pose, f"Turned {abs(degrees):.0f}° {'left' if degrees > 0 else 'right'}."
    return Move(pose.position, pose.yaw + math.radians(degrees), Trace("turn", reason))


def forward(observation: Observation) -> Move | None:
    """A stride, cut short of what is seen ahead: the harness would walk round a wall. None if blocked."""
    pose = observation.pose
    points, hit = _coarse_points(observation)
    right, up, back = ((points[hit] - pose.position) @ pose.matrix).T
    in_the_way = (np.abs(right) < _BODY_RADIUS) & (up > _KERB) & (up < observation.camera.mount_height)
    metres = min(_STRIDE, np.min(-back[in_the_way], initial=math.inf) - _KEEP_CLEAR)
    if metres < _SHORTEST_STRIDE:
        return None
    return Move(vec3(pose.position - metres * pose.matrix[:, 2]), pose.yaw, Trace("walk", "Stepped forward."))


def discrete(degrees: float | None) -> Action:
    """A turn, or with None a step forward, where the protocol allows only those."""
    if degrees is None:
        return Action("move_forward", Trace("walk", "Stepped forward."))
    if abs(degrees) != _TURN_DEGREES:
        raise EqaError(f"This protocol allows only steps forward and turns of {_TURN_DEGREES}°.")
    side = "left" if degrees > 0 else "right"
    return Action("turn_left" if degrees > 0 else "turn_right", Trace("turn", f"Turned {side}."))


def _coarse_points(observation: Observation) -> tuple[Floats, NDArray[np.bool_]]:
    """World points (rows, columns, 3), and where the depth is valid."""
    stride = max(1, min(observation.depth.shape) // _CELLS_ACROSS)
    points = observation.camera.unproject(observation.pose, observation.depth, stride)
    return points, observation.depth[::stride, ::stride] > 0


def _index(share: float, size: int) -> int:
    return min(int(share * size), size - 1)
