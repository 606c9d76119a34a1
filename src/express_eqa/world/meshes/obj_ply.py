"""OBJ and PLY files as parts, in the file's own axes. trimesh does the parsing."""

import io
import json
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from numpy.typing import NDArray
from trimesh.exchange.obj import load_obj
from trimesh.exchange.ply import load_ply

from express_eqa.world.meshes.images import image_size
from express_eqa.world.meshes.limits import (
    MAX_TRIANGLES,
    MAX_VERTICES,
    read_beside,
    read_limited,
    refuse_above,
)
from express_eqa.world.meshes.parts import (
    EncodedImage,
    Float32s,
    Indices,
    Material,
    Part,
    Texture,
    blend_cutoff,
    split_corners,
    without_unused_vertices,
)

_log = logging.getLogger(__name__)
_PLAIN = (0.8, 0.8, 0.8)
_MOST_GROUPS = 20_000
"""Beyond this, reading groups apart is too slow, and only materials name the parts."""


def read_obj(path: Path) -> list[Part]:
    """A fault is a ValueError."""
    data = read_limited(path)
    refuse_above(data.count(b"\nf "), MAX_TRIANGLES, "faces")
    neighbours = _Neighbours(path)
    text = _with_forward_indices(_tidy(data))
    named = text.count("\ng ") + text.count("\no ") <= _MOST_GROUPS
    loaded = _parse(partial(load_obj, split_objects=named, split_groups=named), text.encode(), neighbours)
    parts = []
    for name, mesh in loaded.get("geometry", {}).items():
        source = getattr(mesh["visual"], "material", None)
        picture = getattr(source, "image", None)
        image = neighbours.images.get(picture.info.get("file_path")) if picture else None
        # trimesh joins the names of the object, the group and the material.
        material = str(getattr(source, "name", None) or "")
        names = name.removesuffix(f"_{material}"), material
        parts.append(
            replace(_part(mesh, image, getattr(source, "kwargs", {})), names=tuple(filter(None, names)))
        )
    # trimesh drops an unreadable texture without a word.
    for image in neighbours.images.values():
        image_size(image)
    return parts


def read_ply(path: Path) -> list[Part]:
    """A fault is a ValueError."""
    data = read_limited(path)
    header = data[: data.find(b"end_header")]
    counts = {name: int(count) for name, count in re.findall(rb"element\s+(\w+)\s+(\d+)", header)}
    refuse_above(counts.get(b"face", 0), MAX_TRIANGLES, "faces")
    refuse_above(counts.get(b"vertex", 0), MAX_VERTICES, "vertices")
    if counts.get(b"vertex") and not counts.get(b"face"):
        raise ValueError("it is a cloud of points, with no faces. Make a surface from it first")
    if header.lower().count(b"texturefile") > 1:
        raise ValueError("we read only one texture for a PLY file. Export it as GLB or OBJ")
    if b"format ascii" in header and data.strip().count(b"\n") < header.count(b"\n") + sum(counts.values()):
        raise ValueError("it is truncated")
    neighbours = _Neighbours(path)
    mesh = _parse(load_ply, data, neighbours)
    return [_part(mesh, next(iter(neighbours.images.values()), None), {})] if "faces" in mesh else []


class _Neighbours:
    """Gives trimesh the files that a mesh names, from the mesh's own folder only."""

    def __init__(self, mesh: Path) -> None:
        self._mesh = mesh
        self._material_folder = ""
        self.images: dict[str, EncodedImage] = {}

    def __getitem__(self, name: str) -> bytes:
        """The material file."""
        self._material_folder = PureWindowsPath(name).parent.as_posix()
        return _tidy(self._read(name)).encode()

    def get(self, name: str) -> bytes:
        """A texture."""
        if name not in self.images:
            self.images[name] = EncodedImage(f"the texture {name!r} of {self._mesh}", self._read(name))
        return self.images[name].data

    def _read(self, name: str) -> bytes:
        # Exporters write paths of the machine that they ran on, and put options before a texture's name.
        unquoted = name.strip('"')
        spellings = (f"{self._material_folder}/{unquoted}", unquoted, PureWindowsPath(unquoted).name)
        for spelling in (*spellings, *unquoted.split()[-1:]):
            with suppress(ValueError, OSError):
                return read_beside(self._mesh, spelling)
        _log.warning("%s is drawn without %r, which is not in its folder.", self._mesh, name)
        raise OSError(name)


