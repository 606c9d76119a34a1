"""The probability that a view shows what was asked about."""

import numpy as np
from scipy.special import expit, logit

from express_eqa.agents.scout.leads import Lead
from express_eqa.agents.scout.search import Search
from express_eqa.agents.scout.views import View

_WEIGHTS = np.array([0.0, 1.0, 0.0, 0.0, 0.0])


def confidence_features(search: Search, lead: Lead, view: View) -> list[float]:
    rival = max((other.score for other in search.leads if not other.is_near(lead.centre, 3)), default=0.0)
    return [
        1.0,
        float(logit(np.clip(lead.score, 0.02, 0.95))),
        min(rival / lead.score, 1.0),
        view.quality_for(lead.points),
        float(search.clues.by_landmark),
    ]


def confidence_in(search: Search, lead: Lead, view: View) -> float:
    return float(expit(_WEIGHTS @ confidence_features(search, lead, view)))
