"""How questions name the annotations' categories, and which things people mix up.

Unlike the synonyms in `text`, these decide what a seed asks, so a change here changes generated sets.
"""

_SPOKEN = {
    "tv": "TV",
    "tv stand": "TV stand",
    "houseplant": "plant",
    "books": "stack of books",
    "detergent": "bottle of detergent",
    "toilet paper": "roll of toilet paper",
    "kitchen counter": "counter",
    "kitchen island": "island",
    "kitchen sink": "sink",
    "bathroom sink": "sink",
}
_PLURAL_CATEGORIES = frozenset({"curtains", "coat hooks", "blinds", "clothes", "shoes", "stairs"})

_LOOK_ALIKES = (
    {"tv", "monitor"},
    {"plant", "potted plant", "houseplant", "vase", "flowers"},
    {"picture", "painting", "photo frame", "photo", "poster"},
    {"shelf", "bookshelf", "storage shelf", "shelving"},
    {"side table", "nightstand"},
    {"lamp", "table lamp", "desk lamp"},
    {"rug", "carpet", "doormat", "bath mat", "yoga mat"},
    {"ceiling light", "pendant light", "chandelier"},
    {"sideboard", "dresser", "tv stand", "chest of drawers"},
    {"sofa", "couch"},
    {"cushion", "pillow"},
    {"book", "books"},
    {"bottle", "detergent", "soap dispenser", "candle"},
    {"mug", "cup"},
    {"oven", "stove"},
)

BUILDING_PARTS = frozenset(
    {"wall", "floor", "ceiling", "door", "door frame", "window frame", "beam", "light switch", "unknown"}
)
"""Never asked about: they belong to no single room, or have no single extent."""


def spoken(category: str) -> str:
    return _SPOKEN.get(category, category)


def is_plural(category: str) -> bool:
    return category in _PLURAL_CATEGORIES


def plural(category: str) -> str:
    if is_plural(category):
        return category
    head, of, rest = spoken(category).partition(" of ")
    if head.endswith(("lf", "ife")):
        head = head.removesuffix("e").removesuffix("f") + "ves"
    elif head.endswith("y") and head[-2:-1] not in "aeiou":
        head = head[:-1] + "ies"
    else:
        head += "es" if head.endswith(("s", "x", "ch", "sh")) else "s"
    return head + of + rest


def one(category: str) -> str:
    """With its indefinite article: "an armchair", or "curtains"."""
    name = spoken(category)
    return name if is_plural(category) else f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def could_mean(named: str, category: str) -> bool:
    """Whether someone who says `named` might mean a thing of `category`, as "chair" might an armchair."""
    return (
        category.endswith(spoken(named).lower())
        or category == named
        or any(named in group and category in group for group in _LOOK_ALIKES)
    )
