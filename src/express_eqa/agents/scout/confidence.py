"""The probability that a view shows what was asked about."""

import numpy as np
from scipy.special import expit, logit

_SLOPE, _INTERCEPT = 0.67, 0.06
"""On the log odds of a lead's score. `benchmarks/confidence.py` fits them, and checks them on other runs."""


def confidence_in(score: float) -> float:
    return float(expit(_SLOPE * logit(np.clip(score, 0.02, 0.95)) + _INTERCEPT))
