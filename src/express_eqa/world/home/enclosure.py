"""Which ground is indoors. Many homes have no ceilings, so it is the walls all round that count."""

import math
from dataclasses import dataclass

import numpy as np

from express_eqa.base.compiled import compiled
from express_eqa.world.navmesh.ground import Ground, Mask
from express_eqa.world.navmesh.heightfield import TOP, TREAD, Heightfield, Ints, span_under
from express_eqa.world.navmesh.rules import CELL_SIZE, Rules
from express_eqa.world.navmesh.surface import Indices

SPACING = 4
"""Cells between samples."""
SAMPLE_AREA = (SPACING * CELL_SIZE) ** 2

_RAYS, _ENCLOSED, _ROOF_COUNTS_AS = 16, 14, 2
"""Level rays from each sample, and how many must hit. Outside, even an inner corner stops only 12."""
_RAY_HEIGHT, _RAY_LENGTH = 1.3, 15.0


@dataclass(frozen=True, eq=False)
class Samples:
    """Evenly spread cells of the ground."""

    cells: Indices
    enclosure: Ints
    """Higher for more walls around, and for a ceiling."""
    indoors: Mask
    covered: Mask
    stacked: Mask
    """With another storey below."""
    face_down: Mask
    """On the back of a face."""


def sample_enclosure(ground: Ground, field: Heightfield, rules: Rules, origin: tuple[int, int]) -> Samples:
    """`origin` is the grid's (x, z) in cells, which keeps the samples in place whatever the mesh's bounds."""
    cells = np.flatnonzero(((ground.x + origin[0]) % SPACING == 0) & ((ground.z + origin[1]) % SPACING == 0))
    x, z, levels = ground.x[cells], ground.z[cells], ground.levels[cells]
    counts, columns = field.counts[z, x], field.spans[z, x]
    span = (columns[:, :, TOP] == levels[:, None]).argmax(axis=1)
    covered = span + 1 < counts
    heights = levels + rules.levels(_RAY_HEIGHT)
    score = _hits(field, x, z, heights, round(_RAY_LENGTH / CELL_SIZE)) + _ROOF_COUNTS_AS * covered
    # A scan of part of a room has walls on some sides only. Its best square metre sets the standard.
    best = np.sort(score)[-round(1 / SAMPLE_AREA) :].min(initial=_RAYS)
    indoors = score >= min(_ENCLOSED, best - 2)
    return Samples(
        cells, score, indoors, covered, span > 0, columns[np.arange(len(cells)), span, TREAD] % 2 == 0
    )


@compiled
def _hits(field: Heightfield, xs: Ints, zs: Ints, heights: Ints, length: int) -> Ints:
    spans, counts = field.spans, field.counts
    hits = np.zeros(len(xs), np.int32)
    for ray in range(_RAYS):
        # Half a turn of the spacing, so that no ray runs along a wall.
        dx, dz = math.cos(math.tau * (ray + 0.5) / _RAYS), math.sin(math.tau * (ray + 0.5) / _RAYS)
        for sample in range(len(xs)):
            for step in range(1, length):
                x, z = math.floor(xs[sample] + 0.5 + step * dx), math.floor(zs[sample] + 0.5 + step * dz)
                if not (0 <= z < counts.shape[0] and 0 <= x < counts.shape[1]):
                    break
                under = span_under(spans, counts, z, x, heights[sample])
                if under >= 0 and spans[z, x, under, TOP] >= heights[sample]:
                    hits[sample] += 1
                    break
    return hits
