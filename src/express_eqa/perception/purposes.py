"""Which things serve a need, by how close the need is in meaning to what each is used for."""

import numpy as np

from express_eqa.models.protocols import Models
from express_eqa.perception.household import KINDS
from express_eqa.text.phrases import sentences

_USE = "What can I use to {use}? The {name}."
_LEAST_LIKENESS = 0.25
"""Below this, the need is none that is listed."""
_AS_GOOD = 0.06
_MOST = 4


def things_for(need: str, models: Models) -> list[str]:
    """The likeliest first. Empty where nothing listed fits."""
    uses = [(kind, use) for kind in KINDS for use in kind.uses]
    embedding = models.sentences()
    known = embedding.embed_texts([_USE.format(use=use, name=kind.name) for kind, use in uses], fixed=True)
    # What all such questions share would swamp what tells them apart.
    known = known - known.mean(axis=0) / 2
    whole, asking = embedding.embed_texts([need, sentences(need)[0]])
    likeness = known @ (0.7 * whole + 0.3 * asking) / np.linalg.norm(known, axis=1)
    order = np.argsort(-likeness, kind="stable")
    best = likeness[order[0]]
    if best < _LEAST_LIKENESS:
        return []
    return list(dict.fromkeys(uses[i][0].name for i in order if likeness[i] > best - _AS_GOOD))[:_MOST]
