"""How honest the scout's confidence is in finished runs, and the coefficients that would fit them best.

    python benchmarks/confidence.py RUN [RUN ...]

Fit on one set of questions and check on another. Only episodes that are scored by their last view count.
"""

import argparse
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, logit

from express_eqa.runs.folder import RunFolder

BANDS = (0, 0.5, 0.75, 0.85, 1.01)


def fit(scores, seen):
    """The slope and the intercept of `agents/scout/confidence.py`."""
    odds, signs = logit(np.clip(scores, 0.02, 0.95)), 2 * np.asarray(seen) - 1
    return minimize(lambda line: -log_expit(signs * (line[0] * odds + line[1])).sum(), (1, 0)).x


def episodes(path):
    run = RunFolder(path)
    for question, summary in run.episodes():
        if question.goal and summary.evidence_seen is not None and summary.confidence is not None:
            score = max(run.steps(question.id).steps[-1].numbers.values(), default=0)
            yield score, summary.confidence, summary.evidence_seen


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="+")
    scores, confidences, seen = np.array(
        [row for path in parser.parse_args().runs for row in episodes(path)]
    ).T
    print("| Confidence | Episodes | Mean confidence | Ended on the evidence |\n|---|---|---|---|")
    for low, high in pairwise(BANDS):
        if (band := (confidences >= low) & (confidences < high)).any():
            means = f"{confidences[band].mean():.2f} | {seen[band].mean():.2f}"
            print(f"| {low} to {min(high, 1)} | {band.sum()} | {means} |")
    misses = confidences[seen == 0]
    print(f"\nConfident misses: {(misses >= 0.5).sum()} of {len(misses)}.")
    print(f"Brier score: {np.mean((confidences - seen) ** 2):.3f}; {seen.var():.3f} for the best constant.")
    print("Best slope and intercept here: {:.2f}, {:.2f}.".format(*fit(scores, seen)))


if __name__ == "__main__":
    main()
