"""Where in a frame a plan's things are, patch by patch."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from express_eqa.base.geometry import Floats
from express_eqa.perception.colours import colour_weights
from express_eqa.perception.household import kind_of, usual_name
from express_eqa.perception.plan import Landmark, Target
from express_eqa.perception.recogniser import Recogniser
from express_eqa.perception.windows import EmbeddedView

_SECOND_CHOICE = 0.5
"""The log odds against each alternative, from the one before it."""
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
                [each - _SECOND_CHOICE * n for n, each in enumerate(self.by_name(view, recogniser))], 0
            )
        elif self.need:
            odds = recogniser.locate_by_purpose(view, self.need)
        else:
            odds = recogniser.locate_any(view)
        return np.asarray(odds + colour_odds(view, self.colour))

    def by_name(self, view: EmbeddedView, recogniser: Recogniser) -> list[Floats]:
        return [
            np.max(
                [recogniser.locate(view, text, (*self.usual_names, name)) for text in self._texts(name)],
                axis=0,
            )
            for name in self.names
        ]

    def _texts(self, name: str) -> list[str]:
        # A listed name is kept beside the usual one, which may be broader: a tap is not all of a sink.
        return list(dict.fromkeys([usual_name(name), name]))


def colour_odds(view: EmbeddedView, colour: str | None) -> Floats:
    """What each patch's pixels add to the log odds that it shows a thing of that colour."""
    weights = colour_weights(colour) if colour else None
    if weights is None:
        return np.zeros(view.blankness.shape)
    shares = view.colours @ weights
    # A patch takes on the meaning of a thing that only borders on it.
    shares = np.maximum(shares, 0.15 * ndimage.maximum_filter(shares, 3))
    return np.asarray(np.interp(shares, _COLOUR_SHARES, _COLOUR_ODDS))
