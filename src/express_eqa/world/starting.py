"""Where to put an agent in a scene that comes with no start."""

from collections import defaultdict

import numpy as np

from express_eqa.base.geometry import Camera, Pose, Vec3
from express_eqa.world.simulator import Simulator

_SAMPLES = 80
_LOOKING_UP = Camera(width=16, height=16, hfov_degrees=20, mount_height=1.0, tilt_degrees=90)


def indoor_start(simulator: Simulator, rng: np.random.Generator) -> Pose:
    """An open spot on the largest floor that has a ceiling, since a flat roof can be walked on too."""
    navmesh = simulator.navmesh
    points = [navmesh.random_point(rng) for _ in range(_SAMPLES)]
    covered = [point for point in points if simulator.render(Pose(point), _LOOKING_UP).depth.all()]
    by_island: defaultdict[int | None, list[Vec3]] = defaultdict(list)
    # A model that is open to the sky has only the odd spot under a lintel or a shelf.
    for point in covered if len(covered) > _SAMPLES / 5 else points:
        by_island[navmesh.island(point)].append(point)
    largest = max(by_island.values(), key=len)
    return Pose(max(largest, key=navmesh.clearance))


def reach_warning(simulator: Simulator, start: Vec3) -> str | None:
    """What to tell the user when much of the home cannot be reached from `start`."""
    navmesh = simulator.navmesh
    share = navmesh.area(navmesh.island(start)) / navmesh.area()
    if share > 0.5:
        return None
    return f"Only {share:.0%} of the floor can be reached from the start. `eqa scene check` shows which part."
