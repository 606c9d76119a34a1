"""Where to put an agent in a scene that comes with no start, and how much it can reach from there."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from express_eqa.base.geometry import Camera, Pose, Vec3, vec3
from express_eqa.world.simulator import Simulator

_SAMPLES = 80
_LOOKING_UP = Camera(width=16, height=16, hfov_degrees=20, mount_height=1.0, tilt_degrees=90)
_UNCOVERED, _STACKED = 0.3, 0.6
"""What floor counts for when it may be a walled garden, or the top of a ceiling under the roof."""
_SAME_FLOOR = 0.3
_MUCH = 0.2
_OWN_SAMPLES = 400


@dataclass(frozen=True)
class Reach:
    """The floors of a home, as islands of its navmesh. Roofs and furniture tops are not among them."""

    island: int
    others: tuple[int, ...]
    share: float
    """Of the floor indoors that is on the agent's own island."""


def indoor_start(simulator: Simulator, rng: np.random.Generator) -> Pose:
    """An open spot of the floor indoors, from which most of the home can be reached."""
    navmesh, spots = simulator.navmesh, simulator.indoor_spots
    if spots is None:
        by_island: defaultdict[int | None, list[Vec3]] = defaultdict(list)
        for point in _covered_points(simulator, rng, _SAMPLES):
            by_island[navmesh.island(point)].append(point)
        largest = max(by_island.values(), key=len)
        return Pose(max(largest, key=navmesh.clearance))
    weights = np.where(spots["covered"], 1, _UNCOVERED) * np.where(spots["stacked"], _STACKED, 1)
    islands = _islands(simulator, spots["position"])
    weights *= islands == np.bincount(islands, weights).argmax()
    # A porch or a courtyard can pass for indoors, but is less enclosed than most of the home.
    weights *= spots["enclosure"] >= np.quantile(
        spots["enclosure"], 0.5, weights=weights, method="inverted_cdf"
    )
    # On the main floor, so as not to start on a stage or in a bare attic.
    heights = spots["position"][:, 1]
    main = max(simulator.storeys, key=lambda storey: weights[np.abs(heights - storey) < _SAME_FLOOR].sum())
    if (on_main := weights * (np.abs(heights - main) < _SAME_FLOOR)).any():
        weights = on_main
    chosen = rng.choice(spots["position"], _SAMPLES // 4, p=weights / weights.sum())
    best = max(map(vec3, chosen), key=navmesh.clearance)
    return Pose(navmesh.snap(best) or best)


def reach_from(simulator: Simulator, start: Vec3) -> Reach:
    navmesh, spots = simulator.navmesh, simulator.indoor_spots
    if spots is None:
        # Habitat's rules keep no record of what is floor, so it is judged by its height.
        points = np.array(_covered_points(simulator, np.random.default_rng(0), _OWN_SAMPLES))
        on_a_floor = (np.abs(points[:, 1:2] - simulator.storeys) < _SAME_FLOOR).any(axis=1)
        islands = _islands(simulator, points[on_a_floor] if on_a_floor.any() else points)
    else:
        islands = _islands(simulator, spots["position"])
    own = navmesh.island(start) or 0
    return Reach(own, tuple(sorted(set(islands.tolist()) - {own})), float(np.mean(islands == own)))


def reach_warning(simulator: Simulator, start: Vec3) -> str | None:
    """What to tell the user when much of the home cannot be reached from `start`."""
    share = reach_from(simulator, start).share
    if share > 1 - _MUCH:
        return None
    advice = (
        ""
        if simulator.indoor_spots is None
        else (
            " If a part is in the way, leave it out by name (scene.leave_out); for steep stairs, "
            "raise scene.agent_climb."
        )
    )
    return (
        f"{1 - share:.0%} of the floor indoors cannot be reached from the start. "
        f"`eqa scene check` draws which part.{advice}"
    )


def _islands(simulator: Simulator, points: np.ndarray) -> np.ndarray:
    return np.array([simulator.navmesh.island(point) or 0 for point in points])


def _covered_points(simulator: Simulator, rng: np.random.Generator, count: int) -> list[Vec3]:
    """Random points that have a ceiling, since a flat roof can be walked on too."""
    points = [simulator.navmesh.random_point(rng) for _ in range(count)]
    covered = [point for point in points if simulator.render(Pose(point), _LOOKING_UP).depth.all()]
    # A model that is open to the sky has only the odd spot under a lintel or a shelf.
    return covered if len(covered) > count / 5 else points
