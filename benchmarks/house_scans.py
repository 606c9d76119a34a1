"""How the frames of scanned houses compare with those of clean houses and of real scans.

python benchmarks/house_scans.py CLEAN_SET SCANNED_SET --real FOLDER_OF_JPEGS
"""

import argparse
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image

from express_eqa.benchmarks.reading import read_questions
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator


def goal_views(root):
    for scene_id, questions in groupby(read_questions(root), lambda question: question.scene_id):
        simulator = Simulator.open(locate_scene(root, scene_id))
        yield from (simulator.render(question.goal).rgb for question in questions)


def describe(name, frames):
    """Real frames come without depth, so a hole is a black pixel. Detail is the step to the next pixel."""
    rows = [
        ((rgb.max(axis=2) <= 4).mean(), rgb.mean(), np.abs(np.diff(rgb.mean(axis=2))).mean())
        for rgb in frames
    ]
    holes, brightness, detail = np.array(rows).T
    print(
        f"{name:<10}{len(rows):>7}{holes.mean():>8.2%}{(holes > 0.01).mean():>16.0%}"
        f"{brightness.mean():>12.0f}{detail.mean():>8.1f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="Folders that `eqa houses` wrote.")
    parser.add_argument("--real", type=Path, help="Frames of real scans, 512 pixels wide.")
    options = parser.parse_args()
    print(f"{'':<10}{'Frames':>7}{'Black':>8}{'Over 1% black':>16}{'Brightness':>12}{'Detail':>8}")
    for root in options.sets:
        describe(root.name, goal_views(root))
    if options.real:
        describe("real", (np.array(Image.open(path).convert("RGB")) for path in options.real.glob("*.jpg")))


if __name__ == "__main__":
    main()
