"""What a view shows: the fixed rule that grounds an answer in its evidence boxes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.compiled import compiled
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
    counts: list[int] = _count(
        depth, pose, camera, _counted_regions(boxes), np.empty((0, 0), np.int32)
    ).tolist()
    return counts


class BoxLabeller:
    """Labels each pixel with the smallest box that it shows, by the rule of `box_pixels`."""

    def __init__(self, boxes: Sequence[Box]) -> None:
        regions = _counted_regions(boxes)
        largest_first = np.argsort(-np.prod(regions[:, 1] - regions[:, 0], axis=1), kind="stable")
        self._regions = regions[largest_first]
        self._numbers = np.append(0, largest_first + 1).astype(np.int32)

    def labels(self, depth: Depth, pose: Pose, camera: Camera) -> NDArray[np.int32]:
        """(height, width): the box's place among `boxes` counting from 1, or 0 for none."""
        last_box = np.zeros(depth.shape, np.int32)
        _count(depth, pose, camera, self._regions, last_box)
        return self._numbers[last_box]


def _counted_regions(boxes: Sequence[Box]) -> Floats:
    """(boxes, least and greatest corner, 3)."""
    regions = []
    for box in boxes:
        (x, y, z), top = box.min, box.max[1]
        regions.append(
            [x - _MARGIN, y + min(_FOOT, (top - y) / 4), z - _MARGIN, *(v + _MARGIN for v in box.max)]
        )
    return np.array(regions, np.float64).reshape(-1, 2, 3)


def _count(
    depth: Depth, pose: Pose, camera: Camera, regions: Floats, last_box: NDArray[np.int32]
) -> NDArray[np.int64]:
    rotation, eye = camera.placement(pose)
    return _pixels_inside(
        np.ascontiguousarray(depth, np.float32), rotation, camera.focal_length, regions - eye, last_box
    )


@compiled
def _pixels_inside(
    depth: Depth, rotation: Floats, focal_length: float, regions: Floats, last_box: NDArray[np.int32]
) -> NDArray[np.int64]:
    """`regions` are relative to the camera. Unless it is empty, `last_box` gets each one's number from 1."""
    (height, width), counts = depth.shape, np.zeros(len(regions), np.int64)
    for box, region in enumerate(regions):
        left, right, top, bottom, near, far = _window(rotation, focal_length, region, width, height)
        for row in range(top, bottom):
            for column in range(left, right):
                z = np.float64(depth[row, column])
                if not near < z < far:
                    continue
                x, y = (
                    (column + 0.5 - width / 2) * z / focal_length,
                    (height / 2 - 0.5 - row) * z / focal_length,
                )
                inside = True
                for axis in range(3):
                    offset = rotation[axis, 0] * x + rotation[axis, 1] * y - rotation[axis, 2] * z
                    inside &= region[0, axis] <= offset <= region[1, axis]
                counts[box] += inside
                if inside and last_box.size:
                    last_box[row, column] = box + 1
    return counts


@compiled
def _window(
    rotation: Floats, focal_length: float, region: Floats, width: int, height: int
) -> tuple[int, int, int, int, float, float]:
    """Only pixels within the corners' columns, rows and depths can count, and they are usually few."""
    left = top = near = np.inf
    right = bottom = far = -np.inf
    for corner in range(8):
        x = y = z = 0.0
        for axis in range(3):
            offset = region[corner >> axis & 1, axis]
            x, y, z = (
                x + offset * rotation[axis, 0],
                y + offset * rotation[axis, 1],
                z - offset * rotation[axis, 2],
            )
        scale = focal_length / max(z, 1e-9)
        left, right = min(left, width / 2 + x * scale), max(right, width / 2 + x * scale)
        top, bottom = min(top, height / 2 - y * scale), max(bottom, height / 2 - y * scale)
        near, far = min(near, z), max(far, z)
    if near <= 0:
        return 0, width, 0, height if far > 0 else 0, 0.0, far + _MARGIN
    columns = int(min(max(left, 0), width)), int(min(max(right + 1, 0), width))
    rows = int(min(max(top, 0), height)), int(min(max(bottom + 1, 0), height))
    return columns[0], columns[1], rows[0], rows[1], max(near - _MARGIN, 0.0), far + _MARGIN


def needed_pixels(goal_pixels: int, camera: Camera) -> float:
    """A quarter of the box's pixels in the goal view, held between 0.05% and 1.5% of the frame."""
    frame = camera.width * camera.height
    return min(max(goal_pixels * _SHARE_OF_GOAL_VIEW, _LEAST_OF_FRAME * frame), _MOST_OF_FRAME * frame)


def evidence_seen(
    depth: Depth, pose: Pose, camera: Camera, boxes: Sequence[Box], goal_pixels: Sequence[int]
) -> bool:
    """Whether this one frame shows every box. `goal_pixels` is `box_pixels` of the goal view."""
    counts = zip(box_pixels(depth, pose, camera, boxes), goal_pixels, strict=True)
    return all(seen >= needed_pixels(in_goal, camera) for seen, in_goal in counts)


def usual_pixels(box: Box, camera: Camera) -> int:
    """The pixels that the box's mean side covers from 3 m. They stand in where there is no goal view."""
    width, height, length = np.subtract(box.max, box.min)
    return int((width + length) / 2 * height * (camera.focal_length / _USUAL_DISTANCE) ** 2)
