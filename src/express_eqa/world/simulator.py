"""A loaded scene: what an agent sees in it, and where it can walk."""

import threading
from functools import cached_property
from pathlib import Path

import numpy as np

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Frame, Pose, Vec3
from express_eqa.world.annotations import Annotations, annotations_path, read_annotations
from express_eqa.world.locate import SceneFiles, scene_files, scene_name
from express_eqa.world.meshes.loading import LoadedScene, load_scene
from express_eqa.world.meshes.parts import area_vectors, join_parts
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.raster.projection import camera_view
from express_eqa.world.raster.renderer import Renderer
from express_eqa.world.settings import SceneSettings
from express_eqa.world.storeys import floor_heights
from express_eqa.world.top_down import TopDown, draw_top_down

_HABITAT_CAMERA = Camera()


class Simulator:
    """One scene under Habitat's conventions. It holds no agent, and threads may share it."""

    def __init__(self, files: SceneFiles, scene: LoadedScene, settings: SceneSettings) -> None:
        """Use `Simulator.open`."""
        self.files = files
        self.settings = settings
        self._vertices, self._triangles = join_parts(scene.solid)
        self._renderer = Renderer(scene.drawn)
        self._navmesh: NavMesh | None = None
        self._navmesh_lock = threading.Lock()

    @classmethod
    def open(
        cls,
        scene: str | Path | SceneFiles,
        up: str | None = None,
        units: str | None = None,
        *,
        settings: SceneSettings | None = None,
    ) -> "Simulator":
        """Load a mesh file, or the scene in a folder.

        `up` (x, y, z, -x, -y or -z) and `units` (m, cm, mm, in or ft) describe the file. Left out, they
        are those of `settings`, or else worked out.
        """
        files = scene if isinstance(scene, SceneFiles) else scene_files(Path(scene))
        settings = settings or SceneSettings()
        settings = settings.model_copy(update={"up": up or settings.up, "units": units or settings.units})
        return cls(files, load_scene(files, settings.up, settings.units), settings)

    def render(self, pose: Pose, camera: Camera = _HABITAT_CAMERA) -> Frame:
        """The colour and depth that an agent standing at `pose` sees."""
        rgb, nearness = self._renderer.draw(camera_view(pose, camera))
        return Frame(rgb, np.divide(1, nearness, out=nearness, where=nearness > 0))

    def top_down(self, floor_height: float, metres_per_pixel: float = 0.02) -> TopDown:
        """The floor at that height from above, with the ceiling cut away and the walls drawn dark."""
        return draw_top_down(self._renderer, self._vertices, self._triangles, floor_height, metres_per_pixel)

    @property
    def navmesh(self) -> NavMesh:
        """The one that came with the scene. Failing that, one is built on first use and cached on disk."""
        with self._navmesh_lock:
            if self._navmesh is None:
                self._navmesh = (
                    NavMesh.load(self.files.navmesh) if self.files.navmesh else self._build_navmesh()
                )
            return self._navmesh

    @cached_property
    def storeys(self) -> tuple[float, ...]:
        """The height of each storey's floor in metres, ascending. There is at least one."""
        corners = self.navmesh.triangles()
        heights, areas = corners[:, :, 1].mean(axis=1), np.linalg.norm(area_vectors(corners), axis=1)
        # Habitat's rules also make ground of roofs and table tops.
        inside = heights < self.navmesh.bounds[1][1] - 1
        return floor_heights(heights, areas * inside if inside.any() else areas, apart=1.2)

    def storey_of(self, position: Vec3) -> int:
        """The index in `storeys` of the floor that is nearest to an agent's feet."""
        return min(range(len(self.storeys)), key=lambda index: abs(self.storeys[index] - position[1]))

    def is_indoors(self, position: Vec3) -> bool:
        """Whether a point of the navmesh is on a floor inside the walls. Always true in a Habitat scene."""
        return True

    def _build_navmesh(self) -> NavMesh:
        from express_eqa.world.navmesh.cache import cached_navmesh

        try:
            return cached_navmesh(self._vertices, self._triangles)
        except EqaError as error:
            raise EqaError(f"{self.files.mesh}: {error}") from error

    @cached_property
    def annotations(self) -> Annotations | None:
        """The scene's rooms and objects, or None if nothing beside the mesh describes them."""
        if (path := annotations_path(self.files.mesh)).is_file():
            return read_annotations(path)
        if (table := path.with_name(f"{scene_name(self.files.mesh)}.semantic.txt")).is_file():
            from express_eqa.world.semantics import read_semantics

            return read_semantics(table)
        return None
