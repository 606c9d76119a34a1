import pytest

from express_eqa.authoring.regions import with_region
from express_eqa.base.errors import EqaError


@pytest.mark.parametrize(
    "typed", ["bedroom", "the bedroom", "The Bedroom", " in the  bedroom. ", "BEDROOM", "a bedroom"]
)
def test_a_room_is_read_however_it_is_typed(typed):
    assert with_region("What color is the rug?", typed) == "What color is the rug in the bedroom?"


@pytest.mark.parametrize(
    ("question", "region", "expected"),
    [
        ("Is the lamp in the master bedroom on?", "office", "Is the lamp in the office on?"),
        ("Is there a TV in my family room?", "office", "Is there a TV in the office?"),
        ("Is there a TV in the sunroom?", "the patio", "Is there a TV on the patio?"),
        ("In the kitchen, what is the desk made of?", "study", "In the study, what is the desk made of?"),
        ("What is on the kitchen table?", "dining room", "What is on the dining room table?"),
        ("What is on the kitchen table?", "kitchen", "What is on the kitchen table?"),
        ("What is on the white kitchen table?", "study", "What is on the white study table?"),
        ("Is a cat on the bedroom bed?", "attic", "Is a cat on the attic bed?"),
        ("What is in the bathroom sink?", "kitchen", "What is in the kitchen sink?"),
        ("Is the floor of the hall wooden?", "office", "Is the floor of the office wooden?"),
        ("Is the bathroom door in the bedroom open?", "study", "Is the bathroom door in the study open?"),
        ("Is the fan in the bedroom with the desk off?", "office", "Is the fan in the office off?"),
        (
            "Is the fan in the bedroom off?",
            "bedroom with the cot",
            "Is the fan in the bedroom with the cot off?",
        ),
        ("Is the fan in the attic off?", "Tom's room", "Is the fan in Tom's room off?"),
        ("Is the fan in Tom's room off?", "the TV room", "Is the fan in the TV room off?"),
        ("Is the fan in the study off?", "kids' room", "Is the fan in the kids' room off?"),
        ("Is the hall lamp in the hall on?", "study", "Is the study lamp in the study on?"),
        ("Is there a fan in dining room?", "study", "Is there a fan in the study?"),
        ("Is there a fan?", "upstairs", "Is there a fan upstairs?"),
        ("Is there a fan upstairs?", "attic", "Is there a fan in the attic?"),
        ("Is there a broom on the wall?", "garage", "Is there a broom on the wall in the garage?"),
        ("Is there a mushroom?", "kitchen", "Is there a mushroom in the kitchen?"),
        ("What is the bed made of?", "Tom's room", "In Tom's room, what is the bed made of?"),
    ],
)
def test_the_question_ends_up_naming_one_room(question, region, expected):
    assert with_region(question, region) == expected
    assert with_region(expected, region) == expected


def test_an_article_alone_names_no_room():
    with pytest.raises(EqaError, match="names no room"):
        with_region("Is there a fan?", "in the")
