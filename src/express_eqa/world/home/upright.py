"""Which way is up in a mesh of a home, even a tilted one, or one small room with no ceiling."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from express_eqa.base.geometry import Floats
from express_eqa.world.meshes.orientation import ROTATIONS, Survey
from express_eqa.world.meshes.parts import Part, area_vectors, join_parts

_SAMPLES, _FEW_SAMPLES, _GUESSES = 20_000, 1_500, 80
_MOST_TILT, _LEAST_TILT = 33.0, 1.0
"""Degrees. Floors are not flat enough to tell a smaller tilt from none."""
_TOLERANCES = (15, 10, 7, 7)
"""Degrees within which a face counts as level or upright, in each round of fitting."""
_AS_IT_IS = 1.5
"""How much better another direction must fit than the file's own axis, lest a roof be taken for the floor."""
_LEVEL = 0.95
_GRID = 12
_UNUSUAL = {"y": 0.0, "z": 0.8, "x": 0.8, "-y": 1.8, "-z": 2.2, "-x": 2.2}
"""How much evidence it takes to prefer each axis to Y. Evidence is a log likelihood, weighted to suit scanned
and modelled rooms and homes, with and without ceilings."""
_TILTED, _UPSIDE_DOWN, _CLEAR_LEAD = 0.5, 1.0, 0.4


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points spread evenly over a mesh, with their normals."""

    points: Floats
    normals: Floats

    @classmethod
    def of(cls, parts: Sequence[Part]) -> "Cloud":
        vertices, triangles = join_parts(parts)
        vectors = area_vectors(vertices[triangles])
        areas = np.linalg.norm(vectors, axis=1)
        if not areas.any():
            raise ValueError("its triangles have no area")
        rng = np.random.default_rng(0)
        steps = (rng.permutation(_SAMPLES) + 0.5) / _SAMPLES
        picks = np.minimum(np.searchsorted(np.cumsum(areas), steps * areas.sum()), len(areas) - 1)
        points = (vertices[triangles[picks]] * rng.dirichlet(np.ones(3), _SAMPLES)[..., None]).sum(axis=1)
        return cls(points, vectors[picks] / areas[picks, None])

    def turned(self, rotation: Floats) -> "Cloud":
        return Cloud(*(np.einsum("ij,nj->ni", rotation, each) for each in (self.points, self.normals)))

    def survey(self) -> Survey:
        """Of a cloud with Y up, within its walls: a wide lawn would hide its floors."""
        walls, chosen = self.points[np.abs(self.normals[:, 1]) < 0.3, ::2], np.ones(len(self.points), bool)
        if len(walls):
            low, high = np.quantile(walls, (0.06, 0.94), axis=0)
            margin = 0.15 * (high - low).max()
            chosen = ((low - margin <= self.points[:, ::2]) & (self.points[:, ::2] <= high + margin)).all(
                axis=1
            )
        points = self.points[chosen]
        areas = np.full(len(points), 1 / len(points))
        return Survey(points, areas, self.normals[chosen], np.quantile(points, (0.005, 0.995), axis=0))


def choose_up(cloud: Cloud, suffix: str) -> tuple[str, str | None]:
    """The file's axis that is nearest to up, and another if the mesh speaks nearly as much for it."""
    scores = {}
    for axis in "xyz":
        rotation, tilt = levelling(cloud, axis)
        level = cloud.turned(rotation)
        flatness, upness = _flatness(level) - _TILTED * (tilt > 0), _upness(level.survey())
        scores[axis], scores[f"-{axis}"] = flatness + upness, flatness - upness
    # glTF's rule is Y. The other formats have none, and PLY files more often have Z up.
    unusual = (
        _UNUSUAL if suffix in (".glb", ".gltf") else _UNUSUAL | {"z": -0.01 if suffix == ".ply" else 0.01}
    )
    best = max(scores, key=lambda name: scores[name] - unusual[name])
    leads = {name: score - scores[best] - _UPSIDE_DOWN * (name[0] == "-") for name, score in scores.items()}
    rival = max((name for name in scores if name != best), key=leads.__getitem__)
    return best, rival if leads[rival] > -_CLEAR_LEAD else None


