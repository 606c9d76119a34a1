"""A target in one frame: which patches show it, and the part of the frame that a question needs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from express_eqa.base.geometry import Floats, Rgb
from express_eqa.perception.colours import BASIC
from express_eqa.perception.household import kind_of, usual_name
from express_eqa.perception.plan import Relation, Target
from express_eqa.perception.recogniser import BACKGROUND, LABEL_PLACES, LABELS, Recogniser
from express_eqa.perception.spotting import Sought, colour_odds
from express_eqa.perception.windows import PATCHES, EmbeddedView, enlarged, round_peak, window_round
from express_eqa.text.phrases import last_noun

Patches = NDArray[np.bool_]

_EDGE = 1.5
"""A thing ends where its log odds have fallen this far."""
_WORST_PLACE = -3.0
_BELOW_AND_ABOVE = {"on": (0, 1), "above": (-1, 4), "under": (4, -1), "near": (1, 1)}
"""How many patches below and above its landmark a thing may show at no cost."""


@dataclass(frozen=True, eq=False)
class Sighting:
    target: Target
    view: EmbeddedView
    recogniser: Recogniser
    expected: Floats | None = None
    """What the agent's memory adds to each patch's log odds of showing the target or its landmarks."""
    placed: Floats | None = None
    """The same for a patch's place from the first landmark, where the memory has that in 3D."""
    points: Floats | None = None
    """(rows, columns, 3): each patch's place in the world, where the frame came with depth."""
    room: str | None = None
    """The region label that the agent's memory gives."""
    counted: int | None = None
    """How many such things the agent's memory has in that room."""
    certainty: float | None = None
    """From 0 to 1, by the agent's memory: that the target is there at all."""

    @cached_property
    def labels(self) -> Floats:
        return self.recogniser.labels(self.view)

    @cached_property
    def landmarks(self) -> list[Floats]:
        """Each one's log odds by patch."""
        return [
            Sought.of(mark).odds(self.view, self.recogniser) + self._nearness
            for mark in self.target.landmarks
        ]

    @cached_property
    def placing(self) -> Floats:
        """What each patch's place adds to the log odds that it shows the target."""
        odds = self._nearness if self.placed is None else self.placed
        weights = (1, 0.5) if self.placed is None else (0, 0.8)
        for weight, mark, own in zip(weights, self.target.landmarks, self.landmarks, strict=False):
            fits = ndimage.grey_dilation(
                own - own.max(), structure=_reach(mark.relation), mode="constant", cval=-99
            )
            odds = odds + weight * np.clip(fits + 0.7, _WORST_PLACE, 0)
        return odds

    @cached_property
    def candidates(self) -> Floats:
        """(rows, columns, `LABELS`): log odds of each listed thing being a target that has no name."""
        known = {usual_name(mark.name) for mark in self.target.landmarks} | set(
            map(usual_name, self.target.besides)
        )
        nouns = {last_noun(name) for name in known}
        excluded = [name in BACKGROUND or name in known or last_noun(name) in nouns for name in LABELS]
        fit = self.placing + 1.5 * colour_odds(self.view, self.target.colour)
        return np.asarray(self.labels + fit[..., None] - 99 * np.array(excluded) - _out_of_place(self.target))

    @cached_property
    def odds(self) -> Floats:
        if self.target.name is None:
            return np.asarray(self.candidates.max(axis=2))
        return np.asarray(Sought.of(self.target).odds(self.view, self.recogniser) + 0.7 * self.placing)

    @cached_property
    def patches(self) -> Patches:
        return round_peak(self.odds, _EDGE)

    @cached_property
    def landmark_patches(self) -> Patches:
        """Of the first landmark. None are set where there is none."""
        if not self.landmarks:
            return np.zeros((PATCHES, PATCHES), bool)
        return round_peak(self.landmarks[0] - 0.3 * ndimage.distance_transform_edt(~self.patches), _EDGE)

    @property
    def wall_colour(self) -> str:
        """That of the blank patches about eye level."""
        level = slice(PATCHES // 3, PATCHES // 2 + 1)
        return BASIC[
            int(np.tensordot(self.view.blankness[level] + 0.1, self.view.colours[level], 2).argmax())
        ]

    def closer(self) -> "Sighting":
        """The same with small things brought out."""
        return replace(self, view=self.recogniser.look_closer(self.view))

    def crop(self, patches: Patches, margin: float = 1.3, smallest: float = 0.35) -> Rgb:
        return enlarged(self.view.rgb, window_round(patches, margin, smallest))

    @cached_property
    def _nearness(self) -> Floats:
        return np.zeros((PATCHES, PATCHES)) if self.expected is None else self.expected


def _out_of_place(target: Target) -> Floats:
    """For each of `LABELS`, the log odds against its standing so from the first landmark."""
    if not target.landmarks:
        return np.zeros(len(LABELS))
    mark = target.landmarks[0]
    kind = kind_of(mark.name)
    places = {"on": ("top",), "above": ("wall", "ceiling"), "under": ("floor", "wall", "top")}
    usual = places.get(mark.relation, ("top",) if kind and kind.place == "top" else ("floor", "wall"))
    return np.where(np.isin(LABEL_PLACES, usual), 0.0, 1.5)


def _reach(relation: Relation) -> Floats:
    """The log odds of a thing at each offset, in patches, from a patch of its landmark."""
    down, aside = np.mgrid[-7:8, -7:8]
    below, above = _BELOW_AND_ABOVE[relation]
    beyond = np.maximum(down - below, 0) + np.maximum(-down - above, 0)
    return np.asarray(
        -1.2 * beyond - np.maximum(abs(aside) - 2, 0) * 0.8
        if relation == "near"
        else -1.5 * beyond - abs(aside)
    )
