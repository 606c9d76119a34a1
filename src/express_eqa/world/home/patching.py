"""Patching the small faults in a floor that a person steps over without noticing."""

from express_eqa.base.compiled import compiled
from express_eqa.world.navmesh.heightfield import TOP, TREAD, Heightfield, Ints, add_span, span_under
from express_eqa.world.navmesh.rules import Rules

_HOLE, _CRACK, _ROUGH = 12, 6, 3
"""The widest of each, in cells: with nothing at all below, over a lower storey, and of steep faces."""
_STOREY, _NOISE = 1.3, 0.03
"""Metres. A hollow that is less deep than a storey lies between pieces of furniture, and is no hole."""


def patch_floors(field: Heightfield, rules: Rules) -> None:
    """Make treads of a scan's holes and rounded risers, and of the slits between a model's slabs."""
    before = field._replace(spans=field.spans.copy(), counts=field.counts.copy())
    _patch_all(before, field, rules.levels(_STOREY), rules.levels(_NOISE))


@compiled
def _is_tread(spans: Ints, z: int, x: int, span: int, climb: int) -> bool:
    return bool(spans[z, x, span, TOP] - spans[z, x, span, TREAD] // 2 <= climb)


@compiled
def _patch_all(before: Heightfield, after: Heightfield, storey: int, noise: int) -> None:
    spans, counts, headroom, climb = before
    depth, width = counts.shape
    for z in range(depth):
        for x in range(width):
            for span in range(counts[z, x]):
                if not _is_tread(spans, z, x, span, climb):
                    continue
                level = spans[z, x, span, TOP]
                for dz, dx in ((0, 1), (1, 0)):
                    # Cross faulty cells until there is a tread again.
                    step, widest, highest, far = 1, _HOLE, level, -1
                    while step <= widest + 1 and z + step * dz < depth and x + step * dx < width:
                        row, column = z + step * dz, x + step * dx
                        under = span_under(spans, counts, row, column, level + headroom)
                        top = spans[row, column, under, TOP] if under >= 0 else level - storey
                        if top <= level - storey:
                            widest = min(widest, _CRACK if under >= 0 else _HOLE)
                        elif abs(top - level) > climb:
                            break
                        elif _is_tread(spans, row, column, under, climb):
                            far = top
                            break
                        else:
                            widest, highest = min(widest, _ROUGH), max(highest, top)
                        step += 1
                    if far < 0 or step > widest + 1 or highest > max(level, far) + noise:
                        continue
                    low = min(level, far)
                    patch = low - 1, low, 2 * low + spans[z, x, span, TREAD] % 2
                    for cell in range(1, step):
                        add_span(after.spans, after.counts, z + cell * dz, x + cell * dx, patch, headroom)
