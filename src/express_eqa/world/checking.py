"""What was made of a user's scene, in numbers and pictures."""

import logging
from pathlib import Path

import numpy as np

from express_eqa.base.geometry import Vec3, vec3
from express_eqa.base.schema import Record
from express_eqa.world.overview import storey_picture, views_around
from express_eqa.world.settings import SceneSettings
from express_eqa.world.simulator import Simulator
from express_eqa.world.snapshot import save_png
from express_eqa.world.starting import indoor_start, reach_from, reach_warning

_log = logging.getLogger(__name__)


class SceneCheck(Record):
    """Lengths are in metres and areas in square metres, in the world's frame."""

    scene: Path
    up: str
    units: str
    tilt_degrees: float
    """The tilt that was taken out."""
    doors_opened: int
    bounds: tuple[Vec3, Vec3]
    storeys: tuple[float, ...]
    """The height of each floor, ascending."""
    start: Vec3
    """The one that `eqa ask` takes with the same seed."""
    reachable_area: float
    unreachable_area: float
    """Floor that is not joined to the start. Roofs and the tops of furniture do not count."""
    warnings: tuple[str, ...]
    pictures: tuple[Path, ...]

    def to_text(self) -> str:
        x, y, z = np.subtract(self.bounds[1], self.bounds[0])
        low, high = (" ".join(f"{each:.2f}" for each in corner) for corner in self.bounds)
        rows = {
            "Up axis": self.up
            + (f", levelled by {self.tilt_degrees:.1f} degrees" if self.tilt_degrees else ""),
            "Unit": self.units,
            "Size": f"{x:.1f} by {z:.1f} m and {y:.1f} m high, from {low} to {high}",
            "Storeys": ", ".join(f"{height:.2f} m" for height in self.storeys),
            "Doors opened": str(self.doors_opened),
            "Start": " ".join(f"{each:.2f}" for each in self.start),
            "Reachable": f"{self.reachable_area:.1f} square metres",
            "Unreachable": f"{self.unreachable_area:.1f} square metres",
            "Pictures": ", ".join(map(str, self.pictures)),
        }
        return "\n".join(f"{name + ':':<14}{value}" for name, value in rows.items() if value)


def describe_scene(
    scene: str | Path, out: str | Path | None = None, *, seed: int = 0, settings: SceneSettings | None = None
) -> SceneCheck:
    """Open a mesh file or a scene's folder as a run would. With `out`, write pictures into that folder."""
    simulator = Simulator.open(scene, settings=settings)
    navmesh, reading = simulator.navmesh, simulator.reading
    start = indoor_start(simulator, np.random.default_rng(seed))
    reach, warning = reach_from(simulator, start.position), reach_warning(simulator, start.position)
    if warning:
        _log.warning("%s", warning)
    pictures = []
    if out is not None:
        for storey in range(len(simulator.storeys)):
            plan = storey_picture(simulator, storey, start, reach)
            pictures.append(save_png(Path(out, f"storey-{storey}.png"), plan))
        pictures.append(save_png(Path(out, "views.png"), views_around(simulator, start)))
    low, high = np.round(navmesh.bounds, 3)
    return SceneCheck(
        scene=simulator.files.mesh,
        up=reading.up,
        units=reading.units,
        tilt_degrees=round(reading.tilt_degrees, 2),
        doors_opened=reading.doors_opened,
        bounds=(vec3(low), vec3(high)),
        storeys=simulator.storeys,
        start=start.position,
        reachable_area=round(navmesh.area(reach.island), 2),
        unreachable_area=round(sum(map(navmesh.area, reach.others)), 2),
        warnings=(*reading.warnings, *filter(None, [warning])),
        pictures=tuple(pictures),
    )
