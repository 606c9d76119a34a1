"""From a seed to a scene's files."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically
from express_eqa.houses.annotating import annotate
from express_eqa.houses.design import FurnishedRoom, design_house
from express_eqa.houses.glb import encode_glb
from express_eqa.houses.lighting.baking import LitMesh, bake_room
from express_eqa.houses.modelling.mesh import join
from express_eqa.houses.scanning.scan import scan_house
from express_eqa.world.annotations import annotations_path
from express_eqa.world.navmesh.build import build_navmesh
from express_eqa.world.navmesh.mesh import NavMesh


@dataclass(frozen=True)
class House:
    """A seed's house, built when it is first written. The same seed gives the same bytes."""

    seed: int
    storeys: int = 1

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise EqaError(f"A house's seed must be 0 or more, not {self.seed}.")
        if self.storeys not in (1, 2):
            raise EqaError(f"A house has 1 or 2 storeys, not {self.storeys}.")

    @property
    def name(self) -> str:
        return f"house{self.seed}" + (f"-{self.storeys}storeys" if self.storeys > 1 else "")

    def scene_id(self, scan: bool = False) -> str:
        """A scan differs from its house only in the split, which comparisons of runs ignore."""
        return f"hm3d/{'scanned' if scan else 'generated'}/{self.seed:05d}-{self.name}"

    def mesh_path(self, root: Path, scan: bool = False) -> Path:
        return Path(root) / self.scene_id(scan) / f"{self.name}.glb"

    def write(self, root: Path, scan: bool = False) -> str:
        """Write the mesh, navmesh and annotations under `root`, and return the scene id.

        A scan has the clean house's navmesh and annotations, so the same questions hold in both.
        """
        meshes = [lit for room in self._meshes for lit in room]
        if scan:
            meshes = scan_house([room.plan for room in self._rooms], self._meshes, self._navmesh, self.seed)
        glb, path = encode_glb(meshes, blurred=scan), self.mesh_path(root, scan)
        write_atomically(annotations_path(path), annotate(self._rooms).model_dump_json(indent=1))
        self._navmesh.save(path.with_suffix(".navmesh"))
        # A scene is found by its mesh, so an interruption leaves either a whole scene or none.
        write_atomically(path, glb)
        return self.scene_id(scan)

    @cached_property
    def _rooms(self) -> list[FurnishedRoom]:
        return design_house(self.seed, self.storeys)

    @cached_property
    def _meshes(self) -> list[list[LitMesh]]:
        return [bake_room(room) for room in self._rooms]

    @cached_property
    def _navmesh(self) -> NavMesh:
        whole = join(lit.mesh for room in self._meshes for lit in room)
        return build_navmesh(whole.vertices, whole.triangles)


def is_generated(scene_id: str) -> bool:
    return bool(re.fullmatch(r"hm3d/(generated|scanned)/\d+-house\d+(-\dstoreys)?", scene_id))


def write_house(seed: int, root: Path) -> str:
    """Write the clean, one-storey house of a seed under `root`, and return its scene id."""
    return House(seed).write(root)
