"""Fit the local judge's coefficients, and rewrite its `fitted.json`.

python benchmarks/fit_judge.py OPENEQA_MARKS EXPRESS_BENCH_MARKS

Both files are as for `eqa judges test --marked`. The questions that `--held-out` keeps are not used.
The second gives only the cuts of its scale. New coefficients are a new revision: raise `LocalJudge.version`.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from express_eqa.models.hub import ModelHub
from express_eqa.scoring.audit.marked import is_held_out, read_marked
from express_eqa.scoring.judges.correctness import Marker
from express_eqa.scoring.judges.fitted import (
    DOUBT,
    PATH,
    Cuts,
    Fitted,
    Linear,
    Reading,
    grade_of,
    is_right,
    log_odds,
)
from express_eqa.scoring.judges.marks import RIGHT

SOURCE = (
    "Fitted on gpt-4o's marks of six systems' answers, from SamuelCahyawijaya/open-eqa (MIT), to "
    "questions by OpenEQA's authors. The cuts of EXPRESS-Bench's scale are from the run reported in "
    "fulanya55/EXPRESS-Bench."
)
PENALTY = 3.0
"""On the squares of the standardised weights."""
LEAST_ON_EXPRESS_BENCH = -1.5
"""Its judge sees the frame, and so passes many answers that neither say nor contradict the reference."""


def readings(path, scale, marker):
    """The readings and real marks of the answers that no rule marks."""
    rows, marks = [], []
    for question, _, response, mark in read_marked(path, scale):
        if not is_held_out(question.question):
            found = marker.read(
                question.question, (question.answer, *question.extra_answers), response, scale
            )
            if isinstance(found, Reading):
                rows.append(found)
                marks.append(mark)
    return rows, np.array(marks)


def regress(rows, targets, logistic):
    values = np.array([list(row.values()) for row in rows])
    mean, spread = values.mean(0), values.std(0) + 1e-9
    table = np.column_stack([(values - mean) / spread, np.ones(len(rows))])

    def loss(weights):
        scores, penalised = table @ weights, np.append(weights[:-1], 0)
        errors = (expit(scores) if logistic else scores) - targets
        misfit = (np.logaddexp(0, scores) - targets * scores).sum() if logistic else errors @ errors / 2
        return misfit + PENALTY * penalised @ penalised / 2, table.T @ errors + PENALTY * penalised

    *weights, intercept = minimize(loss, np.zeros(table.shape[1]), jac=True, method="L-BFGS-B").x
    weights = weights / spread
    return Linear(
        intercept=round(intercept - weights @ mean, 4),
        weights=dict(zip(rows[0], weights.round(4).tolist(), strict=True)),
    )


def cuts(found, marks, odds, grade, least):
    """Those with which we give each mark, within right and within wrong, as often as the real judge does."""
    passed = np.array([is_right(reading, odds(reading), least) for reading in found])
    grades = np.array([grade_of(reading, grade) for reading in found])
    good, bad = marks[marks >= RIGHT], marks[marks < RIGHT]
    two, three = np.quantile(grades[~passed], [np.mean(bad < 2), np.mean(bad < 3)]).round(3)
    # A grade of 0 stands for an unrelated answer, which is 1 however many of them there are.
    two, three = max(two, 0.001), max(three, 0.001)
    return Cuts(
        right=least, two=two, three=three, five=np.quantile(grades[passed], np.mean(good < 5)).round(3)
    )


def fit(openeqa, express_bench):
    found, marks = openeqa
    rows, passed = [reading.features for reading in found], 1.0 * (marks >= RIGHT)
    right, grade = regress(rows, passed, logistic=True), regress(rows, marks, logistic=False)
    doubtful = [index for index, row in enumerate(rows) if abs(right(row)) < DOUBT]
    further = [{"odds": right(rows[index]), **found[index].backward()} for index in doubtful]
    second_look = regress(further, passed[doubtful], logistic=True)
    odds = partial(log_odds, right=right, second_look=second_look)
    by_scale = {
        "openeqa": cuts(*openeqa, odds, grade, 0.0),
        "express-bench": cuts(*express_bench, odds, grade, LEAST_ON_EXPRESS_BENCH),
    }
    return Fitted(source=SOURCE, right=right, second_look=second_look, grade=grade, cuts=by_scale)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("openeqa", type=Path)
    parser.add_argument("express_bench", type=Path)
    options = parser.parse_args()
    hub = ModelHub()
    marker = Marker(hub.entailment(), hub.sentences())
    openeqa = readings(options.openeqa, "openeqa", marker)
    fitted = fit(openeqa, readings(options.express_bench, "express-bench", marker))
    PATH.write_text(fitted.model_dump_json(indent=2) + "\n")
    print(f"Fitted on {len(openeqa[0])} answers. Wrote {PATH}")


if __name__ == "__main__":
    main()
