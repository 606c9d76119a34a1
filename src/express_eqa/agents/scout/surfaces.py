"""Every surface seen so far, in voxels, on which the odds of any thing can be painted afterwards."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from express_eqa.agents.scout.views import View, widening
from express_eqa.base.geometry import Floats
from express_eqa.mapping.sight_map import clearness
from express_eqa.models.protocols import Window
from express_eqa.perception.colours import colour_weights
from express_eqa.perception.recogniser import Recogniser
from express_eqa.perception.spotting import Sought
from express_eqa.perception.windows import PATCHES, EmbeddedView, enlarged

_VOXEL = 0.2
_BITS = 20
_PRIOR, _PRIOR_WEIGHT = -3.0, 0.3
_OPTIMISM = 0.5
"""The mean leans to the better views, since a small thing is missed in most."""
_LEAST_TRUST = 0.15
_OFF_THE_SURFACE = 0.4
_LOWEST_CEILING = 2.0
_FLOOR_OR_CEILING = 1.5
"""These take on the meaning of what is near them, so a match there counts for less."""
_FLAT_THINGS = ("rug", "doormat", "bath mat", "yoga mat")
_LIKE_WALLS = ("curtains", "blinds", "shower curtain", "wardrobe", "cabinet", "door", "front door")


@dataclass(frozen=True, eq=False)
class _Look:
    """A frame, or an enlarged part of one, with the voxel behind each of its samples."""

    embedded: EmbeddedView
    at: Floats
    """(2, samples) rows and columns, in patches."""
    voxels: NDArray[np.intp]
    weights: Floats
    colours: NDArray[np.intp]
    wall: NDArray[np.bool_]
    floor: NDArray[np.bool_]
    ceiling: NDArray[np.bool_]


class Surfaces:
    """A patch also lends its odds to what lies behind a thing, but other views take them back."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._looks: list[_Look] = []
        self._keys: NDArray[np.int64] = np.empty(0, np.int64)
        self._totals: Floats = np.empty((0, 7))
        """By voxel: weight; weighted position, and direction to the viewer; enlarged views."""
        self._painted: dict[Sought, tuple[int, Floats]] = {}

    def add(self, view: View, part: Window | None = None) -> None:
        """Take in a frame, or a `part` of it, which shows things larger and so counts for more."""
        at, chosen = _samples(view, part)
        observation, points = view.observation, view.points[chosen]
        embedded, zoom = view.embedded, 1.0
        if part:
            view.enlarged.append(part)
            embedded, zoom = self._recogniser.look(enlarged(observation.rgb, part)), 1 / (part[2] - part[0])
        voxels, counts = self._voxels_of(points)
        # A view counts once a voxel, however large it shows it.
        distance = view.depth[chosen] * widening(observation.camera)
        weights = np.maximum(clearness(distance), _LEAST_TRUST) * zoom / counts
        back = observation.pose.position[::2] - points[:, ::2]
        back /= np.maximum(np.linalg.norm(back, axis=1, keepdims=True), 1e-6)
        rows = np.column_stack([np.ones(len(points)), points, back, np.full(len(points), zoom > 1)])
        self._totals = np.pad(self._totals, ((0, len(self._keys) - len(self._totals)), (0, 0)))
        np.add.at(self._totals, voxels, rows * weights[:, None])
        height, level = points[:, 1] - observation.pose.position[1], view.level[chosen]
        floor, ceiling = level & (height < 0.1), level & (height > _LOWEST_CEILING)
        colours, wall = view.colours[chosen], view.bare_wall[chosen]
        patches = at[:, chosen] * PATCHES - 0.5
        self._looks.append(_Look(embedded, patches, voxels, weights, colours, wall, floor, ceiling))

    def not_yet_enlarged(self, view: View, part: Window) -> float:
        """The share of that part of the frame that shows things, of which there is no enlarged view yet."""
        whole_at, chosen = _samples(view, None)[0], _samples(view, part)[1]
        blank = view.embedded.blankness[tuple((whole_at[:, chosen] * PATCHES).astype(int))]
        fresh = self._totals[self._voxels_of(view.points[chosen])[0], 6] < 0.9
        return float((fresh & (blank < 0.3) & (view.depth[chosen] < 5)).mean()) if len(fresh) else 0.0

    @property
    def points(self) -> Floats:
        return self._totals[:, 1:4] / self._totals[:, :1]

    @property
    def foregrounds(self) -> Floats:
        """(points, 2): just in front of each, and so certainly in its room."""
        return self.points[:, ::2] + _OFF_THE_SURFACE * self._totals[:, 4:6] / self._totals[:, :1]

    def odds(self, sought: Sought) -> Floats:
        """For each point, the log odds that it is part of that thing. A glimpse is doubted."""
        done, totals = self._painted.get(sought, (0, np.empty(0)))
        totals = np.pad(totals, (0, len(self._totals) - len(totals)))
        for look in self._looks[done:]:
            odds = ndimage.map_coordinates(
                sought.odds(look.embedded, self._recogniser), look.at, order=1, mode="nearest"
            )
            lies_flat = bool(sought.usual_names) and sought.usual_names[0] in _FLAT_THINGS
            odds -= _FLOOR_OR_CEILING * (look.ceiling | (look.floor & (not lies_flat)))
            totals += np.bincount(look.voxels, look.weights * np.exp(_OPTIMISM * odds), len(totals))
        self._painted[sought] = len(self._looks), totals
        prior = _PRIOR_WEIGHT * math.exp(_OPTIMISM * _PRIOR)
        return np.asarray(np.log((totals + prior) / (self._totals[:, 0] + _PRIOR_WEIGHT)) / _OPTIMISM)

    def share_of_colour(self, sought: Sought) -> Floats:
        """For each point, from 0 to 1, how much of its voxel has that thing's colour; 1 if it has none."""
        passing, count = colour_weights(sought.colour or ""), len(self._totals)
        if passing is None:
            return np.ones(count)
        # A black suitcase before a green wall is no green suitcase.
        apart = set(sought.usual_names).isdisjoint(_LIKE_WALLS)
        each = (
            np.bincount(look.voxels, look.weights * passing[look.colours] * ~(look.wall & apart), count)
            for look in self._looks
        )
        return np.asarray(sum(each) / self._totals[:, 0])

    def _voxels_of(self, points: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each point's voxel, and how many of the points share it."""
        keys = np.floor(points / _VOXEL).astype(np.int64) % (1 << _BITS) @ (1 << _BITS * np.arange(3))
        distinct, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
        self._keys = np.concatenate([self._keys, np.setdiff1d(distinct, self._keys, assume_unique=True)])
        order = np.argsort(self._keys, kind="stable")
        voxels = order[np.searchsorted(self._keys, distinct, sorter=order)]
        return voxels[inverse], counts[inverse]


def _samples(view: View, part: Window | None) -> tuple[Floats, NDArray[np.bool_]]:
    """Where each of the view's points is in that part, as shares of its height and width, and if it is."""
    at = np.indices(view.depth.shape) * view.stride / np.reshape(view.observation.depth.shape, (2, 1, 1))
    if part:
        at = (at - np.reshape(part[1::-1], (2, 1, 1))) / (part[2] - part[0])
    return at, (view.depth > 0) & ((at >= 0) & (at < 1)).all(axis=0)
