import json

import pytest

from express_eqa.base.regions import REGIONS
from express_eqa.scoring.judges.subjects import subjects_of
from express_eqa.text.phrases import room_of
from express_eqa.text.rooms import REGION_OF, rooms_named
from express_eqa.text.terms import names, read_terms, states
from express_eqa.text.verdicts import verdicts


def rooms_in_terms(text):
    return list(dict.fromkeys(t.name for t in read_terms(text) if t.kind == "room" and t.name in REGIONS))


@pytest.mark.parametrize(
    ("text", "rooms"),
    [
        *((f"It is in the {name}.", [region]) for name, region in REGION_OF.items()),
        ("Is there a bowl on the kitchen island?", ["kitchen"]),
        ("Where is my office chair in the kitchen?", ["kitchen"]),
        ("Where can I sit to study?", []),
        ("Where is the entrance to the bedroom?", ["bedroom"]),
        ("Is the door from the living room to the balcony shut?", ["living room", "balcony"]),
    ],
)
def test_names_and_terms_give_the_same_rooms(text, rooms):
    assert rooms_named(text) == rooms_in_terms(text) == rooms


def test_agents_and_the_judge_name_the_same_rooms_in_real_questions(outside_data):
    for record in json.loads((outside_data / "questions/express-bench.json").read_text()):
        question = record["question"]
        assert rooms_named(question) == rooms_in_terms(question), question
        assert subjects_of(question, "").room == room_of(question), question


def test_a_question_is_about_the_room_that_things_are_in():
    assert room_of("I was in the hall. Is the bathroom door in the bedroom shut?") == "bedroom"


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Twenty-two", [22]),
        ("twenty", [20]),
        ("007 or 3.0", [7, 3]),
        ("two three", [2, 3]),
        ("one hundred and five, or two thousand three hundred", [105, 2300]),
        ("twenty and two", [20, 2]),
        ("a hundred and the cat", [100]),
        ("two dozen, half a dozen, a pair, none", [24, 6, 2, 0]),
    ],
)
def test_numbers_are_read_from_words_and_digits(text, numbers):
    assert [int(name) for name in names(read_terms(text), "number")] == numbers


@pytest.mark.parametrize(
    ("text", "claimed"),
    [
        ("It is not open.", ["closed"]),
        ("The lamp is on.", ["on"]),
        ("It is off-white.", []),
        ("There is a switch on this wall.", []),
    ],
)
def test_states(text, claimed):
    assert states(read_terms(text)) == claimed


def test_only_an_outright_yes_or_no_is_a_verdict():
    assert [verdicts(text) for text in ("No, two.", "No chairs.", "Yes or no")] == [
        {False},
        set(),
        {True, False},
    ]
