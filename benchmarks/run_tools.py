"""What the benchmarks of whole runs share."""

import itertools
import os
import subprocess
import sys
import time
from pathlib import Path

from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.writing import write_questions

REPOSITORY = Path(__file__).parents[1]
FIRST_SEED = 1000


def start_eqa(*arguments):
    command = [sys.executable, "-m", "express_eqa", *map(str, arguments)]
    environment = os.environ | {"OPENAI_API_KEY": "none"}
    return subprocess.Popen(command, cwd=REPOSITORY, env=environment, stdout=subprocess.PIPE, text=True)


def eqa(*arguments):
    """The command's output and the seconds that it took, start-up included. A failed episode is an error."""
    began = time.perf_counter()
    process = start_eqa(*arguments)
    output = process.communicate()[0]
    if process.returncode:
        sys.exit(f"eqa {arguments[0]} exited with {process.returncode}:\n{output}")
    return output, time.perf_counter() - began


def question_set(root, houses, scenes, count):
    """Generate `houses`, and deal their questions out again and again, to `count` in `scenes` scenes.

    Each scene is a link to one of the houses, so it is loaded afresh.
    """
    eqa("houses", "--count", houses, "--seed", FIRST_SEED, "--out", root)
    by_house = {}
    for question in read_questions(root):
        by_house.setdefault(question.scene_id, []).append(question)
    supplies = []
    for scene, house in zip(range(scenes), itertools.cycle(by_house)):
        (root / f"scene-{scene}").symlink_to(root / house)
        supplies.append(itertools.cycle(by_house[house]))
    questions = [
        next(supplies[n % scenes]).model_copy(update={"id": str(n), "scene_id": f"scene-{n % scenes}"})
        for n in range(count)
    ]
    write_questions(root / "many.json", questions)
    return root / "many.json"
