"""How much of each outside home can be reached, and whether the start is indoors and on the floor.

python benchmarks/homes.py [FOLDER ...]

A folder holds one mesh. With a `rooms.json` (name, floor and (x, z) outline of each room), the rooms decide
what is indoors. Without one, a start must have walls in view in most directions.
"""

import argparse
import json
import math
import os
from pathlib import Path

import numpy as np
import shapely

from express_eqa import Camera, Pose, Simulator
from express_eqa.world.starting import indoor_start

SEEDS = 20
ON_THE_FLOOR = 0.1
LEVEL = Camera(width=16, height=16, hfov_degrees=5)


def inside(room, points):
    outline = shapely.Polygon(room["outline"]).buffer(0)
    return shapely.contains_xy(outline, points[:, ::2]) & (
        np.abs(points[:, 1] - room["floor"]) < ON_THE_FLOOR
    )


def walled(simulator, start):
    views = (simulator.render(Pose.facing(start, turn * math.tau / 12), LEVEL) for turn in range(12))
    return sum(view.depth[8, 8] > 0 for view in views) >= 10


def report(folder):
    simulator = Simulator.open(folder)
    navmesh = simulator.navmesh
    starts = np.array(
        [indoor_start(simulator, np.random.default_rng(seed)).position for seed in range(SEEDS)]
    )
    if (path := folder / "rooms.json").is_file():
        rooms, ground = (
            json.loads(path.read_text()),
            navmesh.triangles(navmesh.island(starts[0])).mean(axis=1),
        )
        reached = sum(inside(room, ground).any() for room in rooms)
        print(f"{folder.name}: {reached} of {len(rooms)} rooms reached")
        good = np.any([inside(room, starts) for room in rooms], axis=0)
    else:
        lowest = navmesh.triangles()[..., 1].min()
        good = [walled(simulator, start) and start[1] - lowest < 2 * ON_THE_FLOOR for start in starts]
    print(f"{folder.name}: {sum(good)} of {SEEDS} starts are indoors and on the floor")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path)
    homes = Path(os.environ.get("EQA_TEST_DATA", "../shared/data"), "homes")
    for folder in parser.parse_args().folders or sorted(each for each in homes.iterdir() if each.is_dir()):
        report(folder)


if __name__ == "__main__":
    main()
