"""A glTF scene graph as parts, in the file's own axes."""

import logging
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from express_eqa.base.geometry import Floats, Pose
from express_eqa.world.meshes import gltf_schema as schema
from express_eqa.world.meshes.gltf_file import GltfFile, as_floats
from express_eqa.world.meshes.gltf_schema import pick
from express_eqa.world.meshes.limits import MAX_PARTS, MAX_TRIANGLES, MAX_VERTICES, refuse_above
from express_eqa.world.meshes.parts import (
    EncodedImage,
    Float32s,
    Indices,
    Material,
    Part,
    Texture,
    blend_cutoff,
    without_unused_vertices,
)

_log = logging.getLogger(__name__)

_Names = tuple[str, ...]
_MOST_NAMES = 16
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_NEAREST, _LINEAR = 9728, 9729
_PLAIN = schema.Material.model_validate({"pbrMetallicRoughness": {"baseColorFactor": (0.6, 0.6, 0.6, 1)}})
_READ_OR_HARMLESS = (
    "KHR_materials_", "KHR_texture_", "KHR_lights_", "KHR_mesh_quantization", "KHR_draco_mesh_compression",
    "KHR_meshopt_compression", "EXT_meshopt_compression", "EXT_mesh_gpu_instancing", "EXT_texture_webp",
    "EXT_texture_avif", "GOOGLE_texture_basis",
)  # fmt: skip


def read_gltf(path: Path) -> list[Part]:
    """The default scene's triangles. Points and lines are left out. A fault is a ValueError."""
    file = GltfFile(path)
    for name in file.document.extensions_required:
        if not name.startswith(_READ_OR_HARMLESS):
            raise ValueError(f"it needs the glTF extension {name}. Export it again without that")
    with np.errstate(all="ignore"):
        placed = _placed_primitives(file)
        _check_size(file, [primitive for primitive, _, _ in placed])
        reader = _PartReader(file)
        parts = [(reader.part(primitive).transformed(matrix), names) for primitive, matrix, names in placed]
        return [replace(part, names=tuple(filter(None, (*names, *part.names)))) for part, names in parts]


def _placed_primitives(file: GltfFile) -> list[tuple[schema.Primitive, Floats, _Names]]:
    placed: list[tuple[schema.Primitive, Floats, _Names]] = []
    for node, matrix, names in _walk(file.document):
        if node.mesh is None:
            continue
        mesh = pick(file.document.meshes, node.mesh, "mesh")
        drawn = [
            p for p in mesh.primitives if p.mode in (_TRIANGLES, _STRIP, _FAN) and "POSITION" in p.attributes
        ]
        for instance in _instances(file, node):
            placed += [(primitive, matrix @ instance, (*names, mesh.name)) for primitive in drawn]
            refuse_above(len(placed), MAX_PARTS, "or more parts")
    return placed


def _walk(document: schema.Document) -> Iterator[tuple[schema.Node, Floats, _Names]]:
    """Each node, its place in the scene, and the names of its ancestors and itself."""
    if document.scenes:
        roots = pick(document.scenes, document.scene, "scene").nodes
    else:
        children = {child for node in document.nodes for child in node.children}
        roots = tuple(index for index in range(len(document.nodes)) if index not in children)
    pending: list[tuple[int, Floats, _Names]] = [(index, np.eye(4), ()) for index in reversed(roots)]
    seen = set()
    while pending:
        index, parent, names = pending.pop()
        if index in seen:
            raise ValueError(f"node {index} appears twice in the scene's tree")
        seen.add(index)
        node = pick(document.nodes, index, "node")
        if node.matrix:
            matrix = parent @ np.reshape(node.matrix, (4, 4)).T
        else:
            matrix = parent @ _compose(node.translation, node.rotation, node.scale)
        names = (*names, node.name)[-_MOST_NAMES:] if node.name else names
        yield node, matrix, names
        pending += [(child, matrix, names) for child in reversed(node.children)]


def _compose(translation: ArrayLike, rotation_xyzw: ArrayLike, scale: ArrayLike) -> Floats:
    x, y, z, w = np.asarray(rotation_xyzw)
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Pose((0, 0, 0), (w, x, y, z)).matrix * np.asarray(scale), translation
    return matrix


def _instances(file: GltfFile, node: schema.Node) -> list[Floats]:
    if not node.instancing:
        return [np.eye(4)]
    attributes = node.instancing.attributes
    count = max((file.accessor(index).count for index in attributes.values()), default=1)
    refuse_above(count, MAX_PARTS, "instances of one mesh")
    columns = [
        file.floats(attributes[name]) if name in attributes else np.tile(default, (count, 1))
        for name, default in (("TRANSLATION", (0, 0, 0)), ("ROTATION", (0, 0, 0, 1)), ("SCALE", (1, 1, 1)))
    ]
    return [_compose(*row) for row in zip(*columns, strict=True)]


def _check_size(file: GltfFile, primitives: list[schema.Primitive]) -> None:
    """Refuse by the declared counts, before any geometry is decoded."""
    vertices = triangles = 0
    for primitive in primitives:
        count = file.accessor(primitive.attributes["POSITION"]).count
        corners = count if primitive.indices is None else file.accessor(primitive.indices).count
        vertices += min(count, corners)
        triangles += corners // 3 if primitive.mode == _TRIANGLES else corners
    refuse_above(triangles, MAX_TRIANGLES, "triangles")
    refuse_above(vertices, MAX_VERTICES, "vertices")


