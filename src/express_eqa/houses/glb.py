"""Encoding lit meshes as HM3D does: one GLB, Z up, with unlit materials."""

import io
from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np
import trimesh
from PIL import Image

from express_eqa.houses.lighting.baking import LitMesh
from express_eqa.houses.modelling.mesh import join
from express_eqa.houses.modelling.textures import texture
from express_eqa.houses.scanning.textures import scanned_texture

_UNLIT = "KHR_materials_unlit"


def encode_glb(meshes: list[LitMesh], blurred: bool = False) -> bytes:
    """`blurred` textures are a scan's: soft, unevenly so, and heavily compressed."""
    by_texture: dict[str | None, list[LitMesh]] = defaultdict(list)
    for lit in meshes:
        by_texture[lit.texture].append(lit)
    scene = trimesh.Scene()
    for name, group in by_texture.items():
        scene.add_geometry(_batch(group, name, blurred), node_name=name or "plain", geom_name=name or "plain")
    return bytes(scene.export(file_type="glb", include_normals=False, tree_postprocessor=_mark_unlit))


def _batch(group: list[LitMesh], name: str | None, blurred: bool) -> trimesh.Trimesh:
    mesh = join(lit.mesh for lit in group)
    material = trimesh.visual.material.PBRMaterial(
        name=name or "plain", baseColorTexture=_image(name, blurred) if name else None, metallicFactor=0.0
    )
    visual = trimesh.visual.TextureVisuals(material=material)
    if name:
        # trimesh counts v upwards, and flips it back when it writes.
        visual.uv = mesh.uvs * (1, -1) + (0, 1)
    # Habitat multiplies by vertex colours as they stand, so they are stored as display values.
    colours = np.round(np.concatenate([lit.colours for lit in group]).clip(0, 1) * 255)
    visual.vertex_attributes["color"] = np.pad(colours, ((0, 0), (0, 1)), constant_values=255).astype(
        np.uint8
    )
    z_up = mesh.vertices[:, [0, 2, 1]] * (1, -1, 1)
    return trimesh.Trimesh(z_up, mesh.triangles, visual=visual, process=False)


@cache
def _image(name: str, blurred: bool) -> Image.Image:
    """trimesh stores an image as a JPEG only if it was read from one."""
    encoded = io.BytesIO()
    pixels = scanned_texture(name) if blurred else texture(name)
    Image.fromarray(pixels).save(encoded, "JPEG", quality=60 if blurred else 98)
    image = Image.open(encoded)
    image.load()
    return image


def _mark_unlit(tree: dict[str, Any]) -> None:
    tree["extensionsUsed"] = [_UNLIT]
    for material in tree["materials"]:
        material["extensions"] = {_UNLIT: {}}
