"""Where a thing is, by what it stands on and next to, and by its room."""

import numpy as np
from scipy import ndimage

from express_eqa.base.geometry import Floats
from express_eqa.base.regions import UNKNOWN_REGION
from express_eqa.models.protocols import ChatModel
from express_eqa.perception import prompts
from express_eqa.perception.grammar.mentions import find_mentions, tokenise
from express_eqa.perception.household import KINDS, kind_of, usual_name
from express_eqa.perception.recogniser import BACKGROUND, LABEL_PLACES, LABELS
from express_eqa.perception.sighting import Patches, Sighting
from express_eqa.perception.windows import round_peak
from express_eqa.text.phrases import last_noun
from express_eqa.text.rooms import lookalikes

_PATCH = 0.3
"""The metres that a patch is taken to span in a frame that has no depth."""
_PER_METRE, _LEAST_FIT = 2.5, -3.0
_SURER = 2.0
"""A further detail must fit better by this much, since a wrong one misleads and a missing one does not."""
_OUT_OF_ITS_ROOM = 1.0
"""The log odds against a neighbour that is kept in one or two rooms, and this is neither."""
_SAID = 2.0
"""The log odds for the support that the chat model names."""
_ASKING = prompts.WHERE_IT_IS, prompts.WHAT_IT_IS_ON
_PORTABLE = ("plant", "box", "basket", "bag", "shoes")
_HUNG = ("tv", "photo frame", "sculpture", "speaker", "clothes")
"""Things of the floor that may stand on furniture, and things of furniture that may hang on a wall."""
_NO_HELP = ("rug", "light switch", "interior door")
_ANY_SURFACE = ("table", "desk", "stove", "oven")
"""The chat model calls many things by these names, and the embedding tells them apart."""
_SUPPORTS = (
    "table", "desk", "stand", "shelf", "bookshelf", "counter", "dresser", "sideboard", "nightstand",
    "workbench", "island", "piano",
)  # fmt: skip


def whereabouts(sighting: Sighting, model: ChatModel) -> str:
    """Such as "On the desk, next to the lamp, in the office."."""
    name = sighting.target.name or "thing"
    core = round_peak(sighting.odds, 0.8)
    room = sighting.room or sighting.recogniser.room_of(sighting.view)
    around = _Surroundings(sighting, core, room)
    support, phrases = _support(sighting, name, around, model), []
    if support in ("wall", "ceiling"):
        below = around.take(LABEL_PLACES == "floor", _under(core)[..., None])
        phrases.append(f"on the {support}" + (f" above the {below}" if below else ""))
    elif support:
        phrases.append(f"on the {support}")
    places = ("floor", "wall") if support in (None, "floor") else ("floor", "wall", "top")
    wanted = np.isin(LABEL_PLACES, places)
    first = around.take(wanted, -_SURER * (support not in (None, "floor")))
    second = None if phrases else around.take(wanted, -_SURER)
    if first:
        phrases.append(f"next to the {first}" + (f" and the {second}" if second else ""))
    if (room != UNKNOWN_REGION and not sighting.target.room) or not phrases:
        phrases.append(f"in the {room if room != UNKNOWN_REGION else 'room'}")
    return ", ".join(phrases).capitalize() + "."


class _Surroundings:
    """The things round a target. Each is named once, although it has several likely names."""

    def __init__(self, sighting: Sighting, core: Patches, room: str) -> None:
        self._labels = sighting.labels
        self._named = [usual_name(sighting.target.name or "thing")]
        self._fits = _neighbour_fits(sighting, core)
        if room != UNKNOWN_REGION:
            strange = [lookalikes(room).isdisjoint(kind.rooms) and len(kind.rooms) < 3 for kind in KINDS]
            self._fits[..., len(BACKGROUND) :] -= _OUT_OF_ITS_ROOM * np.array(strange)

    def take(self, wanted: Patches, bonus: Floats | float = 0.0) -> str | None:
        """The best of the `wanted` labels, with a bonus by patch or by label."""
        nouns = {last_noun(name) for name in self._named}
        new = np.array([last_noun(name) not in nouns and name not in _NO_HELP for name in LABELS])
        fits = self._fits + bonus
        scores = np.where(wanted & new, fits.max(axis=(0, 1)), -np.inf)
        if scores.max() <= _LEAST_FIT:
            return None
        self.spend(name := LABELS[int(scores.argmax())])
        return name

    def spend(self, name: str) -> None:
        self._named.append(name)
        own = self._labels[..., LABELS.index(name)]
        self._fits[round_peak(own + np.minimum(self._fits.max(axis=2), 0), 2.0)] -= 9


def _support(sighting: Sighting, name: str, around: _Surroundings, model: ChatModel) -> str | None:
    """A thing or a surface. None for what stands on the floor as a matter of course."""
    kind = kind_of(name)
    if kind and kind.place != "top" and kind.name not in _PORTABLE:
        return None if kind.place == "floor" else kind.place
    crop = sighting.crop(sighting.patches, 2.0, 0.45)
    replies = (model.generate(prompt.format(thing=name), [crop], max_tokens=16) for prompt in _ASKING)
    said = next(filter(None, (_support_named(reply, name) for reply in replies)), None)
    if said == "wall" and (kind is None or kind.name in _HUNG):
        return said
    on_floor = said == "floor" and (kind is None or kind.name in _PORTABLE)
    named = None if said in (None, "wall", "floor") else usual_name(said)
    bonus = np.array([_SAID * (label == named and label not in _ANY_SURFACE) for label in LABELS])
    holds = (bonus > 0) | [last_noun(label) in _SUPPORTS for label in LABELS]
    below = _under(round_peak(sighting.odds, 0.8))[..., None]
    return around.take(holds, below + bonus - _SAID * on_floor) or ("floor" if on_floor else named)


def _support_named(reply: str, name: str) -> str | None:
    """The chat model also says that things are on windows, or on the left."""
    for mention in find_mentions(tokenise(f"on the {reply}")):
        kind = kind_of(mention.name)
        holds = kind and kind.place == "floor" and kind.name != usual_name(name)
        if mention.link == "on" and (holds or mention.name in ("wall", "floor")):
            return mention.name
    return None


def _neighbour_fits(sighting: Sighting, core: Patches) -> Floats:
    """(rows, columns, `LABELS`): high where a patch surely shows that thing, and is near the target."""
    gaps = _PATCH * np.maximum(ndimage.distance_transform_edt(~core) - 1, 0)
    if (points := sighting.points) is not None:
        at = points[np.unravel_index(sighting.odds.argmax(), core.shape)]
        own = points[core & (np.linalg.norm(points - at, axis=2) < 1)]
        gaps = np.maximum(np.linalg.norm(points[:, :, None] - own, axis=3).min(axis=2) - _PATCH, 0)
    # A lone patch is often wrong, and a thing of any size has several.
    labels = sighting.labels
    steady = (labels + np.log(ndimage.uniform_filter(np.exp(labels), (3, 3, 1)) + 1e-9)) / 2
    return np.asarray(steady - (_PER_METRE * gaps + 9 * core)[..., None])


def _under(core: Patches) -> Floats:
    """0 for the patches straight below those, and less for the others."""
    rows, columns = np.indices(core.shape)
    own_rows, own_columns = np.nonzero(core)
    aside = np.maximum(np.abs(columns - own_columns.mean()) - np.ptp(own_columns) / 2 - 0.5, 0)
    return np.asarray(
        -1.5 * aside - 9 * (rows <= own_rows.mean()) + 0.4 * np.clip(rows - own_rows.max(), 0, 3)
    )
