"""Time what an agent does in a step apart from its models: fusing depth, updating maps and planning.

    python benchmarks/mapping.py

The house is 15 x 15 m, with nine rooms. Frames are rendered at 512 x 512, outside the timing. Perception is
replaced by constants that never stop the agent, so that only mapping and planning are measured.
"""

import itertools
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh

from express_eqa.agents.fine_eqa.policy import FineEqa
from express_eqa.agents.settings import AgentSettings
from express_eqa.base.contract import Observation, Task
from express_eqa.base.geometry import Camera, Pose
from express_eqa.world.simulator import Simulator

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.box_world import GREY, room
from tests.support.colour_models import ColourModels

STEPS = 45
EPISODES = 4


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


def step_times(seed):
    agent, pose, house = FineEqa(ColourModels(), AgentSettings()), Pose((0, 0.1, 0)), nine_rooms()
    agent.start(Task("Is the oven in the kitchen open?"), np.random.default_rng(seed))
    agent.perception = ConstantPerception()
    for _ in range(STEPS):
        frame = house.render(pose)
        observation = Observation(frame.rgb, frame.depth, pose, Camera(), STEPS)
        began = time.perf_counter()
        move = agent.act(observation)
        yield 1000 * (time.perf_counter() - began)
        pose = Pose.facing(move.position, move.yaw)


if __name__ == "__main__":
    list(itertools.islice(step_times(EPISODES), 25))  # Compiles the kernels.
    times = [milliseconds for seed in range(EPISODES) for milliseconds in step_times(seed)]
    print(
        f"{len(times)} steps: mean {np.mean(times):.1f} ms, median {np.median(times):.1f} ms, "
        f"95th percentile {np.percentile(times, 95):.1f} ms"
    )
