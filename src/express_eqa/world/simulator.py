"""A loaded scene: what an agent sees in it, and where it can walk."""

import contextlib
import threading
from functools import cached_property
from pathlib import Path

import numpy as np

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Floats, Frame, Pose, Vec3
from express_eqa.world.annotations import Annotations, annotations_path, read_annotations
from express_eqa.world.locate import SceneFiles, scene_files, scene_name
from express_eqa.world.meshes.loading import LoadedScene, load_scene
from express_eqa.world.meshes.parts import join_parts
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.raster.renderer import Renderer
from express_eqa.world.settings import SceneSettings
from express_eqa.world.storeys import navmesh_storeys, spot_storeys
from express_eqa.world.top_down import TopDown, draw_top_down

_HABITAT_CAMERA = Camera()
_NEAR_A_SPOT = 0.25


class Simulator:
    """One scene under Habitat's conventions. It holds no agent, and threads may share it."""

    def __init__(self, files: SceneFiles, scene: LoadedScene, settings: SceneSettings) -> None:
        """Use `Simulator.open`."""
        self.files = files
        self.settings = settings
        self.reading = scene.reading
        self._is_home = scene.is_home
        self._vertices, self._triangles = join_parts(scene.solid)
        self._renderer = Renderer(scene.drawn)
        self._ground: tuple[NavMesh, np.ndarray | None] | None = None
        self._ground_lock = threading.Lock()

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
        try:
            return cls(files, load_scene(files, settings), settings)
        except MemoryError as error:
            raise EqaError(
                f"There is not enough memory to load {files.mesh}. Export it with smaller textures or fewer "
                "triangles, or allow this process more."
            ) from error

    def render(self, pose: Pose, camera: Camera = _HABITAT_CAMERA) -> Frame:
        """The colour and depth that an agent standing at `pose` sees."""
        return self._renderer.render(pose, camera)

    def top_down(self, floor_height: float, metres_per_pixel: float = 0.02) -> TopDown:
        """The floor at that height from above, with the ceiling cut away and the walls drawn dark."""
        mesh = self._vertices, self._triangles
        return draw_top_down(self._renderer, *mesh, self._picture_frame(), floor_height, metres_per_pixel)

    def _picture_frame(self) -> Floats:
        """The (x, z) corners of the mesh, or of the home within it."""
        if self._is_home:
            with contextlib.suppress(EqaError):
                return np.array(self.navmesh.bounds)[:, ::2]
        return np.stack([self._vertices[:, ::2].min(axis=0), self._vertices[:, ::2].max(axis=0)])

    @property
    def navmesh(self) -> NavMesh:
        """The one that came with the scene. Failing that, one is built on first use and cached on disk."""
        return self._walkable()[0]

    @property
    def indoor_spots(self) -> np.ndarray | None:
        """Evenly spread points of the floor indoors, as `SPOT` records. None under Habitat's rules."""
        return self._walkable()[1]

    @cached_property
    def storeys(self) -> tuple[float, ...]:
        """The height of each storey's floor in metres, ascending. There is at least one."""
        spots = self.indoor_spots
        return navmesh_storeys(self.navmesh) if spots is None else spot_storeys(spots["position"])

    def storey_of(self, position: Vec3) -> int:
        """The index in `storeys` of the floor that is nearest to an agent's feet."""
        return min(range(len(self.storeys)), key=lambda index: abs(self.storeys[index] - position[1]))

    def is_indoors(self, position: Vec3) -> bool:
        """Whether a point of the navmesh is on a floor inside the walls. Always true in a Habitat scene."""
        if (spots := self.indoor_spots) is None:
            return True
        return bool((np.abs(spots["position"] - position) < _NEAR_A_SPOT).all(axis=1).any())

    def _walkable(self) -> tuple[NavMesh, np.ndarray | None]:
        with self._ground_lock:
            if self._ground is None:
                self._ground = (
                    (NavMesh.load(self.files.navmesh), None) if self.files.navmesh else self._build()
                )
            return self._ground

    def _build(self) -> tuple[NavMesh, np.ndarray | None]:
        from express_eqa.world.built import cached_home, cached_navmesh
        from express_eqa.world.home.build import home_rules

        try:
            if not self._is_home:
                return cached_navmesh(self._vertices, self._triangles), None
            home = cached_home(self._vertices, self._triangles, home_rules(self.settings))
            return home.navmesh, home.spots
        except EqaError as error:
            raise EqaError(
                f"{self.files.mesh}, read with --up {self.reading.up} --units {self.reading.units}: {error}"
            ) from error

    @cached_property
    def annotations(self) -> Annotations | None:
        """The scene's rooms and objects, or None if nothing beside the mesh describes them."""
        if (path := annotations_path(self.files.mesh)).is_file():
            return read_annotations(path)
        if (table := path.with_name(f"{scene_name(self.files.mesh)}.semantic.txt")).is_file():
            from express_eqa.world.semantics import read_semantics

            return read_semantics(table)
        return None
