"""Steps a second of `EQA-v0` at 128 px RGB-D, beside an earlier release's, and its memory over a long stint.

    python benchmarks/environment.py speed DATASET SCENES [--before CHECKOUT]
    python benchmarks/environment.py memory DATASET SCENES [--steps 100000]

Version 0.2.0 has no environment, so CHECKOUT is charged only the least that a step takes there: the action,
and the frame. Ours also pays for resets, the reward, the evidence and Gymnasium's wrappers. Both take the
same actions from the same starts, on one thread each. It exits 1 if a target is missed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

os.environ.update(NUMBA_NUM_THREADS="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np

SIZE, EPISODES, LENGTH, ROUNDS = 128, 10, 100, 5
ACTIONS = np.random.default_rng(0).integers(1, 4, (EPISODES, LENGTH)).tolist()


def first_scene(dataset):
    try:
        from express_eqa import read_questions
    except ImportError:
        from express_eqa.datasets.reading import read_questions  # Where 0.2.0 has it.

    questions = read_questions(dataset)
    own = [question for question in questions if question.scene_id == questions[0].scene_id]
    return [own[number % len(own)] for number in range(EPISODES)]


def bare_steps(arguments):
    from express_eqa import Camera, Simulator
    from express_eqa.world import follower
    from express_eqa.world.locate import locate_scene

    questions, camera = first_scene(arguments.dataset), Camera(width=SIZE, height=SIZE)
    simulator = Simulator.open(locate_scene(arguments.scenes, questions[0].scene_id))

    def walk():
        for question, actions in zip(questions, ACTIONS, strict=True):
            pose = question.start
            for action in actions:
                pose = follower.apply_action(simulator.navmesh, pose, follower.ACTIONS[action - 1])
                simulator.render(pose, camera)

    return walk


def environment_steps(arguments, workers=None):
    import gymnasium

    options = {"dataset": arguments.dataset, "scenes": arguments.scenes, "size": SIZE}
    name, questions = "express_eqa:EQA-v0", first_scene(arguments.dataset)
    environment = (
        gymnasium.make_vec(name, workers, "async", **options) if workers else gymnasium.make(name, **options)
    )

    def walk():
        for question, actions in zip(questions, ACTIONS, strict=True):
            environment.reset(options={"id": question.id})
            for action in actions:
                environment.step([action] * workers if workers else action)

    return walk


def serve(arguments):
    """Walk once for each line that comes in, and print the steps a second."""
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    walk = (
        bare_steps(arguments) if arguments.mode == "bare" else environment_steps(arguments, arguments.vector)
    )
    for _ in sys.stdin:
        start = clock()
        walk()
        print(EPISODES * LENGTH * (arguments.vector or 1) / (clock() - start), flush=True)


def speed(arguments):
    def server(mode, *options, **environment):
        command = [sys.executable, __file__, mode, arguments.dataset, arguments.scenes, *options]
        command += ["--cpu-time"] * arguments.cpu_time
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return subprocess.Popen(command, text=True, bufsize=1, env=os.environ | environment, **pipes)

    def rate(servers):
        for each in servers:
            print(file=each.stdin)
        return len(servers) * min(float(each.stdout.readline()) for each in servers)

    one = server("steps")
    rows = {"one environment": [one]}
    if arguments.before:
        rows["the earlier release"] = [server("bare", PYTHONPATH=str(arguments.before / "src"))]
    if not arguments.cpu_time:
        rows["two workers, each at its own pace"] = [one, server("steps")]
        rows["two workers in an async vector"] = [server("steps", "--vector", "2")]
    # They take turns, so that noise hits all alike. The first round warms up.
    rounds = [[rate(servers) for servers in rows.values()] for _ in range(1 + ROUNDS)][1:]
    rates = dict(zip(rows, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    for each in {each for servers in rows.values() for each in servers}:
        each.communicate()
    ours, met = rates.pop("one environment"), True
    print(f"{'one environment':<36}{ours:7.0f} steps a second")
    for name, value in rates.items():
        ratio, target = (ours / value, 2.5) if "earlier" in name else (value / ours, 1.8)
        print(f"{name:<36}{value:7.0f}   ratio {ratio:.2f} (target {target}){'  MISSED' * (ratio < target)}")
        met &= ratio >= target
    return met


def memory(arguments):
    """Linux only. Flat means that the second half's peak is within a tenth of the first half's."""
    import gymnasium

    environment = gymnasium.make("express_eqa:EQA-v0", dataset=arguments.dataset, scenes=arguments.scenes)
    rng, visited, megabytes = np.random.default_rng(0), {environment.reset(seed=0)[1]["scene_id"]}, []
    for step in range(1, arguments.steps + 1):
        if any(environment.step(rng.choice(4, p=[0.02, 0.5, 0.24, 0.24]))[2:4]):
            visited.add(environment.reset()[1]["scene_id"])
        if step % (arguments.steps // 20) == 0:
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            megabytes.append(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)
            print(f"{step:9,} steps, {len(visited):3} scenes: {megabytes[-1]:.0f} MB", flush=True)
    return max(megabytes[10:]) <= 1.1 * max(megabytes[:10])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=["speed", "memory", "steps", "bare"], metavar="speed|memory")
    parser.add_argument("dataset")
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--before", type=Path, help="A checkout of the release to compare with.")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument(
        "--cpu-time", action="store_true", help="For a busy machine: no rows for two workers."
    )
    parser.add_argument("--vector", type=int, help=argparse.SUPPRESS)
    given = parser.parse_args()
    sys.exit(
        not {"speed": speed, "memory": memory}[given.mode](given)
        if given.mode in ("speed", "memory")
        else serve(given)
    )
