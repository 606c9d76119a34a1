"""A room's meshes as one surface, on which the defects work."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.geometry import Floats
from express_eqa.houses.lighting.baking import LitMesh
from express_eqa.houses.lighting.subdivision import Indices, subdivide
from express_eqa.houses.modelling.mesh import Mesh, join, unit
from express_eqa.houses.modelling.textures import texture

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Surface:
    mesh: Mesh
    colours: Floats
    """(n, 3), which multiply the texture."""
    part: Indices
    """(n,) the mesh that each vertex came from."""
    textures: tuple[str | None, ...]
    """Of each of those meshes."""

    @classmethod
    def of(cls, meshes: list[LitMesh]) -> "Surface":
        part = np.repeat(np.arange(len(meshes)), [len(lit.colours) for lit in meshes])
        colours = np.concatenate([lit.colours for lit in meshes])
        return cls(join(lit.mesh for lit in meshes), colours, part, tuple(lit.texture for lit in meshes))

    def meshes(self) -> list[LitMesh]:
        """One for each texture."""
        names = list(dict.fromkeys(self.textures))
        of_triangle = np.array([names.index(name) for name in self.textures])[self.triangle_parts]
        pieces = {name: self.only(of_triangle == index) for index, name in enumerate(names)}
        return [LitMesh(each.mesh, each.colours, name) for name, each in pieces.items() if len(each.part)]

    @property
    def triangle_parts(self) -> Indices:
        return self.part[self.mesh.triangles[:, 0]]

    @property
    def centres(self) -> Floats:
        centres: Floats = self.mesh.vertices[self.mesh.triangles].mean(axis=1)
        return centres

    @property
    def area_vectors(self) -> Floats:
        a, b, c = self.mesh.vertices[self.mesh.triangles.T]
        return np.cross(b - a, c - a) / 2

    @property
    def tones(self) -> Floats:
        """(n, 3) the mean colour of each vertex's texture."""
        means = [
            texture(name)[::7, ::7].mean(axis=(0, 1)) / 255 if name else np.ones(3) for name in self.textures
        ]
        tones: Floats = np.array(means)[self.part]
        return tones

    def parts_showing(self, family: str) -> list[int]:
        return [index for index, name in enumerate(self.textures) if name and name.startswith(family)]

    def only(self, triangles: Mask) -> "Surface":
        used, corners = np.unique(self.mesh.triangles[triangles], return_inverse=True)
        mesh = Mesh(
            self.mesh.vertices[used], self.mesh.normals[used], self.mesh.uvs[used], corners.reshape(-1, 3)
        )
        return replace(self, mesh=mesh, colours=self.colours[used], part=self.part[used])

    def divided(self, longest: float) -> "Surface":
        mesh = self.mesh
        columns = np.hstack([mesh.vertices, mesh.normals, mesh.uvs, self.colours, self.part[:, None]])
        rows, triangles = subdivide(columns, mesh.triangles, longest)
        fine = Mesh(rows[:, :3], unit(rows[:, 3:6]), rows[:, 6:8], triangles)
        return Surface(fine, rows[:, 8:11], rows[:, 11].astype(np.int64), self.textures)
