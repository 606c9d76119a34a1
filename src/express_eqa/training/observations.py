"""An observation as arrays of fixed shapes, which is what vector environments and networks take."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from express_eqa.base.contract import Observation, Task
from express_eqa.base.geometry import Camera
from express_eqa.training.scenes import MOST_INSTANCES

Arrays = dict[str, NDArray[Any]]
_QUESTION_BYTES = 512
# Beyond the renderer's range and any navmesh, with room for noise. Gymnasium warns of endless bounds.
_FAR = 1e6


def observation_space(camera: Camera, instances: bool) -> spaces.Space[Any]:
    shape, limit = (camera.height, camera.width), np.array([_FAR, _FAR, _FAR, math.pi], np.float32)
    parts: dict[str, spaces.Space[Any]] = {
        "rgb": spaces.Box(0, 255, (*shape, 3), np.uint8),
        "depth": spaces.Box(0, _FAR, shape, np.float32),
        "pose": spaces.Box(-limit, limit),
        # Not a Text space: an async vector environment's shared memory never updates those.
        "question": spaces.Box(0, 255, (_QUESTION_BYTES,), np.uint8),
        "steps_left": spaces.Box(0, 2**31 - 1, (1,), np.int64),
        "move_succeeded": spaces.MultiBinary(1),
    }
    if instances:
        parts["instances"] = spaces.Box(0, MOST_INSTANCES, shape, np.int32)
    return spaces.Dict(parts)


def as_arrays(task: Task, observation: Observation) -> Arrays:
    """What `EQA-v0` gives for this observation, so that a policy gets the same inside an agent."""
    text = "\n".join((task.question, *task.choices)).encode(errors="replace")[:_QUESTION_BYTES]
    whole_letters = text.decode(errors="ignore").encode()
    return {
        "rgb": observation.rgb,
        "depth": observation.depth,
        "pose": np.array([*observation.pose.position, observation.pose.yaw], np.float32),
        "question": np.frombuffer(bytearray(whole_letters.ljust(_QUESTION_BYTES, b"\0")), np.uint8),
        "steps_left": np.array([observation.steps_left], np.int64),
        "move_succeeded": np.array([observation.move_succeeded], np.int8),
    }
