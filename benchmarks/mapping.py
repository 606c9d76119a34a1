"""Time what Fine-EQA does in a step apart from its models: fusing depth, updating maps and planning.

    python benchmarks/mapping.py [--against OTHER_CLONE]

The house is 15 x 15 m, with nine rooms. Frames are rendered at 512 x 512, outside the timing. Perception is
replaced by constants that never stop the agent, so that only mapping and planning are measured. With
--against, another release is timed by turns with this one, and their moves and maps are compared.
"""

import argparse
import hashlib
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh

from express_eqa import Camera, Observation, Pose, Simulator, Task, load_settings
from express_eqa.agents.registry import resolve_agent

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.box_world import GREY, room

STEPS = 45
EPISODES = 4
ROUNDS = 3


class KitchenModels:
    def chat(self, role):
        return self

    def generate(self, *_, **__):
        return "kitchen"


class ConstantPerception:
    def sufficiency(self, rgb, depth):
        return 0.0

    def promise(self, rgb):
        return 0.5

    def preferences(self, rgb, markers):
        return [1 / len(markers)] * len(markers)

    def region(self, rgb):
        return "kitchen"

    def representative(self, rgb, markers, region):
        return 0


def nine_rooms():
    boxes = room((-7.5, 7.5), (-7.5, 7.5))
    for at, (low, high) in itertools.product(
        (-2.5, 2.5), [(-7.5, -5.6), (-4.4, -0.6), (0.6, 4.4), (5.6, 7.5)]
    ):
        boxes.append(((at - 0.1, 0, low), (at + 0.1, 2.6, high), GREY))
        boxes.append(((low, 0, at - 0.1), (high, 2.6, at + 0.1), GREY))
    with tempfile.TemporaryDirectory() as folder:
        mesh = trimesh.util.concatenate([trimesh.creation.box(bounds=box[:2]) for box in boxes])
        mesh.export(Path(folder, "house.glb"))
        return Simulator.open(Path(folder, "house.glb"), "y", "m")


def step_times(house, seed, digest):
    spec, pose = resolve_agent("fine-eqa"), Pose((0, 0.1, 0))
    agent_class = spec.component.cls if hasattr(spec, "component") else spec.agent_class
    agent = agent_class(KitchenModels(), load_settings(overrides={"agent.perception": "vlm"}).agent)
    agent.start(Task("Is the oven in the kitchen open?"), np.random.default_rng(seed))
    agent.perception = ConstantPerception()
    for _ in range(STEPS):
        frame = house.render(pose)
        observation = Observation(frame.rgb, frame.depth, pose, Camera(), STEPS)
        began = time.thread_time()
        move = agent.act(observation)
        yield 1000 * (time.thread_time() - began)
        pose = Pose.facing(move.position, move.yaw)
        for values in (move.position, move.yaw, *move.trace.maps.layers.values()):
            digest.update(np.asarray(values, float).tobytes())


def measure():
    house, digest = nine_rooms(), hashlib.sha256()
    list(step_times(house, EPISODES, digest))  # Compiles the kernels.
    times = [each for seed in range(EPISODES) for each in step_times(house, seed, digest)]
    return {"ms": np.mean(times), "digest": digest.hexdigest()}


def measure_in(clone):
    environment = os.environ | {"PYTHONPATH": str(clone / "src")}
    return json.loads(subprocess.check_output([sys.executable, __file__, "--json"], env=environment))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if not options.against:
        print(json.dumps(measure()) if options.json else f"{measure()['ms']:.2f} ms a step")
        return
    clones = Path(__file__).parents[1], options.against
    ours, theirs = zip(*([measure_in(clone) for clone in clones] for _ in range(options.rounds)), strict=True)
    fast, slow = (np.median([each["ms"] for each in rounds]) for rounds in (ours, theirs))
    alike = "identical" if ours[0]["digest"] == theirs[0]["digest"] else "DIFFERENT"
    print(f"{fast:.2f} ms a step against {slow:.2f} ms: {slow / fast:.1f} times as fast.")
    print(f"Their moves and maps are {alike}.")


if __name__ == "__main__":
    main()
