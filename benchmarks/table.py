"""The results: each agent on each question set, with both groundings.

    python benchmarks/table.py runs/table [--sets NAME ...] [--agents NAME ...]

The same command resumes. Without --agents, each set gets the agents that the manual reports, which takes
about an hour of two cores. The small house is left out when the outside test data is absent. Tables go to
standard output, as Markdown.
"""

import argparse
import logging
import os
from dataclasses import dataclass, field
from pathlib import Path

import express_eqa as eqa

HERE = Path(__file__).parent
DATA = Path(os.environ.get("EQA_TEST_DATA", HERE.parents[1] / "shared" / "data"))
HOUSES = {
    "free-houses": {"seed": 4103, "count": 5},
    "tuning-houses": {"seed": 500, "count": 10},
    "houses": {"seed": 2000, "count": 8},
    "scanned-houses": {"seed": 2000, "count": 8, "scan": True},
    "tall-houses": {"seed": 2000, "count": 4, "storeys": 2},
}
ONE_OF_EACH_TYPE = [str(number) for number in range(8 * 14) if number % 14 < 7]
IN_FOUR_HOUSES = ONE_OF_EACH_TYPE[:28]
ON_THE_OTHER_STOREY = [str(number) for number in range(1, 4 * 14, 2)]
HM_EQA_CAMERA = {"width": 640, "height": 480, "hfov_degrees": 120, "tilt_degrees": -30}
EXPLORERS = ("scout", "fine-eqa")
WITH_BOUNDS = (*EXPLORERS, "goal-view", "stay", "blind")


@dataclass(frozen=True)
class QuestionSet:
    houses: str
    agents: tuple[str, ...]
    questions: Path | None = None
    ids: list[str] | None = None
    overrides: dict = field(default_factory=dict)


SETS = {
    "free-worded": QuestionSet("free-houses", WITH_BOUNDS, HERE / "free_worded" / "questions.json"),
    "several-rooms": QuestionSet("free-houses", ("scout", "blind"), HERE / "free_worded" / "several.json"),
    "tuning": QuestionSet("tuning-houses", ("scout",), HERE / "free_worded" / "tuning" / "questions.json"),
    "templates": QuestionSet("houses", WITH_BOUNDS, ids=ONE_OF_EACH_TYPE),
    "small-house": QuestionSet("small-house", WITH_BOUNDS),
    "scanned": QuestionSet("scanned-houses", EXPLORERS, ids=IN_FOUR_HOUSES),
    "before-scanning": QuestionSet("houses", ("scout",), ids=IN_FOUR_HOUSES),
    "other-storey": QuestionSet("tall-houses", ("scout",), ids=ON_THE_OTHER_STOREY),
    "hm-eqa-camera": QuestionSet(
        "houses",
        EXPLORERS,
        ids=IN_FOUR_HOUSES,
        overrides={f"protocol.camera.{key}": value for key, value in HM_EQA_CAMERA.items()},
    ),
}


def scenes_of(name, out):
    """The folder of a set's houses, made if need be. None for outside data that is absent."""
    houses = SETS[name].houses
    if houses not in HOUSES:
        return DATA / houses if (DATA / houses).is_dir() else None
    if not (out / houses / "questions.json").exists():
        eqa.make_houses(out / houses, **HOUSES[houses])
    return out / houses


def run(name, agent, out, folder=None, overrides=None, **options):
    """Run one agent on one set, unscored, into `out/name/folder`."""
    chosen, scenes = SETS[name], scenes_of(name, out)
    settings = eqa.load_settings(overrides={"keep_frames": "last"} | chosen.overrides | (overrides or {}))
    where = {"scenes": scenes, "out": out / name / (folder or agent), "ids": chosen.ids}
    return eqa.run(
        chosen.questions or scenes, agent=agent, settings=settings, score=False, **where, **options
    ).path


def evidence_row(path):
    rows = eqa.results([path])
    misses = [row for row in rows if row["evidence_seen"] is False]
    sure = sum((row["confidence"] or 0) >= 0.5 for row in misses)
    seen = sum(bool(row["evidence_seen"]) for row in rows)
    return f"| `{path.name}` | {seen} of {len(rows)} ({seen / len(rows):.0%}) | {sure} of {len(misses)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument(
        "--sets", nargs="+", default=[name for name in SETS if name != "tuning"], choices=SETS
    )
    parser.add_argument("--agents", nargs="+")
    parser.add_argument(
        "--groundings", nargs="*", default=["model", "evidence"], help="None leaves scoring out."
    )
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--limit", type=int)
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("express_eqa").setLevel(logging.INFO)
    for name in (name for name in options.sets if scenes_of(name, options.out)):
        agents, scale = (
            options.agents or SETS[name].agents,
            {"workers": options.workers, "limit": options.limit},
        )
        runs = [run(name, agent, options.out, **scale) for agent in agents]
        print(f"\n## {name}\n\n| Agent | Ended on the evidence | Confident misses |\n|---|---|---|")
        print(*map(evidence_row, runs), sep="\n", flush=True)
        for grounding in options.groundings:
            for path in runs:
                eqa.score(path, "local", grounding)
            print(f"\n{eqa.format_comparison(eqa.compare(runs), 'markdown')}", flush=True)


if __name__ == "__main__":
    main()
