"""The second pass: each pixel's colour, worked out once, for the triangle that won it.

A triangle's *terms* are the planes (A, B, C) of u, v, red, green, blue and their divisor, and then its
surface's numbers. Eight pixels are coloured at once, each with the terms of its own triangle.
"""

from typing import NamedTuple

from express_eqa.base.geometry import Floats
from express_eqa.world.meshes.parts import Float32s, Indices
from express_eqa.world.raster.atlas import (
    BLOCKY,
    FIRST_LEVEL,
    HEIGHT,
    LAST_LEVEL,
    WIDTH,
    WRAP_U,
    WRAP_V,
    Atlas,
)
from express_eqa.world.raster.chunks import Geometry
from express_eqa.world.raster.compiled import helper
from express_eqa.world.raster.coverage import Band
from express_eqa.world.raster.lanes import (
    LANES,
    Lanes,
    bits,
    count_up,
    float_bits,
    gather,
    lane,
    load,
    lowest_bit,
    store,
    to_float32,
    to_float64,
    to_int32,
    where,
)
from express_eqa.world.raster.projection import Point, edge, greatest, least, plane, project
from express_eqa.world.raster.sampling import Colour, bilinear, fetch, mix, nearest_texel, wrapped

_U, _V, _RED, _GREEN, _BLUE, _DIVISOR = range(6)
_ACROSS, _DOWN, _AT_ORIGIN = 0, LANES, 2 * LANES
PLANE_TERMS, SURFACE_TERMS = 3 * LANES, BLOCKY + 1
REMEMBERED = 256
"""Triangles whose planes are kept, since most are met again."""


class Terms(NamedTuple):
    """Working space for one thread."""

    remembered: Indices
    """The triangle in each slot of `planes`."""
    planes: Floats
    """(slots, plane terms)."""
    pixel_planes: Floats
    """(plane terms, 8 pixels)."""
    pixel_surfaces: Indices
    """(surface terms, 8 pixels)."""


@helper
def shade(geometry: Geometry, atlas: Atlas, matrix: Floats, terms: Terms, band: Band) -> None:
    """Replace each of the band's winners by its colour, texture times paint, with red in the lowest byte."""
    stride, held = band.winners.shape[1], count_up() * 0 - 1
    # Downwards, since a pixel most often has the triangle of the one above it.
    for x in range(0, stride, LANES):
        for y in range(band.start, band.end):
            place = (y - band.start) * stride + x
            winners = load(band.winners, place)
            hit, colour = winners >= 0, 0 * winners
            missing = bits(hit & (winners != held))
            while missing:
                index = lane(winners, lowest_bit(missing))
                # Empty pixels take some triangle's terms, so that they too read inside the atlas.
                takers = (winners == index) | (winners < 0)
                _take_terms(geometry, atlas, matrix, terms, index, takers)
                held = where(takers, index, held)
                missing &= ~bits(takers)
            if bits(hit):
                colour = where(hit, _colour(atlas, terms, to_float64(count_up() + x), y), 0)
            store(band.winners, place, colour)


@helper
def _take_terms(
    geometry: Geometry, atlas: Atlas, matrix: Floats, terms: Terms, index: int, mask: Lanes
) -> None:
    slot, material = index & (REMEMBERED - 1), geometry.triangles[index, 3]
    if terms.remembered[slot] != index:
        terms.remembered[slot] = index
        _set_up(geometry, matrix, index, terms.planes[slot])
    planes, surfaces = terms.pixel_planes, terms.pixel_surfaces
    for part in range(0, PLANE_TERMS, LANES):
        for term in range(part, part + _DIVISOR + 1):
            store(planes, term * LANES, where(mask, terms.planes[slot, term], load(planes, term * LANES)))
    for term in range(SURFACE_TERMS):
        value = atlas.surfaces[material, term]
        store(surfaces, term * LANES, where(mask, value, load(surfaces, term * LANES)))


@helper
def _set_up(geometry: Geometry, matrix: Floats, index: int, planes: Floats) -> None:
    corners, paint = geometry.corners, geometry.paint
    a, b, c = (
        _corner(matrix, corners, index, 0),
        _corner(matrix, corners, index, 1),
        _corner(matrix, corners, index, 2),
    )
    edges = edge(b, c), edge(c, a), edge(a, b)
    i, j, k = geometry.triangles[index, 0], geometry.triangles[index, 1], geometry.triangles[index, 2]
    # Here the lanes are a vertex's six values.
    across, down, at_origin = plane(edges, _paint(paint, i), _paint(paint, j), _paint(paint, k))
    store(planes, _ACROSS, across)
    store(planes, _DOWN, down)
    store(planes, _AT_ORIGIN, at_origin)


