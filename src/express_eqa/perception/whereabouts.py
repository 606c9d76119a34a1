"""Where a thing is, by what it stands on and next to, and by its room."""

import numpy as np
from scipy import ndimage

from express_eqa.base.geometry import Floats
from express_eqa.base.regions import UNKNOWN_REGION
from express_eqa.models.protocols import ChatModel
from express_eqa.perception import prompts
from express_eqa.perception.grammar.mentions import find_mentions, tokenise
from express_eqa.perception.household import kind_of, usual_name
from express_eqa.perception.recogniser import LABEL_PLACES, LABELS
from express_eqa.perception.sighting import Patches, Sighting
from express_eqa.perception.windows import round_peak
from express_eqa.text.phrases import last_noun

_PATCH = 0.3
"""The metres that a patch is taken to span in a frame that has no depth."""
_PER_METRE, _LEAST_FIT = 2.5, -3.0
_SECOND_NEIGHBOUR = 1.0
"""It must fit better by this much, since a wrong one misleads and a missing one does not."""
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
    kind, core = kind_of(name), round_peak(sighting.odds, 0.8)
    place = kind.place if kind else "top"
    fits = _neighbour_fits(sighting, core)
    phrases, used = [], [usual_name(name)]
    if place == "top" or (name != "rug" and kind and kind.name in ("plant", "box", "basket", "bag", "shoes")):
        if support := _support(sighting, name, model):
            phrases.append(f"on the {support}")
            used.append(usual_name(support))
    elif place in ("wall", "ceiling"):
        below = _best(fits + _under(core)[..., None], LABEL_PLACES == "floor", used)
        phrases.append(f"on the {place}" + (f" above the {below}" if below else ""))
        used += [below] if below else []
    beside: list[str] = []
    wanted = np.isin(LABEL_PLACES, ("floor", "wall") if place == "floor" else ("floor", "wall", "top"))
    fits += 0.5 * (place == LABEL_PLACES) * (place != "floor")
    for _ in range(2 - len(phrases)):
        if neighbour := _best(fits - _SECOND_NEIGHBOUR * len(beside), wanted, used):
            # One thing has several likely names, so its patches are spent with the first.
            fits[
                round_peak(
                    sighting.labels[..., LABELS.index(neighbour)] + np.minimum(fits.max(axis=2), 0), 2.0
                )
            ] -= 9
            beside.append(f"the {neighbour}")
            used.append(neighbour)
    phrases += [f"next to {' and '.join(beside)}"] if beside else []
    room = sighting.room or sighting.recogniser.room_of(sighting.view)
    if (room != UNKNOWN_REGION and not sighting.target.room) or not phrases:
        phrases.append(f"in the {room if room != UNKNOWN_REGION else 'room'}")
    return ", ".join(phrases).capitalize() + "."


def _support(sighting: Sighting, name: str, model: ChatModel) -> str | None:
    """The chat model is good at this, though it also says that things are on windows."""
    crop = sighting.crop(sighting.patches, 2.0, 0.45)
    reply = model.generate(prompts.WHAT_IT_IS_ON.format(thing=name), [crop], max_tokens=14)
    said = [m for m in find_mentions(tokenise(f"the {reply}")) if m.name != name and m.kind != "room"]
    kind = kind_of(said[-1].name) if said else None
    if said and said[-1].name in ("floor", "ground") and (own := kind_of(name)) and own.place == "floor":
        return None
    named = said[-1].name if kind and kind.place == "floor" and kind.name != usual_name(name) else None
    if named and usual_name(named) not in _ANY_SURFACE:
        return named
    core = round_peak(sighting.odds, 0.8)
    holds = np.array([last_noun(label) in _SUPPORTS for label in LABELS])
    fits = _neighbour_fits(sighting, core) + _under(core)[..., None]
    return _best(fits, holds, [usual_name(name)]) or named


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


def _best(fits: Floats, wanted: Patches, used: list[str]) -> str | None:
    nouns = {last_noun(name) for name in used}
    new = np.array([last_noun(name) not in nouns and name not in _NO_HELP for name in LABELS])
    scores = np.where(wanted & new, fits.max(axis=(0, 1)), -np.inf)
    return LABELS[int(scores.argmax())] if scores.max() > _LEAST_FIT else None
