"""Homes as other people's tools write them: named parts, stairs, shut doors and the faults of a scan.

A piece is (name, vertices, triangles), in metres with Y up.
"""

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from tests.support.gltf import Gltf
from tests.support.navmeshes import joined
from tests.support.scenes import box_mesh


def box(low, high, name=""):
    return name, *box_mesh(low, high)


def walls(width, depth, bottom=0.0, top=2.5):
    sides = [(-0.1, -0.1, width + 0.1, 0), (-0.1, depth, width + 0.1, depth + 0.1)]
    sides += [(-0.1, 0, 0, depth), (width, 0, width + 0.1, depth)]
    return [box((x0, bottom, z0), (x1, top, z1), "wall") for x0, z0, x1, z1 in sides]


def room(width=8.0, depth=5.0, height=2.5, ceiling=True):
    """With its floor at y = 0. The top of its ceiling is a flat roof."""
    slabs = [(-0.1, 0), (height, height + 0.1)][: 1 + ceiling]
    return [*(box((0, a, 0), (width, b, depth), "slab") for a, b in slabs), *walls(width, depth, 0, height)]


def partition(x=4.0, depth=5.0):
    """A wall across a room, with a doorway from z = 2 to 2.8."""
    spans = [(0, 0, 2.5, 2), (0, 2.8, 2.5, depth), (2.05, 2, 2.5, 2.8)]
    return [box((x - 0.05, y0, z0), (x + 0.05, y1, z1), "wall") for y0, z0, y1, z1 in spans]


def leaf(name, x=4.0):
    return box((x - 0.02, 0, 2), (x + 0.02, 2.05, 2.8), name)


def staircase(kind, riser, going=0.24, storey=2.7):
    """Two storeys of 8 x 6 m, and the upper floor's height. `kind` is straight, open, turning or spiral."""
    count = round(storey / riser)
    top, steps = count * riser, []
    for step in range(count - 1):
        y, half = riser * (step + 1), count // 2
        if kind == "spiral":
            wedge = box((0.05, y - 0.04, -0.22), (0.95, y, 0.22))
            steps += moved([wedge], (0, -270 * (step + 1.5) / count + 270, 0), (4.05, 0, 1.6))
        elif kind == "turning" and step >= half:
            z = 0.9 + going * (step - half)
            steps.append(box((4.1, y - 0.2, z), (5, y, z + going)))
        elif kind == "turning":
            x = 4.1 - going * (half - 1 - step)
            steps.append(box((x, 0, 0), (5 if step == half - 1 else x + going, y, 0.9)))
        else:
            x = 5 - going * (count - 1 - step)
            steps.append(box((x - 0.03, y - 0.04 if kind == "open" else 0, 0), (x + going, y, 0.9)))
    decks = [box((5, top - 0.2, 0), (8, top, 6))]
    if kind == "turning":
        decks.append(box((3, top - 0.2, 0.9 + going * (count - 1 - count // 2)), (5, top, 6)))
    if kind == "spiral":
        decks.append(box((4.05, top - 0.05, 1.65), (5, top, 2.6)))
    return [*room(8, 6, top + 2.4), *steps, *decks], top


def scanned_room(rng, size=(3.1, 2.0, 2.0), ceiling=False, noise=0.004):
    """Only the faces that a phone sees, with furniture along the walls."""
    width, _, depth = size
    vertices, triangles = box_mesh((0, 0, 0), size)
    inward = np.delete(triangles, [] if ceiling else [6, 7], axis=0)[:, ::-1]
    pieces, footprints = [], []
    for _ in range(rng.integers(2, 5)):
        extent = rng.uniform((0.35, 0.4, 0.35), (0.4 * width, 1.0, 0.3 * depth))
        extent[1] = 1.8 if rng.random() < 0.15 else extent[1]
        low = rng.uniform(0, np.subtract(size, extent)) * (1, 0, 1)
        axis = rng.choice([0, 2])
        low[axis] = rng.choice([0.02, size[axis] - extent[axis] - 0.02])
        corners, faces = box_mesh(low, low + extent)
        behind = 2 * axis + 2 * (low[axis] > 0.03) + (4 if axis else 0)
        pieces.append((corners, np.delete(faces, [4, 5, behind, behind + 1], axis=0)))
        footprints.append((low, low + extent))
    vertices, triangles = trimesh.remesh.subdivide_to_size(*joined([(vertices, inward), *pieces]), 0.3)
    centres, hidden = vertices[triangles].mean(axis=1), np.zeros(len(triangles), bool)
    for low, high in footprints:
        hidden |= ((centres > np.add(low, (0.01, -0.01, 0.01))) & (centres < high - 0.01)).all(axis=1)
    mesh = trimesh.Trimesh(vertices, triangles[~hidden])
    return [("", mesh.vertices + rng.normal(0, noise, mesh.vertices.shape), mesh.faces)]


def moved(pieces, degrees=(0, 0, 0), by=(0, 0, 0)):
    """Turned by a rotation vector, then shifted."""
    turn = Rotation.from_rotvec(degrees, degrees=True)
    return [(name, turn.apply(vertices) + by, triangles) for name, vertices, triangles in pieces]


def whole(pieces):
    return joined([piece[1:] for piece in pieces])


def save_glb(path, pieces):
    gltf = Gltf()
    material = gltf.material((0.8, 0.8, 0.8), extensions={})
    for name, vertices, triangles in pieces:
        gltf.mesh(vertices, triangles, material, name=name)
    return gltf.save(path)


def save_obj(path, pieces, scale=100):
    """In centimetres and with numbered groups, as Sweet Home 3D writes it."""
    lines, first = [], 1
    for number, (name, vertices, triangles) in enumerate(pieces):
        lines += [f"g {name}_{number}", *("v {} {} {}".format(*each) for each in vertices * scale)]
        lines += ["f {} {} {}".format(*each) for each in triangles + first]
        first += len(vertices)
    path.write_text("\n".join(lines), encoding="utf-8")
    return path
