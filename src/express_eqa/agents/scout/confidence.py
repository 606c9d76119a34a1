"""The probability that a view shows what was asked about."""

import numpy as np
from scipy.special import expit, logit

from express_eqa.agents.scout.leads import Lead
from express_eqa.agents.scout.search import Finding, Search
from express_eqa.agents.scout.storey import Storey
from express_eqa.agents.scout.views import View

WEIGHTS = {"always": 1.08, "score": 0.45, "rival": -1.11, "view": 0.95, "several": -0.8}
"""Of a logistic regression. `benchmarks/confidence.py` fits them, and checks them on other runs."""


def finding_of(search: Search, lead: Lead, view: View, storey: Storey) -> Finding:
    cues = _cues(search, lead, view)
    odds = sum(weight * cues[name] for name, weight in WEIGHTS.items())
    return Finding(view, storey, lead, float(expit(odds)), cues)


def _cues(search: Search, lead: Lead, view: View) -> dict[str, float]:
    """What makes it likelier, or less likely, that this view of this lead holds the evidence."""
    rivals = [other.score for other in search.leads if not other.is_near(lead.centre, 2.0)]
    return {
        "always": 1.0,
        "score": float(logit(np.clip(lead.score, 0.02, 0.95))),
        "rival": max(rivals, default=0.0) / max(lead.score, 0.02),
        "view": view.quality_for(lead.points),
        "several": float(search.plan.action == "count" or search.target.several),
    }
