import json

import numpy as np
import pytest

from express_eqa.scoring.judges.sight import Sight
from express_eqa.scoring.judges.subjects import subjects_of


@pytest.mark.parametrize(
    ("question", "reference", "things", "room"),
    [
        ("Did I leave the oven door open in the kitchen?", "No, it is closed.", ["oven"], "kitchen"),
        ("What color is the couch?", "The same as the rug.", ["couch"], None),
        ("What is on the desk?", "It is a tambourine.", ["desk", "tambourine"], None),
        ("Where can I keep the milk cold?", "In the fridge in the kitchen.", ["fridge"], "kitchen"),
        ("I can't find the vase. Where is it?", "It is on the piano.", ["vase", "piano"], None),
        ("Is there a vase on the dining table?", "No, there isn't.", ["dining table"], None),
        ("Is there a coat rack in the hall for my jacket?", "No.", [], "hallway"),
        ("Is there a fireplace?", "Yes.", ["fireplace"], None),
    ],
)
def test_what_must_be_seen(question, reference, things, room):
    found = subjects_of(question, reference)
    assert ([thing.wording for thing in found.things], found.room) == (things, room)


def test_the_references_verdict_does_not_change_what_is_looked_for():
    question = "Is there a mirror above the sink?"
    assert subjects_of(question, "Yes, there is a mirror.") == subjects_of(question, "No, only a shelf.")


def test_nearly_every_real_question_names_something_to_look_for(outside_data):
    records = json.loads((outside_data / "questions/express-bench.json").read_text())
    assert np.mean([any(subjects_of(record["question"], record["answer"])) for record in records]) > 0.99


class WordSpotter:
    """Each text has a direction of its own, and the last window of any frame points at `shown`."""

    def __init__(self, shown):
        self.shown = shown

    def embed_texts(self, texts, fixed=False):
        return np.array([np.random.default_rng(list(text.encode())).normal(size=4096) / 64 for text in texts])

    def embed_image(self, image, windows):
        return self.embed_texts([*["a photo of a wall."] * len(windows), f"a photo of a {self.shown}."])


def test_a_subject_in_one_window_is_seen_and_another_thing_is_not():
    asked, frame = ("Is the oven on?", "Yes."), np.zeros((8, 8, 3), np.uint8)
    assert Sight(WordSpotter("oven")).shows_subject(*asked, frame)
    assert not Sight(WordSpotter("sofa")).shows_subject(*asked, frame)
