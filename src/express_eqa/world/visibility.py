"""What a view shows: the fixed rule that grounds an answer in its evidence boxes."""

import itertools
from collections.abc import Sequence

import numpy as np

from express_eqa.base.geometry import Box, Camera, Depth, Floats, Pose

_MARGIN = 0.01
_FOOT = 0.04
_SHARE_OF_GOAL_VIEW = 0.25
_LEAST_OF_FRAME, _MOST_OF_FRAME = 0.0005, 0.015
_USUAL_DISTANCE = 3.0


def box_pixels(depth: Depth, pose: Pose, camera: Camera, boxes: Sequence[Box]) -> list[int]:
    """How many pixels show each box.

    A pixel counts when its depth puts it in the box grown by 1 cm. The box's lowest 4 cm (or its lowest
    quarter, if that is less) is left out, so that the floor does not count.
    """
    return [_pixels_inside(depth, pose, camera, *_counted_region(box)) for box in boxes]


def _counted_region(box: Box) -> tuple[Floats, Floats]:
    low, high = np.subtract(box.min, _MARGIN), np.add(box.max, _MARGIN)
    low[1] = box.min[1] + min(_FOOT, (box.max[1] - box.min[1]) / 4)
    return low, high


def _pixels_inside(depth: Depth, pose: Pose, camera: Camera, low: Floats, high: Floats) -> int:
    # Only pixels within the corners' columns, rows and depths can count, and they are usually few.
    corners = camera.project(pose, list(itertools.product(*zip(low, high, strict=True))))
    least, most = corners.min(axis=0), corners.max(axis=0)
    size = camera.width, camera.height
    left, top = np.clip(least[:2], 0, size).astype(int) if least[2] > 0 else (0, 0)
    right, bottom = np.clip(most[:2] + 1, 0, size).astype(int) if least[2] > 0 else size
    window = depth[top:bottom, left:right]
    rows, columns = np.nonzero((window > max(least[2] - _MARGIN, 0)) & (window < most[2] + _MARGIN))
    z = window[rows, columns].astype(np.float64)
    x = (columns + (left + 0.5 - camera.width / 2)) * z / camera.focal_length
    y = (camera.height / 2 - top - 0.5 - rows) * z / camera.focal_length
    rotation, eye = camera.placement(pose)
    inside = np.ones(len(z), bool)
    for (a, b, c), start, end in zip(rotation, low - eye, high - eye, strict=True):
        offset = a * x + b * y - c * z
        inside &= (offset >= start) & (offset <= end)
    return int(np.count_nonzero(inside))


def boxes_seen(
    depth: Depth, pose: Pose, camera: Camera, boxes: Sequence[Box], goal_pixels: Sequence[int]
) -> list[bool]:
    """Whether each box is seen. `goal_pixels` is `box_pixels` of the goal view, with the same camera.

    A box needs a quarter of its pixels in the goal view, held between 0.05% and 1.5% of the frame.
    """
    needed = np.clip(
        np.multiply(goal_pixels, _SHARE_OF_GOAL_VIEW),
        _LEAST_OF_FRAME * depth.size,
        _MOST_OF_FRAME * depth.size,
    )
    return [bool(seen) for seen in box_pixels(depth, pose, camera, boxes) >= needed]


def evidence_seen(
    depth: Depth, pose: Pose, camera: Camera, boxes: Sequence[Box], goal_pixels: Sequence[int]
) -> bool:
    """Whether this one frame shows every box, by the rule of `boxes_seen`."""
    return all(boxes_seen(depth, pose, camera, boxes, goal_pixels))


def usual_pixels(box: Box, camera: Camera) -> int:
    """The pixels that the box's mean side covers from 3 m. They stand in where there is no goal view."""
    width, height, length = np.subtract(box.max, box.min)
    return int((width + length) / 2 * height * (camera.focal_length / _USUAL_DISTANCE) ** 2)
