"""A top-down record of what has been looked at, what blocks the view, and what blocks the way."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from express_eqa.base.geometry import Camera, Depth, Floats, Pose
from express_eqa.mapping.floor_plan import cells_in_the_way
from express_eqa.mapping.grid import Grid, Layer, Mask, Point
from express_eqa.mapping.rays import clear_lines, extend_walls

_CELL = 0.1
_RANGE = 12.0
_MARGIN = 3.0
_STRIDE = 2
_STEP_HEIGHT = 0.2
_EYE_BAND = 0.15
_LEVEL, _LEVELS, _EYE_LEVEL = 0.2, 12, 8
"""Heights are kept in so many levels of that thickness, of which that one is centred on the camera."""
_SCREEN_LEVELS = 4
"""What fills fewer of the levels round the eye, as a hanging lamp does, can be seen past."""
_OWN_SURFACE_CELLS = 3.0
_LOOKED_OVER = 0.35
_NEAR_THE_END, _GRAZING = 0.6, ((0.25, 0.55), (0.3, 1))
"""What stands along a wall is hard to make out from beside that wall."""
_SHORTEST_WALL_CELLS = 7
_PRESUMED_CELLS = 50
_ARMS_LENGTH = 0.7
_LONGEST_JOIN = 0.4
"""Under half the width of a doorway, which must not be taken for a wall."""
_LINTEL_BAND = (0.35, 0.62)
"""Above the camera. Walls and lintels are there; furniture ends below, and beams begin above."""


def clearness(distance: Floats | Depth) -> Floats:
    """From 0 to 1: how well a thing can be made out from that far."""
    return np.asarray(np.interp(distance, (0.3, 1.2, 3.2, 5.0, 9.0), (0, 1, 1, 0.45, 0)))


class SightMap:
    def __init__(self) -> None:
        self.grid = Grid(_CELL)
        self._seen = Layer(False, np.bool_)
        self._obstacles = Layer(False, np.bool_)
        self._screens = Layer(False, np.bool_)
        self._lintels = Layer(False, np.bool_)
        self._trodden = Layer(False, np.bool_)
        self._scrutiny = Layer(0, np.float64)
        self._solid = Layer(False, np.bool_, _LEVELS)
        self._eye = 0.0
        self._wall_directions = 0j

    def add(self, depth: Depth, pose: Pose, camera: Camera) -> None:
        depth = np.where(depth <= _RANGE, depth, np.float32(0))
        points = camera.unproject(pose, depth, _STRIDE)
        sampled = depth[::_STRIDE, ::_STRIDE]
        x, height, z = np.moveaxis(points, 2, 0)
        here = pose.position[0], pose.position[2]
        low = min(x.min(), here[0]) - _MARGIN, min(z.min(), here[1]) - _MARGIN
        high = max(x.max(), here[0]) + _MARGIN, max(z.max(), here[1]) + _MARGIN
        self.grid = self.grid.covering(low, high)

        rows, columns = self.grid.cells(points[..., ::2])
        above_eye = np.where(sampled > 0, height - pose.position[1] - camera.mount_height, np.nan)
        upright = np.abs(np.diff(sampled, axis=0, prepend=0)) < np.abs(np.diff(height, axis=0, prepend=0))
        for layer, chosen in (
            (self._obstacles, (above_eye > _STEP_HEIGHT - camera.mount_height) & (above_eye < 0)),
            (self._lintels, upright & (above_eye > _LINTEL_BAND[0]) & (above_eye < _LINTEL_BAND[1])),
        ):
            layer.on(self.grid)[rows[chosen], columns[chosen]] = True
        self._eye = pose.position[1] + camera.mount_height
        levels = self._levels(height)
        chosen = (sampled > 0) & (levels >= 1) & (levels < _LEVELS)
        self._solid.on(self.grid)[rows[chosen], columns[chosen], levels[chosen].astype(int)] = True
        struck = np.zeros(self.grid.shape, bool)
        low_things = chosen & (levels <= _EYE_LEVEL - 1)
        struck[rows[low_things], columns[low_things]] = True
        self._sweep(np.where(above_eye < _EYE_BAND, sampled, 0).max(axis=0), struck, pose, camera)
        self._trodden.on(self.grid)[self.grid.disc(here, 2.5 * _CELL)] = True
        self._trace_walls(points[len(points) // 2, sampled[len(points) // 2] > 0, ::2], here)
        self._forget_derived()

    def block(self, point: Point) -> None:
        """Note a place that turned out to be out of reach."""
        self._obstacles.on(self.grid)[self.grid.disc(point, 4 * _CELL)] = True
        self._forget_derived()

    @property
    def seen(self) -> Mask:
        return self._seen.on(self.grid)

    @property
    def scrutiny(self) -> Floats:
        """The number of clear views that each cell's views add up to."""
        return self._scrutiny.on(self.grid)

    @cached_property
    def cluttered(self) -> Mask:
        """On or beside furniture and walls, where things are."""
        return _grown(_grown(self._obstacles.on(self.grid)))

    @cached_property
    def walkable(self) -> Mask:
        obstacles = self._obstacles.on(self.grid)
        clear = self.seen & ~_grown(obstacles)
        walkable: Mask = clear | (self._trodden.on(self.grid) & ~obstacles)
        return walkable

    @cached_property
    def opaque(self) -> Mask:
        """What stands tall at eye level. Grown by a cell, to close the gaps in a wall seen edge-on."""
        solid = _grown(self._solid.on(self.grid)[..., _EYE_LEVEL - 3 :])
        tall: Mask = solid[..., 3] & (np.einsum("ijk->ij", solid.view(np.uint8)) >= _SCREEN_LEVELS)
        return tall | _grown(self._screens.on(self.grid))

    @cached_property
    def partitions(self) -> Mask:
        """What divides rooms: walls, and the doorways in them."""
        return _grown(self._lintels.on(self.grid))

    @cached_property
    def open_space(self) -> Mask:
        """What has been seen of the rooms themselves, furniture included."""
        return self.seen & ~self.opaque & ~self.partitions

    @cached_property
    def presumed_walls(self) -> Mask:
        """Where the walls would run on into unseen space."""
        angle = float(np.angle(self._wall_directions)) / 4
        return extend_walls(
            self.partitions | self.opaque, ~self.seen, angle, _SHORTEST_WALL_CELLS, _PRESUMED_CELLS
        )

    def in_room_of(self, point: Point, others: ArrayLike) -> Mask:
        """Whether no partition divides `point` from each of the (n, 2) `others`. One may be grazed."""
        return cells_in_the_way(self.grid, self.partitions, point, others) <= 1

    def lines_are_clear(self, eyes: Floats, points: Floats) -> Mask:
        """(eyes, points): whether nothing that has been seen hides each of the (n, 3) points."""
        solid = self._solid.on(self.grid) | self._screens.on(self.grid)[..., None]
        starts, ends = (
            np.column_stack([(each[:, ::2] - self.grid.origin)[:, ::-1] / _CELL, self._levels(each[:, 1])])
            for each in (eyes, points)
        )
        return clear_lines(solid, starts, ends, _OWN_SURFACE_CELLS)

    def _forget_derived(self) -> None:
        for name, member in vars(SightMap).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)

    def _levels(self, heights: Floats) -> Floats:
        return (heights - self._eye) / _LEVEL + _EYE_LEVEL + 0.5

    def _trace_walls(self, outline: Floats, here: Point) -> None:
        """Join up the (n, 2) points along the horizon, which lie far apart on a wall seen edge-on."""
        steps = np.diff(outline, axis=0)
        lengths, angles = np.hypot(*steps.T), np.arctan2(steps[:, 1], steps[:, 0])
        # Four times the angle makes walls that meet squarely agree.
        self._wall_directions += complex((lengths * np.exp(4j * angles))[lengths < _CELL].sum())
        straight = np.abs(np.diff(angles, prepend=np.inf)) < 0.02
        # Of a wall at arm's length, too little is in the frame to show that it is tall.
        doubtful = (lengths > _CELL) | (np.linalg.norm(outline[:-1] - here, axis=1) < _ARMS_LENGTH)
        joined = (straight | np.roll(straight, -1)) & doubtful & (lengths < _LONGEST_JOIN)
        shares = np.linspace(0, 1, round(_LONGEST_JOIN / _CELL) + 1)[:, None, None]
        cells = self.grid.cells(outline[:-1][joined] + shares * steps[joined])
        self._screens.on(self.grid)[cells] = True

    def _sweep(self, reach: Floats, struck: Mask, pose: Pose, camera: Camera) -> None:
        """Mark the cells in front of the furthest thing that each column of the image shows."""
        rows, columns = np.indices(self.grid.shape, sparse=True)
        dx = (columns + 0.5) * _CELL + self.grid.origin[0] - pose.position[0]
        dz = (rows + 0.5) * _CELL + self.grid.origin[1] - pose.position[2]
        sin, cos = np.sin(pose.yaw), np.cos(pose.yaw)
        ahead = -dx * sin - dz * cos
        column = (
            camera.width / 2 + (dx * cos - dz * sin) * camera.focal_length / np.maximum(ahead, 1e-6)
        ) / _STRIDE
        framed = (ahead > 0) & (column >= 0) & (column < len(reach))
        in_view = framed & (ahead < reach[np.where(framed, column, 0).astype(int)] + _CELL / 2)
        off_centre = np.abs(column[in_view] / len(reach) - 0.5)
        self.seen[in_view] = True
        # Low things hide behind others and below the frame, so a cell counts fully only if one shows.
        shown = np.where(_grown(_grown(struck))[in_view] & (off_centre < 0.45), 1, _LOOKED_OVER)
        own = column[in_view].astype(int)
        by_wall = ahead[in_view] > _NEAR_THE_END * reach[own]
        shown *= np.where(by_wall, np.interp(_squareness(reach, camera), *_GRAZING)[own], 1)
        self.scrutiny[in_view] += clearness(ahead[in_view]) * shown


def _squareness(reach: Floats, camera: Camera) -> Floats:
    """For each column, from 0 to 1: the sine of the angle at which its ray meets the wall."""
    aside = (np.arange(len(reach)) * _STRIDE - camera.width / 2) / camera.focal_length
    ranges = np.maximum(reach, _CELL) * np.hypot(1, aside)
    slope = np.abs(np.gradient(np.log(ranges), np.arctan(aside)))
    return np.asarray(1 / np.hypot(1, ndimage.median_filter(slope, 9)))


def _grown(mask: Mask) -> Mask:
    tall = mask.copy()
    tall[1:] |= mask[:-1]
    tall[:-1] |= mask[1:]
    grown = tall.copy()
    grown[:, 1:] |= tall[:, :-1]
    grown[:, :-1] |= tall[:, 1:]
    return grown
