"""Everyday names of rooms."""

import re

from express_eqa.base.regions import REGIONS, UNKNOWN_REGION

_SYNONYMS = {
    "bathroom": ("washroom", "restroom", "powder room", "shower room", "ensuite", "en suite", "en-suite"),
    "bedroom": (
        "guest room",
        "spare room",
        "master suite",
        "nursery",
        "baby's room",
        "kids' room",
        "child's room",
        "sleeping quarters",
        "sleeping area",
    ),
    "dining room": ("dining area", "dining hall", "breakfast nook"),
    "kitchen": ("kitchenette", "pantry", "cooking area"),
    "laundry room": ("laundry area", "utility room"),
    "living room": ("living area", "family room", "front room", "sitting room", "sitting area", "tv room"),
    "office": ("home office", "conference room", "meeting room"),
    "rec room": ("recreation room", "game room", "games room", "playroom", "entertainment room"),
    "study": ("study room", "library", "den"),
    "hallway": ("hall", "corridor", "passage", "passageway"),
    "entryway": (
        "entrance hall",
        "entry hall",
        "entry hallway",
        "entry area",
        "entrance",
        "foyer",
        "lobby",
        "mudroom",
    ),
    "laboratory": ("lab",),
    "workout room": ("gym", "home gym", "exercise room", "fitness room"),
    "warehouse": ("storage room", "storeroom"),
    "balcony": ("terrace", "patio", "porch"),
    "staircase": ("stairs", "stairway", "stairwell"),
    "cloakroom": ("walk-in closet", "dressing room"),
}
REGION_OF = {region: region for region in REGIONS if region != UNKNOWN_REGION} | {
    name: region for region, names in _SYNONYMS.items() for name in names
}
"""The region label of each everyday name."""
ROOM_NAME = "(?:" + "|".join(map(re.escape, sorted(REGION_OF, key=len, reverse=True))) + ")"
"""A pattern for any of the names."""
UNLABELLED_ROOMS = ("attic", "basement", "cellar", "workshop")
"""Places rather than things, but with no region label."""
_ENTERED = re.compile(rf"\b(?:in|inside|within) (?:the|my|our|this) (?:\w+ )?({ROOM_NAME})\b")
NOT_ROOMS = (
    "to study", "to lounge", "entrance to", "entrance door", "office chair", "lounge chair", "hall table",
    "lab coat",
)  # fmt: skip
"""Phrases that hold a room's name and mean something else."""
_MENTION = re.compile(rf"\b(?:{'|'.join(NOT_ROOMS)}|({ROOM_NAME}))s?\b")

_ALIKE = (
    {"living room", "lounge"},
    {"office", "study"},
    {"hallway", "entryway", "staircase"},
    {"garage", "warehouse"},
)


def rooms_named(text: str) -> list[str]:
    """The region labels that the text mentions, in order."""
    found = _MENTION.findall(text.lower().replace("\u2019", "'"))
    return list(dict.fromkeys(REGION_OF[name] for name in found if name))


def room_asked_about(sentence: str) -> str | None:
    """The room that things are said to be in, as the second is in "the bathroom door in the bedroom"."""
    entered = _ENTERED.search(sentence.lower())
    return next(iter((entered and rooms_named(sentence[entered.start() :])) or rooms_named(sentence)), None)


def lookalikes(region: str) -> set[str]:
    """The region, and those that a picture cannot tell from it."""
    return next((group for group in _ALIKE if region in group), {region})
