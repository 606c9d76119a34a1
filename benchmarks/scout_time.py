"""How long the scout takes on the table's questions, with the call cache off. Run it on an idle machine.

    python benchmarks/scout_time.py runs/table

One worker has every core. An episode's time includes any loading of models, but not of its scene.
"""

import argparse
from pathlib import Path

import numpy as np
from table import question_sets, run

from express_eqa.runs.folder import RunFolder


def describe(path):
    folder = RunFolder(path)
    ids = [question.id for question in folder.questions]
    episodes = [folder.summary(id).seconds for id in ids]
    steps = [step for id in ids for step in folder.steps(id).steps]
    own = [1000 * (step.agent_seconds - sum(call.seconds for call in step.calls)) for step in steps]
    harness = [1000 * step.harness_seconds for step in steps]
    return (
        f"{len(ids)} episodes: mean {np.mean(episodes):.1f} s, longest {max(episodes):.1f} s. "
        f"{len(steps)} steps: {np.mean(own):.1f} ms in the agent outside its models "
        f"(95th percentile {np.percentile(own, 95):.1f}), and {np.mean(harness):.1f} ms in the harness"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    for name, root in question_sets(out).items():
        run("scout", root, out / "timing" / name, 1, "--set", "models.cache=false")
        print(f"{name}: {describe(out / 'timing' / name)}", flush=True)


if __name__ == "__main__":
    main()
