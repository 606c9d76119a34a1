"""Everyday names of rooms."""

import re

from express_eqa.base.regions import REGIONS, UNKNOWN_REGION

_SYNONYMS = {
    "bathroom": ("washroom", "restroom", "powder room", "shower room", "ensuite"),
    "bedroom": ("guest room", "nursery", "baby's room", "kids' room", "child's room"),
    "dining room": ("dining area", "dining hall"),
    "kitchen": ("kitchenette", "pantry"),
    "laundry room": ("laundry area", "utility room"),
    "living room": ("living area", "family room", "sitting room", "tv room"),
    "office": ("home office", "conference room", "meeting room"),
    "rec room": ("recreation room", "game room", "games room", "playroom", "entertainment room"),
    "study": ("study room", "library"),
    "hallway": ("hall", "corridor"),
    "entryway": ("entrance hall", "entrance", "foyer", "lobby", "mudroom"),
    "laboratory": ("lab",),
    "workout room": ("gym", "home gym", "exercise room", "fitness room"),
    "warehouse": ("storage room", "storeroom"),
    "balcony": ("terrace", "patio", "porch"),
    "staircase": ("stairs", "stairway", "stairwell"),
    "cloakroom": ("walk-in closet", "dressing room"),
}
_REGION_OF = {region: region for region in REGIONS if region != UNKNOWN_REGION} | {
    name: region for region, names in _SYNONYMS.items() for name in names
}
ROOM_NAME = "(?:" + "|".join(map(re.escape, sorted(_REGION_OF, key=len, reverse=True))) + ")"
"""A pattern for any of the names."""
UNLABELLED_ROOMS = ("attic", "basement", "cellar", "workshop")
"""Places rather than things, but with no region label."""
_ENTERED = re.compile(rf"\b(?:in|inside|within) (?:the|my|our|this) (?:\w+ )?({ROOM_NAME})\b")
_MENTION = re.compile(rf"(?<!\bto )\b({ROOM_NAME})s?\b(?! to the)")

_ALIKE = (
    {"living room", "lounge"},
    {"office", "study"},
    {"hallway", "entryway", "staircase"},
    {"garage", "warehouse"},
)


def rooms_named(text: str) -> list[str]:
    """The region labels that the text mentions, in order."""
    return list(dict.fromkeys(_REGION_OF[name] for name in _MENTION.findall(text.lower())))


def room_asked_about(sentence: str) -> str | None:
    """The room that things are said to be in, as the second is in "the bathroom door in the bedroom"."""
    entered = _ENTERED.search(sentence.lower())
    return next(iter(rooms_named(entered[0] if entered else sentence)), None)


def lookalikes(region: str) -> set[str]:
    """The region, and those that a picture cannot tell from it."""
    return next((group for group in _ALIKE if region in group), {region})