def _parse(load: Callable[..., dict[str, Any]], data: bytes, neighbours: _Neighbours) -> dict[str, Any]:
    try:
        return load(io.BytesIO(data), resolver=neighbours)
    except Exception as error:  # trimesh lets whatever numpy raised pass through.
        raise ValueError(f"it is damaged or truncated ({error})") from error


def _tidy(data: bytes) -> str:
    """OBJ or MTL text without indents, tabs and comments, which trimesh misreads."""
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "replace").read().replace("\t", " ")
    return re.sub(r"\n +", "\n", re.sub(r"\n#.*| # .*", "", "\n" + text))


def _with_forward_indices(text: str) -> str:
    """A negative index counts back from its own line, where trimesh would count from the file's end."""
    if re.search(r"\nf(?: .*)? 0\b", text):
        raise ValueError("a face names vertex 0, but OBJ counts them from 1")
    if not re.search(r"\nf .*-", text):
        return text
    lines, counts = text.split("\n"), {"v": 0, "vt": 0, "vn": 0}
    for number, line in enumerate(lines):
        kind, _, corners = line.partition(" ")
        if kind in counts:
            counts[kind] += 1
        elif kind == "f":
            lines[number] = " ".join(["f", *(_count_forward(each, counts) for each in corners.split())])
    return "\n".join(lines)


def _count_forward(corner: str, counts: dict[str, int]) -> str:
    pairs = zip(corner.split("/"), counts.values(), strict=False)
    return "/".join(str(count + 1 + int(index)) if index.startswith("-") else index for index, count in pairs)


def _part(mesh: dict[str, Any], image: EncodedImage | None, mtl: dict[str, Any]) -> Part:
    uvs = getattr(mesh.get("visual"), "uv", None) if image else None
    if uvs is not None:
        uvs = (uvs[:, :2] * (1, -1) + (0, 1)).astype(np.float32)
    colours, face_colours = _fractions(mesh.get("vertex_colors")), _fractions(mesh.get("face_colors"))
    painted = uvs is not None or colours is not None or face_colours is not None
    red, green, blue = (1.0, 1.0, 1.0) if painted else np.resize(mtl.get("kd", _PLAIN), 3).tolist()
    material = Material(
        colour=(red, green, blue),
        texture=Texture(image) if image and uvs is not None else None,
        # Neither format says which side is the front, and their viewers show both.
        double_sided=True,
        opacity=_opacity(mtl),
        cutoff=blend_cutoff(_opacity(mtl)),
    )
    faces = np.asarray(mesh["faces"])
    vertices = np.asarray(mesh["vertices"], np.float32)
    part = Part(vertices, _fan(faces), material, uvs, colours if uvs is None else None)
    if face_colours is None or colours is not None or uvs is not None:
        return without_unused_vertices(part)
    if len(face_colours) != len(faces):
        raise ValueError("its coloured faces differ in their number of corners. Triangulate it first")
    return replace(split_corners(part), colours=np.repeat(face_colours, 3 * (faces.shape[1] - 2), axis=0))


def _opacity(mtl: dict[str, Any]) -> float:
    """`d`, or else the transparency `Tr`. Some exporters write `Tr 1` for what is opaque."""
    return float(mtl["d"][-1]) if "d" in mtl else 1 - float(mtl.get("tr", [0])[-1]) % 1


def _fan(faces: NDArray[Any]) -> Indices:
    """Polygons of one size, as triangles."""
    if faces.ndim != 2:
        raise ValueError("its faces are damaged")
    corners = [corner for step in range(1, faces.shape[1] - 1) for corner in (0, step, step + 1)]
    return faces[:, corners].reshape(-1, 3).astype(np.int32)


def _fractions(colours: NDArray[Any] | None) -> Float32s | None:
    """From 0 to 1, whether they were written so or up to 255."""
    if colours is None:
        return None
    full = 255 if colours.dtype.kind in "iu" or colours.max(initial=0) > 1.5 else 1
    return np.asarray(colours[:, :3] / full, np.float32)
