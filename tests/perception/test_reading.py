import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from express_eqa.perception.reading import likely_regions, rank_regions, read_question
from express_eqa.perception.rephrasing import about_the_picture, state_question
from express_eqa.text.phrases import singular
from tests.support.colour_models import ColourModels


def read(question, reply="The person needs a kettle."):
    return read_question(question, ColourModels(reply))


@pytest.mark.parametrize(
    ("question", "region", "target"),
    [
        ("Did I leave the garden hose running in the garage?", "garage", "garden hose"),
        (
            "Which fabric covers... I mean, what is the colour of the gym's old armchair?",
            "workout room",
            "old armchair",
        ),
        ("Is there a violin on the top shelf in the lounge?", "lounge", "top shelf"),
        ("Is there a violin in the nursery?", "bedroom", "violin"),
        ("What is that green thing beside the washing machine?", None, "washing machine"),
        ("Guests are coming. How many stools are around the bar?", None, "bar"),
        ("Where is the foyer trash can?", "entryway", "trash can"),
        ("Is there a bowl of fruit on the piano?", None, "piano"),
        ("Where is the bowl of fruit?", None, "bowl of fruit"),
        ("What covers the sofa in the attic?", None, "sofa"),
        ("Is the bathroom door in the bedroom shut?", "bedroom", "door"),
        ("I lost my keys. What is the colour of the rug?", None, "rug"),
        ("I lost my keys. Where are they?", None, "keys"),
        ("How many lamps are in the bedroom with twin beds?", "bedroom", "lamps"),
        ("Is the door to the study shut?", "study", "door"),
        ("What is the washroom floor made of?", "bathroom", None),
        ("What could I use to boil water?", None, "kettle"),
        ("What is a quick way to get tea in the kitchen?", "kitchen", "kettle"),
        ("Is there a stool where I can sit?", None, "stool"),
    ],
)
def test_the_region_and_the_thing_to_look_for(question, region, target):
    reading = read(question)
    assert (reading.named_region, reading.target) == (region, target)


@pytest.mark.parametrize(
    ("question", "subject", "landmark"),
    [
        ("What is on top of the kitchen table?", None, "table"),
        ("Is there a mirror over the sink?", "mirror", "sink"),
        ("What is the red thing by the bed?", None, "bed"),
        ("What is the pattern on the rug?", "rug", None),
    ],
)
def test_where_the_subject_is_from_its_landmark(question, subject, landmark):
    reading = read(question)
    assert (reading.subject, reading.landmark) == (subject, landmark)


def test_what_tells_a_room_apart_is_kept_out_of_the_question_about_the_picture():
    question = "Is the fan in the bedroom with a horse painting turned on?"
    assert about_the_picture(question) == "Is the fan turned on?"


def test_asking_what_is_there_is_not_asking_whether_it_is():
    assert not read("What kind of rug is there in the hall?").may_be_absent


@pytest.mark.parametrize(
    ("several", "one"),
    [("shelves", "shelf"), ("benches", "bench"), ("rolls of towels", "roll of towels"), ("glass", "glass")],
)
def test_the_singular(several, one):
    assert singular(several) == one


@pytest.mark.parametrize(
    "reply",
    ["Kettle", "The person needs a kettle.", "The appliance is a kettle. A kettle is a thing that is hot"],
)
def test_a_needed_thing_is_read_from_any_form_of_reply(reply):
    assert read("What can I use to make tea?", reply).subject == "kettle"


def test_ranked_regions_are_trimmed_and_unknown_ones_dropped():
    model = ColourModels("Kitchen,  dining room , attic, unknown, hallway.")
    assert rank_regions("Where is the salt?", model) == ["kitchen", "dining room", "hallway"]


def test_the_model_is_asked_for_a_room_only_when_the_question_names_none():
    model = ColourModels("It is usually in the garage.")
    assert likely_regions(read("Is the bicycle in the hallway?"), model) == ["hallway"]
    assert likely_regions(read("Where is the bicycle?"), model) == ["garage"]
    assert len(model.prompts) == 1


@pytest.mark.parametrize(
    ("question", "states", "yes_means"),
    [
        ("Did I close the hatch before leaving?", ("open", "closed"), "closed"),
        ("Did I forget to close the hatch?", ("open", "closed"), "open"),
        ("Is the hatch open or shut?", ("open", "closed"), None),
        ("Did I leave the radio on in the study?", ("on", "off"), "on"),
        ("Did I turn off the radio on the shelf?", ("on", "off"), "off"),
        ("Have I made the bed?", ("made", "unmade"), "made"),
    ],
)
def test_what_a_yes_means(question, states, yes_means):
    asked = state_question(question)
    assert (asked.states, asked.yes_means) == (states, yes_means)


@pytest.mark.parametrize(
    "question",
    [
        "Is the radio on the shelf?",
        "Is the bed made of oak?",
        "Is the sofa close to the door?",
        "What is open?",
    ],
)
def test_other_questions_are_not_about_states(question):
    assert state_question(question) is None


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Where did I leave my hat in the living room?", "Where is the hat?"),
        ("What is the color of the kitchen cabinets?", "What is the color of the cabinets?"),
        ("How many lamps are in the bedroom?", "How many lamps are there?"),
        ("How many rugs are located in the living room area?", "How many rugs are there?"),
        ("Is the sofa in the den light or dark?", "Is the sofa light or dark?"),
        ("Do we have a kettle in the kitchen?", "Is there a kettle?"),
        ("Can you tell me where my keys are?", "Where are the keys?"),
        ("Did I make my bed?", "Did I make the bed?"),
    ],
)
def test_the_speaker_and_the_room_are_left_out_of_a_question_about_the_picture(question, expected):
    assert about_the_picture(question) == expected


@given(st.text(max_size=60))
def test_any_text_can_be_read(question):
    assert read(question).question == question


def test_the_real_questions_are_understood(outside_data):
    records = json.loads((outside_data / "questions" / "express-bench.json").read_text())
    readings = [(record["type"], read(record["question"])) for record in records]

    def share(kind, holds):
        chosen = [reading for own, reading in readings if kind in (own, "all")]
        return sum(bool(holds(reading)) for reading in chosen) / len(chosen)

    assert share("all", lambda reading: reading.named_region) > 0.8
    assert share("all", lambda reading: reading.seeks_a_thing) > 0.9
    assert share("existence", lambda reading: reading.may_be_absent) > 0.9
    assert share("counting", lambda reading: reading.counts) > 0.75
    assert share("state", lambda reading: state_question(reading.question)) > 0.8
