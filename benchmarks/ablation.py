"""What each of the scout's main parts buys, on the table's generated houses, with evidence grounding.

    python benchmarks/ablation.py runs/table

It shares its houses and the whole scout's run with `table.py`. The same command resumes.
"""

import argparse
from pathlib import Path

from table import eqa, question_sets, run

WITHOUT = {
    "room-belief": "room_belief=false",
    "approach": "approach=false",
    "zoom": "zoom=false",
    "walking-cost": "step_cost=1000",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    root, whole = question_sets(options.out)["generated"], options.out / "generated" / "scout"
    run("scout", root, whole, options.workers)
    for part, setting in WITHOUT.items():
        folder = options.out / "ablation" / f"without-{part}"
        run("scout", root, folder, options.workers, "--set", f"agent.scout.{setting}")
        print(f"\n## Without {part}\n", flush=True)
        eqa("compare", whole, folder, "--judge", "local", "--grounding", "evidence", "--format", "markdown")


if __name__ == "__main__":
    main()
