"""What the memory adds to a frame for the answerer: where in it the target is to be expected."""

import numpy as np
from scipy.spatial import KDTree

from express_eqa.agents.scout.memory import Memory
from express_eqa.agents.scout.search import Finding, Search
from express_eqa.agents.scout.views import View
from express_eqa.base.geometry import Floats
from express_eqa.perception.plan import Relation
from express_eqa.perception.sighting import Sighting

_OWN_REACH, _LANDMARK_REACH = 0.3, 1.0
"""How far from its lead a target may show, where the lead is the target and where it is its landmark."""
_FELLOW = 0.4


def sighting_of(search: Search, finding: Finding, memory: Memory) -> Sighting:
    view: View = finding.view
    lead, expected = finding.lead, [search.target.room] if search.target.room else []
    if lead is None:
        return Sighting(
            search.target, view.embedded, memory.recogniser, points=view.patch_points, certainty=0.0
        )
    counts = search.plan.action == "count" and not search.clues.by_landmark and not search.plan.state
    # Others of its kind are counted too.
    fellows = [other.points for other in search.leads[1:] if counts and other.score > _FELLOW * lead.score]
    gaps = KDTree(np.concatenate([lead.points, *fellows])).query(view.patch_points)[0]
    relation = search.clues.relation
    reach = _LANDMARK_REACH if relation else _OWN_REACH
    return Sighting(
        search.target, view.embedded, memory.recogniser,
        expected=np.clip(3 * (reach - gaps), -3, 0),
        placed=_placing(view.patch_points, relation, lead.points) if relation else None,
        points=view.patch_points,
        room=finding.storey.room_at(lead.front, expected),
        certainty=None if search.clues.by_landmark else lead.score,
    )  # fmt: skip


def _placing(points: Floats, relation: Relation, landmark: Floats) -> Floats:
    """From -4 to 0, the log odds that a thing at each of the (..., 3) points stands so from the landmark."""
    aside = KDTree(landmark[:, ::2]).query(points[..., ::2])[0]
    off_centre = np.linalg.norm(points[..., ::2] - np.median(landmark[:, ::2], axis=0), axis=-1)
    height, (bottom, middle, top) = points[..., 1], np.quantile(landmark[:, 1], (0.15, 0.5, 0.85))
    metres_out = {
        "on": [aside - 0.15, middle - 0.1 - height, height - top - 0.5],
        "above": [aside - 0.35, top + 0.1 - height, 0.2 * (off_centre - 0.3)],
        "under": [aside - 0.45, height - bottom],
        "near": [0.7 * (aside - 0.5), 0.5 * (height - top - 0.6)],
    }[relation]
    return np.asarray(np.maximum(-4 * np.maximum(metres_out, 0).sum(axis=0), -4))
