"""A policy's actions as the contract's decisions, so that it moves alike in training and in a run."""

import math
from typing import Any

import numpy as np

from express_eqa.base.contract import Action, ActionName, Move
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose, vec3

DISCRETE_ACTIONS = ("stop", "move_forward", "turn_left", "turn_right")
"""By number, in Habitat's order."""
WAYPOINT_RANGE = 3.0
"""Metres that a waypoint of 1 stands for: Fine-EQA's longest move."""
_STOP_ABOVE = 0.5
_MOVES: dict[int, ActionName] = {1: "move_forward", 2: "turn_left", 3: "turn_right"}


class InvalidAction(EqaError, ValueError):
    """It is not in the action space."""


def discrete_decision(action: Any) -> Action | None:
    """The decision for action 1 to 3, and None for 0, which stops."""
    number = _numbers(action)
    if number.shape != () or number.dtype.kind not in "iu" or not 0 <= number < len(DISCRETE_ACTIONS):
        options = ", ".join(f"{number} ({name})" for number, name in enumerate(DISCRETE_ACTIONS))
        raise InvalidAction(f"Invalid action {action!r:.80}. A discrete action is one integer: {options}.")
    return Action(_MOVES[int(number)]) if number else None


def waypoint_decision(action: Any, pose: Pose) -> Move | None:
    """The move for (forward, left, turn, stop), each from -1 to 1, seen from `pose`. None if it stops.

    Forward and left are in units of 3 m, and the turn to the left in half circles. A stop over 0.5 stops.
    """
    numbers = _numbers(action)
    if numbers.shape != (4,) or numbers.dtype.kind not in "iuf" or not (np.abs(numbers) <= 1).all():
        raise InvalidAction(
            f"Invalid action {action!r:.80}. A waypoint action is four numbers from -1 to 1: forward, left, "
            "turn and stop. gymnasium.wrappers.ClipAction brings a policy's output into that range."
        )
    forward, left, turn, stop = numbers.tolist()
    if stop > _STOP_ABOVE:
        return None
    (x, y, z), yaw = pose.position, pose.yaw
    sin, cos = WAYPOINT_RANGE * math.sin(yaw), WAYPOINT_RANGE * math.cos(yaw)
    return Move(
        vec3((x - forward * sin - left * cos, y, z - forward * cos + left * sin)), yaw + turn * math.pi
    )


def _numbers(action: Any) -> Any:
    try:
        return np.asarray(action)
    except (ValueError, TypeError, RuntimeError):
        return np.asarray(None)
