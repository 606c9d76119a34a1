"""How honest the scout's confidence is in finished runs, and the weights that would fit them best.

    python benchmarks/confidence.py RUN [RUN ...]

Fit on one set of questions and check on another. Only episodes that are scored by their last view count.
"""

import argparse
from itertools import pairwise

import numpy as np
from sklearn.linear_model import LogisticRegression

from express_eqa.agents.scout.confidence import WEIGHTS
from express_eqa.runs.folder import RunFolder

BANDS = (0, 0.5, 0.75, 0.9, 1.01)


def fit(cues, seen):
    """The weights of `agents/scout/confidence.py`, from the episodes that ended on a lead."""
    rows = [
        ([own[f"Cue: {name}"] for name in WEIGHTS], hit) for own, hit in zip(cues, seen, strict=True) if own
    ]
    model = LogisticRegression(fit_intercept=False).fit(*zip(*rows, strict=True))
    return {name: round(float(weight), 2) for name, weight in zip(WEIGHTS, model.coef_[0], strict=True)}


def episodes(path):
    run = RunFolder(path)
    for question, summary in run.episodes():
        if question.goal and summary.evidence_seen is not None and summary.confidence is not None:
            numbers = run.steps(question.id).steps[-1].numbers
            cues = {name: value for name, value in numbers.items() if name.startswith("Cue")}
            yield cues, summary.confidence, summary.evidence_seen


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="+")
    cues, *columns = zip(*(row for path in parser.parse_args().runs for row in episodes(path)), strict=True)
    confidences, seen = np.array(columns, float)
    print("| Confidence | Episodes | Mean confidence | Ended on the evidence |\n|---|---|---|---|")
    for low, high in pairwise(BANDS):
        if (band := (confidences >= low) & (confidences < high)).any():
            means = f"{confidences[band].mean():.2f} | {seen[band].mean():.2f}"
            print(f"| {low} to {min(high, 1)} | {band.sum()} | {means} |")
    misses = confidences[seen == 0]
    print(f"\nConfident misses: {(misses >= 0.5).sum()} of {len(misses)}.")
    print(f"Brier score: {np.mean((confidences - seen) ** 2):.3f}; {seen.var():.3f} for the best constant.")
    print(f"Best weights here: {fit(cues, seen)}")


if __name__ == "__main__":
    main()
