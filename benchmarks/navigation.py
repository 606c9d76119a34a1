"""How closely navmesh queries, the builder and the follower agree with Detour, and how long they take.

python benchmarks/navigation.py [--data ../shared/data] [--walks 200]
"""

import argparse
import itertools
import json
import math
import os
import sys
import time
from pathlib import Path

import numpy as np
import trimesh
from scipy import ndimage

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose
from express_eqa.world.follower import STEP_LENGTH, follow
from express_eqa.world.home.build import build_home, home_rules
from express_eqa.world.navmesh.build import build_navmesh
from express_eqa.world.navmesh.mesh import NavMesh
from express_eqa.world.settings import SceneSettings

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.navmeshes import floor_with, terrain

Z_UP_TO_WORLD = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
SCENES = {
    "SmallHouse": ("small-house/plain/SmallHouse.glb", Z_UP_TO_WORLD),
    "two-storey": ("navmesh/two-storey.glb", np.eye(3)),
}

BUILDERS = {
    "home rules": lambda *mesh: build_home(*mesh, home_rules(SceneSettings())).navmesh,
    "Habitat's rules": build_navmesh,
}


def timed(function, *arguments):
    started = time.perf_counter()
    return function(*arguments), time.perf_counter() - started


def distances(navmesh, pairs):
    """Ours and Detour's, with infinity for no route."""
    ours = [navmesh.distance(pair["start"], pair["end"]) for pair in pairs]
    return np.array(ours), np.array([math.inf if p["distance"] is None else p["distance"] for p in pairs])


def report_queries(navmeshes, recorded):
    ours, theirs = np.concatenate([distances(navmeshes[name], recorded[name]) for name in recorded], axis=1)
    reachable = np.isfinite(theirs)
    print(
        f"Queries: reachability agrees on {np.sum(np.isfinite(ours) == reachable)} of {len(ours)} pairs; "
        f"largest error {np.abs(ours[reachable] - theirs[reachable]).max():.1e} m"
    )


def report_builder(data, recorded):
    for (name, (path, rotation)), rules in itertools.product(SCENES.items(), BUILDERS):
        mesh = trimesh.load_mesh(data / path, process=False, skip_materials=True)
        navmesh, seconds = timed(BUILDERS[rules], mesh.vertices @ rotation, mesh.faces)
        ours, theirs = distances(navmesh, next(pairs for key, pairs in recorded.items() if name in key))
        reachable = np.isfinite(theirs)
        close = np.abs(ours[reachable] / theirs[reachable] - 1) <= 0.05
        print(
            f"Built {name} ({len(mesh.faces):,} triangles) by {rules} in {seconds:.2f} s: "
            f"reachability agrees on {np.sum(np.isfinite(ours) == reachable)} of {len(ours)}; "
            f"{close.sum()}/{len(close)} within 5%"
        )


def report_follower(navmeshes, count):
    ratios, times, failures = [], [], 0
    for navmesh in navmeshes:
        rng = np.random.default_rng(1000)
        for _ in range(count):
            start = Pose.facing(navmesh.random_point(rng), rng.uniform(-math.pi, math.pi))
            goal = navmesh.random_point(rng, navmesh.island(start.position))
            try:
                steps, seconds = timed(follow, navmesh, start, goal)
            except EqaError:
                failures += 1
                continue
            times.append(seconds)
            if (distance := navmesh.distance(start.position, goal)) > 2:
                ratios.append(STEP_LENGTH * sum(action == "move_forward" for action, _ in steps) / distance)
    print(
        f"Follower: {len(times)} walks arrived, {failures} did not; {1e3 * np.mean(times):.1f} ms each. "
        f"Steps over geodesic, beyond 2 m: median {np.median(ratios):.2f}, most {max(ratios):.2f}"
    )


def noisy_scan(rng, count=867):
    """A wavy 25 x 25 m floor at the top of a voxel, which is the worst height, with 300 posts on it."""
    waves = ndimage.gaussian_filter(rng.normal(size=(count, count)), 15)
    heights = 0.2 + 0.01 * waves / waves.std() + rng.normal(0, 0.003, waves.shape)
    heights += ndimage.binary_dilation(rng.random(waves.shape) < 300 / waves.size, iterations=3)
    heights[0, 0] = 0
    return terrain(heights, 25 / (count - 1))


def report_large_scan():
    rng = np.random.default_rng(1000)
    vertices, triangles = noisy_scan(rng)
    for rules, build in BUILDERS.items():
        navmesh, seconds = timed(build, vertices, triangles)
        size = f"{len(triangles):,} triangles, {len(navmesh._surface.corners):,} polygons"
        print(f"Built a noisy scan ({size}) by {rules} in {seconds:.2f} s")
    points = np.array([navmesh.random_point(rng, navmesh.largest_island) for _ in range(1000)])
    ends = {"distance": points[::-1], "try_step": points + np.array([STEP_LENGTH, 0, 0])}
    for query, targets in ends.items():
        times = [timed(getattr(navmesh, query), *pair)[1] for pair in zip(points, targets, strict=True)]
        print(f"  {query}: median {1e3 * np.median(times):.3f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=os.environ.get("EQA_TEST_DATA", "../shared/data"))
    parser.add_argument("--walks", type=int, default=200, help="on each navmesh")
    options = parser.parse_args()

    for build in BUILDERS.values():  # Compiles, outside the timings.
        follow(build(*floor_with()), Pose((1, 0.2, 1)), (7, 0.2, 5))
    report_large_scan()
    folder = options.data / "navmesh"
    if not folder.is_dir():
        sys.exit(f"The comparisons with Detour need the outside test data, and {folder} is absent.")
    recorded = json.loads((folder / "detour-geodesics.json").read_text())
    navmeshes = {name: NavMesh.load(folder / name) for name in recorded}
    report_queries(navmeshes, recorded)
    report_builder(options.data, recorded)
    report_follower(navmeshes.values(), options.walks)


if __name__ == "__main__":
    main()
