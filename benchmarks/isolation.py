"""What it costs a step to run the agent in a worker process rather than in the command's own.

    python benchmarks/isolation.py

A scripted agent that calls no model plays generated questions at 512 px. Each way is timed from the first
stored episode to the last, which leaves the worker's start-up out. That is printed by itself.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from run_tools import REPOSITORY, question_set

import express_eqa as eqa
from express_eqa.runs.folder import RunFolder

sys.path.append(str(REPOSITORY))
EPISODES, STEPS, ROUNDS = 10, 25, 3


def measure(dataset, out, in_process):
    """Milliseconds a step, and seconds until the first episode was stored."""
    settings, began = eqa.load_settings(overrides={"protocol.steps": STEPS}), time.time()
    agent = "benchmarks.scripted_agent:Wanderer"
    eqa.run(dataset, out=out, agent=agent, settings=settings, in_process=in_process, score=False)
    folder = RunFolder(out)
    stored = sorted((folder.episode_path(q.id) / "summary.json").stat().st_mtime for q in folder.questions)
    return 1000 * (stored[-1] - stored[0]) / ((EPISODES - 1) * STEPS), stored[0] - began


def main():
    with tempfile.TemporaryDirectory() as folder:
        dataset = question_set(Path(folder, "scenes"), 1, 1, EPISODES)
        rounds = [
            [measure(dataset, Path(folder, f"{n}-{own}"), own) for own in (True, False)]
            for n in range(ROUNDS)
        ]
    (here, here_start), (worker, worker_start) = (
        map(statistics.median, zip(*way, strict=True)) for way in zip(*rounds, strict=True)
    )
    print(f"A step: {here:.2f} ms in this process, {worker:.2f} ms in a worker: {worker - here:+.2f} ms.")
    print(f"Starting the worker: {worker_start - here_start:.1f} s, once.")


if __name__ == "__main__":
    main()
