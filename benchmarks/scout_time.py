"""How long a scout episode takes with the call cache off. Run it on an idle machine.

    python benchmarks/scout_time.py runs/table [--limit N] [--against OTHER_CLONE]

It takes the table's template questions. One worker has every core. The first episode, which loads the models,
is left out. With --against, another release is timed on the same questions.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from table import ONE_OF_EACH_TYPE, scenes_of

from express_eqa.runs.folder import RunFolder


def describe(path):
    folder = RunFolder(path)
    ids = [question.id for question in folder.questions][1:]
    episodes = [folder.summary(id).seconds for id in ids]
    steps = [step for id in ids for step in folder.steps(id).steps]
    own = [1000 * (step.agent_seconds - sum(call.seconds for call in step.calls)) for step in steps]
    harness = [1000 * step.harness_seconds for step in steps]
    return (
        f"{len(ids)} episodes: mean {np.mean(episodes):.2f} s, longest {max(episodes):.1f} s. "
        f"{len(steps)} steps: {np.mean(own):.1f} ms in the agent outside its models "
        f"(95th percentile {np.percentile(own, 95):.1f}), and {np.mean(harness):.1f} ms in the harness"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--limit", type=int, default=len(ONE_OF_EACH_TYPE))
    parser.add_argument("--against", type=Path)
    options = parser.parse_args()
    houses = scenes_of("templates", options.out)
    chosen = [word for id in ONE_OF_EACH_TYPE[: options.limit] for word in ("--id", id)]
    for clone in filter(None, (Path(__file__).parents[1], options.against)):
        with tempfile.TemporaryDirectory() as out:
            arguments = [houses, "--scenes", houses, "--out", out, "--agent", "scout", *chosen]
            command = [sys.executable, "-m", "express_eqa", "run", *arguments, "--no-score"]
            environment = os.environ | {"PYTHONPATH": str(clone / "src")}
            subprocess.run(
                [*command, "--set", "models.cache=false"], env=environment, check=True, capture_output=True
            )
            print(f"{clone}: {describe(out)}", flush=True)


if __name__ == "__main__":
    main()
