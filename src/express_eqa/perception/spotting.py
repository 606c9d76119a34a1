"""Where in a frame a plan's things are, patch by patch."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import ndimage

from express_eqa.base.geometry import Floats
from express_eqa.perception.colours import colour_weights
from express_eqa.perception.household import KINDS, kind_of, usual_name
from express_eqa.perception.plan import Landmark, Target
from express_eqa.perception.recogniser import Recogniser
from express_eqa.perception.windows import EmbeddedView
from express_eqa.text.phrases import last_noun

SECOND_CHOICE = 1.5
"""The log odds against the second of several names. Later ones lose a little more."""
_ANOTHER_KIND = 0.2
"""By how much another kind of the same thing must match better to count against a patch."""
_COLOUR_SHARES, _COLOUR_ODDS = (0.0, 0.03, 0.2), (-2.0, 0.0, 0.4)


@dataclass(frozen=True)
class Sought:
    """A thing as it is looked for. Equal ones give equal odds, so that these can be kept."""

    names: tuple[str, ...] = ()
    """Any of them will do, the first best. With none, any thing of that colour will."""
    colour: str | None = None
    need: str | None = None
    """A question that the thing would answer, where its name is not known."""

    @classmethod
    def of(cls, thing: Target | Landmark) -> "Sought":
        others = thing.alternatives if isinstance(thing, Target) else ()
        return cls(tuple(name.lower() for name in (thing.name, *others) if name), thing.colour)

    @property
    def usual_names(self) -> list[str]:
        return [usual_name(name) for name in self.names]

    @property
    def is_small(self) -> bool:
        kind = kind_of(self.names[0]) if self.names else None
        return kind is not None and kind.place == "top"

    def odds(self, view: EmbeddedView, recogniser: Recogniser) -> Floats:
        """For each patch, the log odds that it shows this."""
        if self.names:
            odds = np.max(
                [
                    each - SECOND_CHOICE * math.sqrt(n)
                    for n, each in enumerate(self.by_name(view, recogniser))
                ],
                0,
            )
        elif self.need:
            odds = recogniser.locate_by_purpose(view, self.need)
        else:
            odds = recogniser.locate_any(view)
        return np.asarray(odds + colour_odds(view, self.colour))

    def by_name(self, view: EmbeddedView, recogniser: Recogniser) -> list[Floats]:
        def best_of(texts: Iterable[str]) -> Floats:
            allies = (*self.usual_names, *self.names)
            return np.asarray(np.max([recogniser.locate(view, text, allies) for text in texts], axis=0))

        found = []
        for name, usual in zip(self.names, self.usual_names, strict=True):
            # The given name is kept beside the usual one, which may be broader: a tap is not a whole sink.
            odds = best_of({usual, name})
            others = _others_of_its_kind(usual) - set(self.usual_names)
            doubt = np.clip(1.5 * (best_of(others) - odds - _ANOTHER_KIND), 0, 2) if others else 0
            if others and self.is_small and kind_of(last_noun(usual)):
                odds = np.maximum(odds, best_of([last_noun(usual)]))
            found.append(odds - doubt)
        return found


@cache
def _others_of_its_kind(name: str) -> frozenset[str]:
    """A floor lamp, for a table lamp. Nothing, for just a lamp."""
    specific = [kind.name for kind in KINDS if " " in kind.name and last_noun(kind.name) == last_noun(name)]
    return frozenset(specific) - {name} if name in specific else frozenset()


def colour_odds(view: EmbeddedView, colour: str | None) -> Floats:
    """What each patch's pixels add to the log odds that it shows a thing of that colour."""
    weights = colour_weights(colour) if colour else None
    if weights is None:
        return np.zeros(view.blankness.shape)
    shares = view.colours @ weights
    # A patch takes on the meaning of a thing that only borders on it.
    shares = np.maximum(shares, 0.15 * ndimage.maximum_filter(shares, 3))
    return np.asarray(np.interp(shares, _COLOUR_SHARES, _COLOUR_ODDS))
