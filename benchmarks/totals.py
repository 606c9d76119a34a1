"""How often the scout's count over a whole home is right, and the weights that would fit best.

    python benchmarks/totals.py runs/table [--limit HOUSES]

The scout surveys each tuning house once, and counts every kind of thing from that memory. A lead is real if
it lies on an annotated thing of its kind. It takes about 40 s a house.
"""

import argparse
import copy
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from table import scenes_of

import express_eqa as eqa
from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.policy import Scout
from express_eqa.agents.scout.search import Search
from express_eqa.agents.scout.settings import ScoutSettings
from express_eqa.agents.scout.totals import WEIGHTS, Candidate, candidates, distinct
from express_eqa.perception.household import kind_of, usual_name
from express_eqa.perception.plan import Plan, Target
from express_eqa.world.annotations import SceneObject, annotations_path, read_annotations

SETTINGS = ScoutSettings()
UNCOUNTED = {"window", "kitchen counter", "cabinet", "ceiling light", "light switch", "books"}
"""Fittings, and things that the generator makes in runs of no plain number."""
ALSO_ALONE = {"bed", "sofa", "tv", "sink", "toilet", "armchair", "desk", "guitar", "mirror", "trash can"}
"""Counted even where the house has one, so that the weights learn to stop at one."""
MARGIN, SHARE_INSIDE = 0.2, 0.3


@dataclass(frozen=True)
class Tally:
    house: str
    things: list[SceneObject]
    found: list[Candidate]

    def is_real(self, candidate: Candidate) -> bool:
        points = candidate.lead.points
        inside = (
            ((points > np.subtract(thing.min, MARGIN)) & (points < np.add(thing.max, MARGIN))).all(axis=1)
            for thing in self.things
        )
        return any(each.mean() > SHARE_INSIDE for each in inside)

    def is_right(self, weights: dict[str, float]) -> bool:
        return len(distinct(self.found, weights, SETTINGS.counted)) == len(self.things)


def survey(mesh: Path) -> Scout:
    scouts = []

    class Kept(Scout):
        def start(self, task, rng):
            scouts.append(self)
            super().start(task, rng)

    with tempfile.TemporaryDirectory() as out:
        eqa.ask(mesh, "How many beds are there in the whole house?", agent=Kept, out=out)
    return scouts[0]


def tallies_of(mesh: Path) -> list[Tally]:
    surveyed, kinds, tallies = survey(mesh)._memory, defaultdict(list), []
    for thing in read_annotations(annotations_path(mesh)).objects:
        kinds[usual_name(thing.category)].append(thing)
    shared = [
        surveyed.recogniser,
        *(part for view in surveyed.views for part in (view.observation, view.embedded)),
    ]
    for name, things in kinds.items():
        if kind_of(name) and name not in UNCOUNTED and (len(things) > 1 or name in ALSO_ALONE):
            # One kind's close-ups must not help the next.
            memory, target = copy.deepcopy(surveyed, {id(part): part for part in shared}), Target(name=name)
            plan = Plan(question="?", action="count", targets=(target,), whole_home=True, combine="sum")
            search = Search(plan, target, memory, SETTINGS)
            for _ in range(3):
                search.update(effort=4)
            # A tally that kept its search would keep that copy of the memory: gigabytes a house.
            blank = Search(plan, target, Memory(surveyed.recogniser), SETTINGS)
            found = [replace(each, search=blank) for each in candidates(search, memory)]
            tallies.append(Tally(mesh.stem, things, found))
    return tallies


def fit(tallies: list[Tally]) -> dict[str, float]:
    rows = [
        ([each.cues[name] for name in WEIGHTS], own.is_real(each)) for own in tallies for each in own.found
    ]
    model = LogisticRegression(fit_intercept=False).fit(*zip(*rows, strict=True))
    return {name: round(float(weight), 2) for name, weight in zip(WEIGHTS, model.coef_[0], strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--limit", type=int, help="At least 2.")
    options = parser.parse_args()
    meshes = sorted(scenes_of("tuning", options.out).rglob("*.glb"))[: options.limit]
    tallies = [tally for mesh in meshes for tally in tallies_of(mesh)]
    without = {mesh.stem: fit([own for own in tallies if own.house != mesh.stem]) for mesh in meshes}
    print('| Things | Totals | Right | Right when fitted on the other houses | Right by saying "two" |')
    print("|---|---|---|---|---|")
    for least, most in (1, 1), (2, 2), (3, 5):
        own = [tally for tally in tallies if least <= len(tally.things) <= most]
        present = sum(tally.is_right(WEIGHTS) for tally in own)
        refitted = sum(tally.is_right(without[tally.house]) for tally in own)
        twos = sum(len(tally.things) == 2 for tally in own)
        print(f"| {least} to {most} | {len(own)} | {present} | {refitted} | {twos} |")
    print(f"\nBest weights for these {sum(len(tally.found) for tally in tallies)} leads: {fit(tallies)}")


if __name__ == "__main__":
    main()
