"""Seconds that the local judge takes to mark a real answer, with no cache.

python benchmarks/judge_speed.py MARKED_FILE [--answers N]
"""

import argparse
import random
import time
from pathlib import Path

from express_eqa.models.settings import ModelSettings
from express_eqa.scoring.audit.marked import read_marked
from express_eqa.scoring.judges.registry import ConfiguredJudge


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--answers", type=int, default=300)
    options = parser.parse_args()
    answers = read_marked(options.file)
    answers = random.Random(0).sample(answers, min(options.answers, len(answers)))
    judge = ConfiguredJudge("local", ModelSettings(cache=False))
    start = time.perf_counter()
    judge.hub.entailment().infer([("Loading.", "Loaded.")])
    judge.hub.sentences().embed_texts(["Loading."])
    loaded, computed = time.perf_counter(), time.process_time()
    for question, _, response, _ in answers:
        judge.mark(question, response, None)
    print(f"loading: {loaded - start:.1f} s")
    print(f"an answer: {(time.perf_counter() - loaded) / len(answers):.3f} s", end=", ")
    print(f"{(time.process_time() - computed) / len(answers):.3f} s of CPU time")


if __name__ == "__main__":
    main()
