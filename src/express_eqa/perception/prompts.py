"""The words that an agent says to a model, in one place so that a run can store their hash."""

import hashlib
from collections.abc import Iterable
from string import ascii_uppercase

from express_eqa.perception import household, uses

RANK_REGIONS = (
    'Someone at home asks: "{question}"\n'
    "Which of these places should be searched for the answer? {regions}.\n"
    "Name the likeliest one. You may add, after a comma, one that usually adjoins it."
)
LIKELY_ROOM = "In which room of a house is {subject} usually found? Name the room only."
NEEDED_THING = (
    "Question: {question}\n"
    "Which appliance, fixture or piece of furniture does this person need? Reply with its name only."
)

CHOOSE_MARKER = (
    'You are searching this home to answer: "{question}"\n'
    "Towards which lettered spot would you walk next? Reply with one letter: {letters}."
)
WORTH_EXPLORING = (
    'You are searching this home to answer: "{question}"\n'
    "Does any part of this view look worth a closer search? Reply Yes or No."
)
NAME_REGION = "Which kind of place does this picture show?\n{options}\nReply with one letter."
MARKER_IN_REGION = "Which lettered spot lies most clearly in the {region}? Reply with one letter: {letters}."
VIEW_SUFFICES = (
    'Someone asks: "{question}"\n'
    "Does this picture show the thing and the place asked about, well enough to answer? Reply Yes or No."
)
SUBJECT_IN_VIEW = "Is there {subject} in this image?"
MEANS_IN_VIEW = "{question} Is there such a thing in this image?"

ANSWER = "{question} Answer briefly."
ANSWER_MEANS = "{question} Name the object in the picture."
WHERE_IT_IS = "Where is the {thing}?"
WHAT_IT_IS_ON = "What is the {thing} on? Answer briefly."
WHICH_STATE = "Is the {subject} {first} or {second}?"
ANSWER_CHOICE = "{question}\n{options}\nReply with one letter."
BLIND_PREFACE = "You cannot see the home in question, so give your best guess.\n"
CAPTION = "In one sentence, name this room and the main things in it, with their colours."
CAPTIONS_PREFACE = "On a walk through a home, you saw these views in turn:\n{captions}\n"

REGION_PHOTO = "a photo of a {region} in a home."
NO_REGION_PHOTO = "a photo of a blank wall."
THING_PHOTO = "a photo of {thing}."
COMMON_THINGS = (
    "blank wall", "bare floor", "white ceiling", "doorway", "empty room", "door", "window", "curtains",
    "sofa", "armchair", "chair", "dining table", "coffee table", "desk", "bed", "nightstand", "wardrobe",
    "dresser", "cabinet", "bookshelf", "tv", "computer", "lamp", "ceiling light", "potted plant", "picture",
    "mirror", "clock", "rug", "kitchen counter", "refrigerator", "oven", "microwave", "sink", "toilet",
    "bathtub", "shower", "towel", "washing machine", "trash can", "box", "vase", "fireplace", "stairs",
    "bench", "exercise machine", "car", "shoes",
)  # fmt: skip
"""What a sought thing competes with for a part of the picture."""


def lettered(options: Iterable[str]) -> str:
    return "\n".join(f"{letter}. {option}" for letter, option in zip(ascii_uppercase, options, strict=False))


def prompts_hash(with_embeddings: bool) -> str:
    """Changes whenever a prompt does. Only agents that embed pictures read the tables of things."""
    prompts: list[object] = [*sorted((name, value) for name, value in globals().items() if name.isupper())]
    if with_embeddings:
        prompts.append((uses.USE_ASKED, uses.USES, household.KINDS))
    return hashlib.sha256(repr(prompts).encode()).hexdigest()[:16]
