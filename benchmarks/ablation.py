"""What each of the scout's parts buys, with evidence grounding.

    python benchmarks/ablation.py runs/table [--without PART ...]

It shares its houses and the whole scout's runs with `table.py`. The same command resumes.
"""

import argparse
from pathlib import Path

from table import evidence_row, run

import express_eqa as eqa

PARTS = {
    "descriptions": "free-worded",
    "close_ups": "free-worded",
    "stairs": "other-storey",
    "room_belief": "free-worded",
    "approach": "free-worded",
    "zoom": "free-worded",
}
"""Each switch under `agent.scout`, and the set that it is measured on."""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--without", nargs="+", default=list(PARTS), choices=PARTS)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    for part in options.without:
        same = PARTS[part], "scout", options.out
        whole = run(*same, workers=options.workers)
        reduced = run(*same, f"without-{part}", {f"agent.scout.{part}": False}, workers=options.workers)
        print(f"\n## Without {part}\n\n{evidence_row(whole)}\n{evidence_row(reduced)}\n")
        print(
            eqa.format_comparison(eqa.compare([whole, reduced], "local", "evidence"), "markdown"), flush=True
        )


if __name__ == "__main__":
    main()
