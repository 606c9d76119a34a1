"""Chairs round a table, counted by their backs. They hide each other, and a small model sees only two."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from express_eqa.agents.scout.views import View
from express_eqa.base.geometry import Floats

_CELL, _REACH = 0.06, 2.2
_TABLE_HEIGHTS = 0.4, 1.1
"""Above the agent's feet."""
_BACKS = 0.07, 0.3
"""Above the table's top."""
_NARROWEST, _SPACING = 0.24, 0.56
_FURTHEST = 0.55
"""From the table's edge."""


def count_chairs(table: Floats, views: Sequence[View]) -> int | None:
    """`table` is (n, 3) points on it. None where no top, or no chair's back above the top, shows."""
    middle, feet = np.median(table[:, ::2], axis=0), views[0].observation.pose.position[1]
    clouds = [
        view.observation.camera.unproject(view.observation.pose, view.observation.depth, 3) for view in views
    ]
    points = np.concatenate([cloud.reshape(-1, 3) for cloud in clouds]) - (middle[0], feet, middle[1])
    points = points[(np.abs(points[:, ::2]) < _REACH).all(axis=1)]
    side = round(2 * _REACH / _CELL) + 1
    cells, heights = ((points[:, ::2] + _REACH) / _CELL).astype(int), points[:, 1]

    def plan_of(low: float, high: float) -> np.typing.NDArray[np.bool_]:
        mask = np.zeros((side, side), bool)
        mask[tuple(cells[(heights > low) & (heights < high)].T)] = True
        return mask

    near = np.hypot(*(np.indices((side, side)) * _CELL - _REACH)) < 0.6
    top = max(np.arange(*_TABLE_HEIGHTS, 0.02), key=lambda h: (plan_of(h - 0.015, h + 0.015) & near).sum())
    tops, _ = ndimage.label(
        ndimage.binary_opening(ndimage.binary_closing(plan_of(top - 0.03, top + 0.02)), np.ones((3, 3)))
    )
    if not tops[near].any():
        return None
    surface = ndimage.binary_fill_holes(tops == np.bincount(tops[near])[1:].argmax() + 1)
    outside, inside = (ndimage.distance_transform_edt(mask) * _CELL for mask in (~surface, surface))
    # Walls and plants go on upwards, and what stands on the table is well inside its edge.
    tall = ndimage.binary_dilation(plan_of(top + 0.5, top + 0.75), iterations=2) & (outside > 0.1)
    backs = plan_of(top + _BACKS[0], top + _BACKS[1]) & ~tall & (outside < _FURTHEST) & (inside < 0.15)
    pieces, count = ndimage.label(backs, np.ones((3, 3)))
    widths = [np.hypot(*np.ptp(np.argwhere(pieces == n + 1), axis=0)) * _CELL for n in range(count)]
    return sum(max(round(width / _SPACING), 1) for width in widths if width > _NARROWEST) or None
