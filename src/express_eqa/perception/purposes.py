"""Which things serve a need, by how close the need is in meaning to needs whose means are known."""

from functools import cache

import numpy as np

from express_eqa.base.geometry import Floats
from express_eqa.models.protocols import Models
from express_eqa.perception.grammar.examples import examples
from express_eqa.perception.household import KINDS, usual_name
from express_eqa.text.rooms import lookalikes

_LEAST_FIT = 0.05
"""Below this, the need is none that is known."""
_AS_GOOD, _WILL_DO = 0.55, 0.25
_IN_THAT_ROOM = 1.4
_MOST = 4


def things_for(need: str, models: Models, room: str | None = None) -> list[str]:
    """The likeliest first. Empty where nothing listed fits."""
    from sklearn.kernel_ridge import KernelRidge

    embedding, (needs, means) = models.sentences(), _known_needs()
    # Squared likeness leans on the nearest needs, and ignores what all such questions share.
    ridge = KernelRidge(alpha=0.5, kernel="poly", degree=2, gamma=1, coef0=0)
    [fit] = ridge.fit(embedding.embed_texts(needs, fixed=True), means).predict(embedding.embed_texts([need]))
    if room:
        fit *= [1 if lookalikes(room).isdisjoint(kind.rooms) else _IN_THAT_ROOM for kind in KINDS]
    order = np.argsort(-fit, kind="stable")[:_MOST]
    # The best thing may not be in the room that is named.
    least = max((_WILL_DO if room else _AS_GOOD) * fit.max(), _LEAST_FIT)
    return [KINDS[n].name for n in order if fit[n] > least]


@cache
def _known_needs() -> tuple[list[str], Floats]:
    """Each as a question, and (needs, kinds): how well each kind of thing meets it."""
    known: dict[str, list[str]] = {}
    for kind in KINDS:
        for use in kind.uses:
            known.setdefault(f"What can I use to {use}?", []).append(kind.name)
    known |= {each.question: list(map(usual_name, each.means)) for each in examples() if each.means}
    means = [
        [0.5 * (k.name in names) + 0.5 * (k.name == names[0]) for k in KINDS] for names in known.values()
    ]
    return list(known), np.array(means, np.float32)
