"""A mesh's up axis and unit. Sets that were made by 0.2.0 rely on these guesses staying as they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from express_eqa.base.geometry import Floats
from express_eqa.world.meshes.parts import Part, area_vectors, join_parts

ROTATIONS = {
    "x": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    "y": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "z": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "-x": ((0, 1, 0), (-1, 0, 0), (0, 0, 1)),
    "-y": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "-z": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
}
"""For each up axis, the turn from the file's axes to the world's. That of z is Habitat's."""
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}

_STOREYS = {"m": (1.2, 7), "ft": (7, 14), "in": (75, 170), "cm": (170, 700), "mm": (1700, 7000)}
"""Heights from floor to ceiling that point to each unit."""
_LEVEL = 0.97
"""The cosine of 14 degrees: a face within that of an axis is level."""
_SLABS = 40
_LARGE = 0.2
"""A level surface with this share of the largest one's area is a floor or a ceiling."""
_TABLE_SLABS = slice(6, 17)
"""From 0.4 to 1.1 m above the floor of a single storey."""
_FEW_TABLES = 0.004
"""As a share of the whole surface."""
_CLEAR_LEAD, _PERHAPS_INVERTED, _SURELY_INVERTED = 1.5, 1.3, 2.5
_MOST_SAMPLES = 400_000


@dataclass(frozen=True)
class Reading:
    """What was made of a file."""

    up: str
    units: str
    tilt_degrees: float = 0.0
    """The tilt that was taken out."""
    doors_opened: int = 0
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Survey:
    """A mesh's triangles, or an even sample of them."""

    centres: Floats
    areas: Floats
    normals: Floats
    bounds: Floats
    """(2, 3), leaving out specks such as a scan has far outside its windows."""

    @classmethod
    def of(cls, parts: Sequence[Part]) -> "Survey":
        vertices, triangles = join_parts(parts)
        corners = vertices[triangles]
        vectors = area_vectors(corners)
        areas = np.linalg.norm(vectors, axis=1)
        if not areas.any():
            raise ValueError("its triangles have no area")
        # Picked by area, at even steps: a large floor of two triangles is never missed.
        picks = np.searchsorted(
            np.cumsum(areas), (np.arange(_MOST_SAMPLES) + 0.5) * areas.sum() / _MOST_SAMPLES
        )
        chosen, counts = np.unique(np.minimum(picks, len(areas) - 1), return_counts=True)
        corners, weights = corners[chosen].astype(np.float64), counts / _MOST_SAMPLES
        low = np.quantile(corners.min(axis=1), 0.01, axis=0, weights=weights, method="inverted_cdf")
        high = np.quantile(corners.max(axis=1), 0.99, axis=0, weights=weights, method="inverted_cdf")
        return cls(
            corners.mean(axis=1), weights, vectors[chosen] / areas[chosen, None], np.array([low, high])
        )

    def slabs(self, axis: int) -> tuple[Floats, Floats]:
        """The level area that faces along an axis, and against it, in thin slabs from end to end."""
        low, high = self.bounds[:, axis]
        slab = np.clip((self.centres[:, axis] - low) / max(high - low, 1e-12) * _SLABS, 0, _SLABS - 1).astype(
            int
        )
        along, against = (self.areas * (sign * self.normals[:, axis] > _LEVEL) for sign in (1, -1))
        return np.bincount(slab, along, _SLABS).astype(float), np.bincount(slab, against, _SLABS).astype(
            float
        )


def guess_up(survey: Survey, path: Path) -> tuple[str, str | None]:
    """The axis along which an untilted home is lowest and has its widest level surfaces, and any doubt."""
    scores = np.array([_floor_likeness(survey, axis) for axis in range(3)])
    second, best = np.argsort(scores, kind="stable")[1:]
    if scores[best] <= _CLEAR_LEAD * scores[second]:
        usual = "z" if path.suffix.lower() == ".ply" and scores[2] > scores[1] else "y"
        return (
            usual,
            f"Cannot tell which way is up in {path}, so taking {usual}. If that is wrong, give --up.",
        )
    name, inversion = "xyz"[best], _inversion(survey, int(best))
    if inversion > _SURELY_INVERTED:
        return f"-{name}", None
    return (
        name,
        f"{path} may be upside down. If so, give --up -{name}." if inversion > _PERHAPS_INVERTED else None,
    )


def _floor_likeness(survey: Survey, axis: int) -> float:
    along, against = survey.slabs(axis)
    level = float(along.sum() + against.sum())
    # A tilted mesh has hardly any level faces, and those few say nothing.
    if level < 0.1:
        return 0.0
    sides = survey.bounds[1] - survey.bounds[0]
    return level * float(_widest(along, against).max()) / max(float(sides[axis]), 1e-3 * float(sides.max()))


def _widest(along: Floats, against: Floats) -> Floats:
    """The area of a one-sided surface at each slab. A scanned floor spills into the next slabs."""
    widest: Floats = np.maximum(*(np.convolve(side, np.ones(3), "same") for side in (along, against)))
    return widest


def _inversion(survey: Survey, axis: int) -> float:
    """The area of table tops, seats and beds if the axis points down, over their area if it points up."""
    along, against = survey.slabs(axis)
    widest = _widest(along, against)
    small = widest < _LARGE * widest.max()
    upright, inverted = (along * small)[_TABLE_SLABS].sum(), (against * small)[::-1][_TABLE_SLABS].sum()
    return float(inverted / max(upright, _FEW_TABLES))


def guess_units(survey: Survey, up: str, path: Path) -> tuple[str, str | None]:
    """The unit in which the tallest gap between floors and ceilings is a room's height, and any doubt."""
    axis = "xyz".index(up[-1])
    widest = _widest(*survey.slabs(axis))
    # Counted without the slabs either side, to which each surface was spread.
    large = np.flatnonzero(widest > _LARGE * widest.max())
    gap = min(np.diff([0, *large, _SLABS - 1]).max() + 2, _SLABS)
    height = np.ptp(survey.bounds[:, axis]) * gap / _SLABS
    units = next((name for name, (low, high) in _STOREYS.items() if low <= height < high), None)
    # A hall in metres looks like a home in feet, and glTF's rule is metres.
    if units is None or (units == "ft" and path.suffix.lower() in (".glb", ".gltf")):
        return "m", (
            f"Taking {path} to be in metres, with rooms {height:.3g} m high. "
            f"If that is wrong, give --units {units or '|'.join(METRES)}."
        )
    return units, None