def _assemble(indices: NDArray[Any], mode: int) -> Indices:
    order = indices.reshape(-1).astype(np.int32)
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    steps = np.arange(max(len(order) - 2, 0))
    if mode == _FAN:
        return order[np.stack([0 * steps, steps + 1, steps + 2], axis=1)]
    return order[np.stack([steps, steps + 1 + steps % 2, steps + 2 - steps % 2], axis=1)]


def _transform_uvs(uvs: Float32s, transform: schema.UvTransform) -> Float32s:
    cos, sin = math.cos(transform.rotation), math.sin(transform.rotation)
    u, v = (uvs * transform.scale).T
    return np.asarray(np.stack([cos * u + sin * v, cos * v - sin * u], axis=1) + transform.offset, np.float32)


class _PartReader:
    """Reads each primitive and image once, however often it is used."""

    def __init__(self, file: GltfFile) -> None:
        self._file = file
        self._parts: dict[int, Part] = {}
        self._images: dict[int, EncodedImage] = {}

    def part(self, primitive: schema.Primitive) -> Part:
        if id(primitive) not in self._parts:
            self._parts[id(primitive)] = without_unused_vertices(self._read(primitive))
        return self._parts[id(primitive)]

    def _read(self, primitive: schema.Primitive) -> Part:
        source = schema.Material() if "COLOR_0" in primitive.attributes else _PLAIN
        if primitive.material is not None:
            source = pick(self._file.document.materials, primitive.material, "material")
        # Some scanning apps get an unlit look from a black surface that glows with the photographs.
        glowing = source.emissive_texture if not any(source.base.factor[:3]) else None
        use = glowing or source.base.texture
        uv_name = f"TEXCOORD_{_uv_set(use)}"
        indices, arrays = self._geometry(primitive, ("POSITION", "COLOR_0", uv_name))
        uvs, colours = arrays.get(uv_name) if use else None, arrays.get("COLOR_0")
        if use and use.transform and uvs is not None:
            uvs = _transform_uvs(uvs, use.transform)
        opacity = (1.0 if source.alpha_mode == "OPAQUE" else source.base.factor[3]) * (
            1 - source.transmission
        )
        material = Material(
            colour=(1.0, 1.0, 1.0) if glowing else source.base.factor[:3],
            texture=self._texture(use.index) if use and uvs is not None else None,
            unlit=bool(source.unlit or glowing),
            linear=True,
            double_sided=source.double_sided,
            opacity=opacity,
            cutoff=_cutoff(source, opacity),
        )
        triangles = _assemble(indices, _TRIANGLES if primitive.draco else primitive.mode)
        colours = None if colours is None else colours[:, :3]
        return Part(arrays["POSITION"], triangles, material, uvs, colours, (source.name,))

    def _geometry(
        self, primitive: schema.Primitive, names: tuple[str, ...]
    ) -> tuple[NDArray[Any], dict[str, Float32s]]:
        file, stored = self._file, primitive.attributes
        indices, packed = _decode_draco(file, primitive.draco) if primitive.draco else (None, {})
        arrays = {n: packed[n] if n in packed else file.array(stored[n]) for n in names if n in stored}
        count = len(arrays["POSITION"])
        if indices is None:
            indices = np.arange(count) if primitive.indices is None else file.array(primitive.indices)
        if indices.dtype.kind not in "iu":
            raise ValueError("a primitive's indices are not integers")
        # A thousand primitives may share one array, and converting it all for each would take minutes.
        if 0 < indices.size < count and 0 <= indices.min() <= indices.max() < min(map(len, arrays.values())):
            used, indices = np.unique(indices, return_inverse=True)
            arrays = {name: values[used] for name, values in arrays.items()}
        return indices, {
            name: as_floats(values, file.accessor(stored[name]).normalized or name == "COLOR_0")
            for name, values in arrays.items()
        }

    def _texture(self, index: int) -> Texture | None:
        document = self._file.document
        texture = pick(document.textures, index, "texture")
        if texture.source is None:
            _log.warning("%s is drawn without texture %d, which has no image.", self._file.path, index)
            return None
        if texture.source not in self._images:
            name = f"image {texture.source} of {self._file.path}"
            self._images[texture.source] = EncodedImage(name, self._file.image(texture.source))
        sampler = schema.Sampler()
        if texture.sampler is not None:
            sampler = pick(document.samplers, texture.sampler, "sampler")
        return Texture(
            self._images[texture.source],
            wrap=(sampler.wrap_s, sampler.wrap_t),
            blocky=sampler.mag_filter == _NEAREST,
            mipmapped=sampler.min_filter not in (_NEAREST, _LINEAR),
        )


def _uv_set(use: schema.TextureUse | None) -> int:
    if use and use.transform and use.transform.tex_coord is not None:
        return use.transform.tex_coord
    return use.tex_coord if use else 0


def _cutoff(material: schema.Material, opacity: float) -> float:
    if material.alpha_mode == "MASK":
        return material.alpha_cutoff
    return blend_cutoff(opacity) if material.alpha_mode == "BLEND" or material.transmission else 0.0


def _decode_draco(file: GltfFile, draco: schema.Draco) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    import DracoPy

    data = bytes(file.view(draco.buffer_view))
    try:
        mesh = DracoPy.decode(data)
        arrays = {
            name: mesh.get_attribute_by_unique_id(key)["data"] for name, key in draco.attributes.items()
        }
        return np.asarray(mesh.faces), arrays
    except Exception as error:  # The library's errors share no narrower base.
        raise ValueError(f"the Draco data in buffer view {draco.buffer_view} is damaged") from error
