"""The results table: every agent on the small house and on unseen generated houses, with both groundings.

    python benchmarks/table.py runs/table

It takes roughly an hour of two cores. The same command resumes. The small house is left out when the outside
test data is absent. Tables go to standard output, as Markdown.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

AGENTS = [
    "fine-eqa", "goal-view", "spin", "stay", "scout", "frontier", "goal-oriented", "random",
    "blind", "multi-frame", "socratic",
]  # fmt: skip
HOUSES = ["--count", 8, "--seed", 2000, "--questions", 7]


def eqa(*arguments):
    subprocess.run([sys.executable, "-m", "express_eqa", *map(str, arguments)], check=True)


def question_sets(out):
    """Each set's name, and the folder that holds its scenes and questions."""
    data = Path(os.environ.get("EQA_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (out / "houses" / "questions.json").exists():
        eqa("houses", *HOUSES, "--out", out / "houses")
    sets = {"small-house": data / "small-house", "generated": out / "houses"}
    return {name: root for name, root in sets.items() if root.is_dir()}


def run(agent, root, out, workers, *options):
    common = ["--scenes", root, "--agent", agent, "--out", out, "--workers", workers, "--no-score"]
    eqa("run", root / "questions.json", *common, *options)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--agents", nargs="+", default=AGENTS, choices=AGENTS)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--no-score", action="store_true")
    options = parser.parse_args()
    sets = question_sets(options.out)
    for agent in options.agents:
        for name, root in sets.items():
            run(agent, root, options.out / name / agent, options.workers)
    for name in () if options.no_score else sets:
        for grounding in ("evidence", "model"):
            print(f"\n## {name}, {grounding} grounding\n", flush=True)
            runs = [options.out / name / agent for agent in options.agents]
            eqa("compare", *runs, "--judge", "local", "--grounding", grounding, "--format", "markdown")


if __name__ == "__main__":
    main()