@helper
def _paint(paint: Float32s, vertex: int) -> Lanes:
    return to_float64(load(paint, vertex * paint.shape[1]))


@helper
def _corner(matrix: Floats, corners: Float32s, index: int, corner: int) -> Point:
    group, at = index // LANES, index % LANES
    return project(
        matrix, corners[group, corner, 0, at], corners[group, corner, 1, at], corners[group, corner, 2, at]
    )


@helper
def _term(terms: Floats | Indices, which: int) -> Lanes:
    return load(terms, which * LANES)


@helper
def _at(planes: Floats, value: int, x: Lanes, y: int) -> Lanes:
    return _term(planes, _ACROSS + value) * x + (
        _term(planes, _DOWN + value) * y + _term(planes, _AT_ORIGIN + value)
    )


@helper
def _colour(atlas: Atlas, terms: Terms, x: Lanes, y: int) -> Lanes:
    planes = terms.pixel_planes
    scale = 1 / _at(planes, _DIVISOR, x, y)
    red_and_blue, green = count_up() * 0 + 0x00FF00FF, count_up() * 0 + 255
    if bits(_term(terms.pixel_surfaces, FIRST_LEVEL) != 0):
        u, v = _at(planes, _U, x, y) * scale, _at(planes, _V, x, y) * scale
        red_and_blue, green = _texture(
            atlas, terms.pixel_surfaces, u, v, _level_of_detail(terms, u, v, scale)
        )
    return (
        _byte(to_float64(red_and_blue & 255) * scale * _at(planes, _RED, x, y))
        | _byte(to_float64(green) * scale * _at(planes, _GREEN, x, y)) << 8
        | _byte(to_float64(red_and_blue >> 16) * scale * _at(planes, _BLUE, x, y)) << 16
    )


@helper
def _texture(atlas: Atlas, surfaces: Indices, u: Lanes, v: Lanes, wanted: Lanes) -> Colour:
    """Trilinear, at the `wanted` level of detail or the coarsest that there is."""
    wrap = _term(surfaces, WRAP_U), _term(surfaces, WRAP_V)
    across, down = wrapped(u, wrap[0]), wrapped(v, wrap[1])
    detail = least(wanted, _term(surfaces, LAST_LEVEL) << 8)
    level = detail >> 8
    start = gather(atlas.starts, _term(surfaces, FIRST_LEVEL) + level)
    size = greatest(_term(surfaces, WIDTH) >> level, 1), greatest(_term(surfaces, HEIGHT) >> level, 1)
    colour = bilinear(atlas.texels, start, size, wrap, across, down)
    if bits(detail & 255 != 0):
        halved = greatest(size[0] >> 1, 1), greatest(size[1] >> 1, 1)
        coarser = bilinear(atlas.texels, start + size[0] * size[1], halved, wrap, across, down)
        colour = mix(colour, coarser, detail & 255)
    blocky = (_term(surfaces, BLOCKY) != 0) & (wanted == 0)
    if bits(blocky):
        nearest = fetch(atlas.texels, start + nearest_texel(u, v, size, wrap))
        colour = where(blocky, nearest[0], colour[0]), where(blocky, nearest[1], colour[1])
    return colour


@helper
def _level_of_detail(terms: Terms, u: Lanes, v: Lanes, scale: Lanes) -> Lanes:
    """The mip level, in 256ths, at which a texel is as large as the pixel. Never negative."""
    width = to_float64(_term(terms.pixel_surfaces, WIDTH)) * scale
    height = to_float64(_term(terms.pixel_surfaces, HEIGHT)) * scale
    across = _footprint(terms.pixel_planes, _ACROSS, u, v, width, height)
    down = _footprint(terms.pixel_planes, _DOWN, u, v, width, height)
    # A float's bits, read as an integer, are its logarithm to within 0.09.
    return greatest((float_bits(to_float32(greatest(across, down))) >> 16) - 0x3F80, 0)


@helper
def _footprint(planes: Floats, axis: int, u: Lanes, v: Lanes, width: Lanes, height: Lanes) -> Lanes:
    """The square of the texels that one pixel spans along `axis`."""
    du = (_term(planes, _U + axis) - u * _term(planes, _DIVISOR + axis)) * width
    dv = (_term(planes, _V + axis) - v * _term(planes, _DIVISOR + axis)) * height
    return du * du + dv * dv


@helper
def _byte(value: Lanes) -> Lanes:
    return to_int32(least(greatest(value, 0), 255) + 0.5)
