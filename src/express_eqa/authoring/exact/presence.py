"""Existence and counting questions: what is there, and how many."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from express_eqa.authoring.exact.draft import Draft, each_with, ids, showing
from express_eqa.authoring.exact.home import Home, Subject, is_beside
from express_eqa.authoring.exact.vocabulary import could_mean, one, plural, spoken
from express_eqa.base.geometry import Box
from express_eqa.text.numbers import NUMBER_NAMES
from express_eqa.world.annotations import SceneObject

# Both answers are drawn from the same pairs, so the wording does not give the answer away.
_ORNAMENTS = ("vase", "houseplant", "table lamp", "photo frame", "candle")
_LIKELY_ON = {
    "coffee table": ("vase", "houseplant", "fruit bowl", "laptop", "mug"),
    "dining table": ("vase", "fruit bowl", "laptop", "bottle", "candle"),
    "table": ("vase", "plant", "lamp", "laptop", "bowl"),
    "desk": ("laptop", "monitor", "desk lamp", "printer", "houseplant"),
    "kitchen counter": ("microwave", "kettle", "toaster", "coffee maker", "fruit bowl"),
    "kitchen island": ("fruit bowl", "vase", "bottle", "laptop"),
    "oven": ("pot", "kettle"),
    "bed": ("teddy bear",),
    "workbench": ("toolbox",),
    "washing machine": ("detergent",),
    "tv stand": ("tv", "houseplant"),
    **dict.fromkeys(("side table", "nightstand", "console table", "sideboard", "dresser"), _ORNAMENTS),
}
_LIKELY_ABOVE = {
    "oven": ("range hood",),
    "bathroom sink": ("mirror",),
    "workbench": ("pegboard", "clock"),
    **dict.fromkeys(
        ("sofa", "bed", "desk", "sideboard", "dresser", "console table", "fireplace", "piano", "toilet"),
        ("picture", "mirror", "clock"),
    ),
}
_LIKELY_BESIDE = {
    "sofa": ("floor lamp", "side table", "potted plant"),
    "armchair": ("floor lamp", "side table", "potted plant"),
    "bed": ("nightstand", "floor lamp"),
    "desk": ("trash can", "filing cabinet", "potted plant"),
    "toilet": ("trash can",),
    "washing machine": ("dryer", "laundry basket"),
    "tv stand": ("potted plant", "floor lamp"),
}
_BESIDE_METRES = 0.45
_COUNTED = (
    "chair", "stool", "armchair", "nightstand", "picture", "window", "potted plant", "table lamp", "towel",
    "cushion", "pillow", "monitor", "bean bag", "bicycle", "bookshelf",
)  # fmt: skip
_MAX_COUNT = 8
_SEATS = ("chair", "stool")


def things_on(home: Home) -> Iterator[Draft]:
    return _existence(home, "on", _LIKELY_ON, home.resting_on, reach=(0.0, 0.3))


def things_above(home: Home) -> Iterator[Draft]:
    return _existence(home, "above", _LIKELY_ABOVE, home.hanging_over, reach=(0.0, 0.9))


def things_beside(home: Home) -> Iterator[Draft]:
    def beside(anchor: SceneObject) -> list[SceneObject]:
        return [item for item in home.standing_near(anchor, _BESIDE_METRES) if is_beside(item, anchor)]

    return _existence(home, "next to", _LIKELY_BESIDE, beside, reach=(_BESIDE_METRES, 0.0))


def _existence(
    home: Home,
    relation: str,
    likely: dict[str, tuple[str, ...]],
    related: Callable[[SceneObject], Sequence[SceneObject]],
    reach: tuple[float, float],
) -> Iterator[Draft]:
    """`reach` is how far beside and above its anchor an absent thing would be, in metres."""
    questions = (
        "Is there {one} {relation} the {thing}{place}?",
        "Is there {one} {relation} the {thing}{place}?",
        "Do I have {one} {relation} the {thing}{place}?",
        "Can you see {one} {relation} the {thing}{place}?",
    )
    for anchor in home.subjects:
        for category in likely.get(anchor.category, ()) if anchor.single else ():
            words = anchor.words | {"one": one(category), "name": spoken(category), "relation": relation}
            found = [item for item in related(anchor.first) if item.category == category]
            if len(found) == 1:
                wordings = each_with("Yes, there is {one}.", *questions)
                yield Draft("yes", ids(found), wordings, words, showing(found, anchor.first))
            elif _only_elsewhere(home, category, anchor.first.room):
                target = showing(anchor.objects)
                target = replace(target, context=(_surroundings(anchor.first, *reach),))
                yield Draft(
                    "no", ids(anchor.objects), each_with("No, there is no {name}.", *questions), words, target
                )


def _only_elsewhere(home: Home, category: str, room: int | None) -> bool:
    """Asking after what the home has nowhere would make "no" too easy to guess."""
    here = any(could_mean(category, item.category) for item in home.in_room(room))
    return not here and any(item.category == category for item in home.objects)


def _surroundings(item: SceneObject, beside: float, above: float) -> Box:
    (x0, y0, z0), (x1, y1, z1) = item.min, item.max
    return Box(item.category, (x0 - beside, y0, z0 - beside), (x1 + beside, y1 + above, z1 + beside))


def counts_in_room(home: Home) -> Iterator[Draft]:
    questions = (
        "How many {things} are there{place}?",
        "How many {things} do I have{place}?",
        "Can you count the {things}{place}?",
    )
    for subject in home.subjects:
        # "The bedroom" must be one room here: the other bedroom's count, though zero, would be as right.
        place = home.place_of(subject.first.room)
        if subject.category in _COUNTED and len(subject.objects) <= _MAX_COUNT and place:
            # "The armchairs in the bedroom with the armchair" would give the count away.
            place = place.replace(f" with the {spoken(subject.category)}", "s")
            draft = _count(subject.objects, questions, {"place": place})
            yield replace(draft, target=replace(draft.target, wide=True))


def counts_at_furniture(home: Home) -> Iterator[Draft]:
    questions = (
        "How many {things} are {relation} the {thing}{place}?",
        "How many {things} are there {relation} the {thing}{place}?",
    )
    for anchor in home.subjects:
        for relation, related in _counted_relations(home, anchor):
            for category in _COUNTED:
                found = [item for item in related if could_mean(category, item.category)]
                if 0 < len(found) <= _MAX_COUNT and all(item.category == category for item in found):
                    yield _count(found, questions, anchor.words | {"relation": relation}, anchor.first)


def _counted_relations(home: Home, anchor: Subject) -> Iterator[tuple[str, list[SceneObject]]]:
    if not anchor.single:
        return
    yield "on", home.resting_on(anchor.first)
    if anchor.category in ("dining table", "kitchen island"):
        seats = [item for item in home.standing_near(anchor.first, 0.4) if item.category in _SEATS]
        yield "around" if anchor.category == "dining table" else "at", seats


def _count(
    found: Sequence[SceneObject], questions: Sequence[str], words: dict[str, str], *context: SceneObject
) -> Draft:
    category, count = found[0].category, NUMBER_NAMES[len(found)]
    answer = "There is one {name}." if len(found) == 1 else "There are {count} {things}."
    words = words | {"things": plural(category), "name": spoken(category), "count": count}
    target = showing(found, *context, among_furniture=category in _SEATS)
    return Draft(count, ids(found), each_with(answer, *questions), words, target)