def levelling(cloud: Cloud, up: str) -> tuple[Floats, float]:
    """The rotation from the file's axes to a level world, and the degrees of tilt that it takes out."""
    turn = np.array(ROTATIONS[up], np.float64)
    # Rounded, so that every machine gets the same vertices.
    x, y, z = np.round(_vertical(cloud.turned(turn).normals), 4)
    tilt = math.degrees(math.atan2(math.hypot(x, z), y))
    if not _LEAST_TILT <= tilt <= _MOST_TILT:
        return turn, 0.0
    x, y, z = np.array([x, y, z]) / math.hypot(x, y, z)
    k = 1 / (1 + y)
    level = np.array([[1 - k * x * x, -x, -k * x * z], [x, y, z], [-k * x * z, -z, 1 - k * z * z]])
    return np.einsum("ij,jk->ik", level, turn), tilt


def _vertical(normals: Floats) -> Floats:
    """The direction near Y to which most faces are square or parallel."""
    normals = normals * np.where(normals[:, 1:2] < 0, -1, 1)
    near = normals[normals[:, 1] > math.cos(math.radians(_MOST_TILT))]
    guesses = np.vstack([(0, 1, 0), near[:_GUESSES]])
    angles = np.degrees(np.arcsin(np.abs(np.einsum("gi,ni->gn", guesses, normals[:_FEW_SAMPLES])).clip(0, 1)))
    fits = np.exp(-np.square(np.minimum(angles, 90 - angles) / 8)).sum(axis=1)
    fits[0] *= _AS_IT_IS
    vertical: Floats = guesses[fits.argmax()]
    for tolerance in np.radians(_TOLERANCES):
        along = np.abs(np.einsum("ni,i->n", normals, vertical))
        level, upright = normals[along > math.cos(tolerance)], normals[along < math.sin(tolerance)]
        if len(level) < len(normals) / 50:
            return np.array([0.0, 1.0, 0.0])
        moments = np.einsum("ni,nj->ij", level, level) - np.einsum("ni,nj->ij", upright, upright)
        vertical = np.linalg.eigh(moments)[1][:, -1]
    return vertical if vertical[1] > 0 else -vertical


def _flatness(cloud: Cloud) -> float:
    """Evidence that Y is vertical: the mesh is low along it, and has wide, level surfaces."""
    level = np.abs(cloud.normals[:, 1]) > _LEVEL
    low, high = np.quantile(cloud.points, (0.005, 0.995), axis=0)
    height = max(high[1] - low[1], 1e-3 * (high - low).max())
    slabs = np.histogram(cloud.points[level, 1], 40, (low[1] - height / 80, low[1] + height * 81 / 80))[0]
    widest = np.convolve(slabs, np.ones(3)).max() / len(level)
    return 1.8 * math.log((level.mean() * widest + 1e-4) / height)


def _upness(survey: Survey) -> float:
    """Evidence for +Y over -Y: what is open is the top, and furniture stands at the bottom."""
    low, high = np.quantile(survey.centres, (0.02, 0.98), axis=0)
    places = np.clip((survey.centres - low) / np.maximum(high - low, 1e-12), 0, 1 - 1e-9)
    heights, level = places[:, 1], np.abs(survey.normals[:, 1]) > _LEVEL
    cells = (places[:, ::2] * _GRID).astype(int) @ (_GRID, 1)
    bottom, top = (len(np.unique(cells[level & end])) for end in (heights < 0.3, heights > 0.7))
    # Furniture hides up to a third of a scanned floor.
    lead = (bottom - top) / max(bottom, top, _GRID**2 / 2)
    open_top = math.copysign(max(abs(lead) - 0.4, 0), lead) / 0.6

    slabs = (heights * 40).astype(int)
    areas = np.convolve(np.bincount(slabs[level], minlength=40), np.ones(3), "same")
    floors = level & (areas > 0.5 * areas.max())[slabs]
    inner = (np.abs(places - 0.5) < 0.43).all(axis=1) & ~floors
    standing = (1 - 2 * heights[inner]).sum() / (inner.sum() + 0.03 * len(inner))

    lower, upper = (np.sum(level & ~floors & (np.abs(heights - middle) < 0.16)) for middle in (0.29, 0.71))
    tables = (lower - upper) / (lower + upper + 0.015 * len(inner))

    # A scan has the tops of things, and not their undersides.
    tops = survey.normals[inner & level, 1].sum() / ((inner & level).sum() + 0.015 * len(inner))
    # Furniture along one wall looks much like furniture on the floor, so it can only say so much.
    furniture = math.tanh(1.7 * standing + 0.75 * tables + 1.2 * tops)
    return float(4 * open_top + 2.5 * furniture + 5.5 * survey.normals[:, 1].mean())
