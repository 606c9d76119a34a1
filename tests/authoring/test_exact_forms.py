"""Each form on a home small enough to check by eye."""

import pytest

from express_eqa.authoring.exact import appearance, knowledge, placement, presence
from express_eqa.authoring.exact.home import Home
from express_eqa.authoring.exact.inference import completed
from express_eqa.authoring.exact.vocabulary import one, plural
from express_eqa.authoring.regions import with_region
from express_eqa.world.annotations import Annotations, Room, SceneObject


def thing(number, category, room, x, y=0.0, size=1.0, **more):
    more.setdefault("mount", "object" if "on" in more else "floor")
    return SceneObject(
        id=number, category=category, room=room, min=(x, y, 0), max=(x + size, y + size, size), **more
    )


def home(labels, *objects):
    return Home(
        Annotations(rooms=[Room(id=n, label=label) for n, label in enumerate(labels)], objects=objects)
    )


def pairs(form, where):
    """Every wording of every draft."""
    return {
        (question.format_map(draft.words).lower(), answer.format_map(draft.words).lower())
        for draft in form(where)
        for question, answer in draft.wordings
    }


def test_a_state_is_asked_both_ways_round():
    asked = pairs(appearance.states, home(["kitchen"], thing(0, "refrigerator", 0, 0, state="open")))
    assert ("is the refrigerator door in the kitchen open?", "yes, it is open.") in asked
    assert ("is the refrigerator door in the kitchen closed?", "no, it is open.") in asked
    assert sum(answer.startswith("yes") for _, answer in asked) == sum(
        answer.startswith("no") for _, answer in asked
    )


def test_things_that_differ_are_not_asked_about_as_one():
    lamps = [
        thing(n, "table lamp", 0, 2 * n, state=state, colour="red") for n, state in enumerate(["on", "off"])
    ]
    assert not pairs(appearance.states, home(["bedroom"], *lamps))
    assert ("what color are the table lamps in the bedroom?", "they are red.") in pairs(
        appearance.colours, home(["bedroom"], *lamps)
    )


def test_a_word_that_fits_two_things_is_not_used():
    where = home(["office"], thing(0, "chair", 0, 0, colour="red"), thing(1, "armchair", 0, 3, colour="blue"))
    assert [draft.fact for draft in appearance.colours(where)] == ["blue"]


def test_rooms_of_one_kind_on_two_storeys_are_upstairs_and_downstairs():
    outline = ((0, 0), (3, 0), (3, 3), (0, 3))
    rooms = [Room(id=n, label="bathroom", outline=outline, floor_height=2.8 * n) for n in range(2)]
    rugs = [thing(0, "rug", 0, 0, colour="red"), thing(1, "rug", 1, 0, y=2.8, colour="blue")]
    assert pairs(appearance.colours, Home(Annotations(rooms=rooms, objects=rugs))) >= {
        ("what color is the rug in the downstairs bathroom?", "it is red."),
        ("what color is the rug in the upstairs bathroom?", "it is blue."),
    }


def test_rooms_of_one_kind_are_told_apart_or_left_alone():
    rugs = [thing(0, "rug", 0, 0, colour="red"), thing(1, "rug", 1, 9, colour="blue")]
    assert not pairs(appearance.colours, home(["bedroom", "bedroom"], *rugs))
    asked = pairs(appearance.colours, home(["bedroom", "bedroom"], *rugs, thing(2, "desk", 1, 12)))
    assert ("what color is the rug in the bedroom with the desk?", "it is blue.") in asked
    assert not any("red" in answer for _, answer in asked)


def test_nothing_is_called_absent_while_a_look_alike_is_in_the_room():
    where = home(
        ["office", "study"],
        thing(3, "printer", 1, 9),
        thing(4, "monitor", 1, 11),
        thing(0, "desk", 0, 0),
        thing(1, "laptop", 0, 0, 1, 0.3, on=0),
        thing(2, "tv", 0, 5),
    )
    asked = dict(pairs(presence.things_on, where))
    assert asked["is there a laptop on the desk in the office?"] == "yes, there is a laptop."
    assert asked["is there a printer on the desk in the office?"] == "no, there is no printer."
    assert not any("monitor" in question for question in asked)


def test_a_count_has_every_counted_thing_as_evidence():
    chairs = [thing(n, "chair", 0, x, size=0.5) for n, x in enumerate([-0.6, 1.1, 4], start=1)]
    where = home(["dining room"], thing(0, "dining table", 0, 0), *chairs)
    assert [(d.fact, len(d.target.evidence)) for d in presence.counts_in_room(where)] == [("three", 3)]
    assert [(d.fact, len(d.target.evidence)) for d in presence.counts_at_furniture(where)] == [("two", 2)]


def test_the_name_of_a_room_does_not_give_its_count_away():
    where = home(["bedroom", "bedroom"], thing(0, "armchair", 0, 0), thing(1, "bed", 1, 9))
    assert ("can you count the armchairs in the bedrooms?", "there is one armchair.") in pairs(
        presence.counts_in_room, where
    )


def test_one_of_several_things_is_asked_for_by_its_colour():
    table, mug = thing(0, "coffee table", 0, 0), thing(1, "mug", 0, 0, 1, 0.1, on=0, colour="red")
    alone = pairs(placement.objects_on, home(["lounge"], table, mug))
    assert ("what is on the coffee table in the lounge?", "it is a mug.") in alone
    both = pairs(
        placement.objects_on,
        home(["lounge"], table, mug, thing(2, "vase", 0, 0.5, 1, 0.2, on=0, colour="blue")),
    )
    assert both
    assert all(
        ("red" in question) == ("mug" in answer) and ("blue" in question) == ("vase" in answer)
        for question, answer in both
    )


def test_only_a_thing_that_the_home_has_once_is_in_one_room():
    things = [thing(0, "guitar", 0, 0), thing(1, "piano", 0, 3), thing(2, "guitar", 1, 9)]
    assert [(d.about, d.fact) for d in placement.rooms(home(["study", "garage"], *things))] == [
        ((1,), "study")
    ]


def test_a_need_that_two_things_meet_is_not_asked_about():
    shower, tub = thing(0, "shower", 0, 0), thing(1, "bathtub", 0, 2)
    assert [draft.fact for draft in knowledge.uses(home(["bathroom"], shower))] == ["shower"]
    assert not list(knowledge.uses(home(["bathroom"], shower, tub)))


def test_bare_boxes_gain_room_names_and_relations():
    boxes = [
        thing(0, "bed", 0, 0),
        thing(1, "table", 0, 3),
        thing(2, "vase", 0, 3.2, 1, 0.2),
        thing(3, "clock", 0, 0.4, 1.5, 0.1),
    ]
    bare = Annotations(
        rooms=[Room(id=0, label=None)], objects=[box.model_copy(update={"mount": None}) for box in boxes]
    )
    filled = completed(bare)
    assert filled.rooms[0].label == "bedroom"
    assert [(item.on, item.above) for item in filled.objects[2:]] == [(1, None), (None, 0)]


def test_grammar():
    assert [plural(name) for name in ("bookshelf", "bench", "toy", "tv", "books")] == [
        "bookshelves",
        "benches",
        "toys",
        "TVs",
        "stacks of books",
    ]
    assert [one(name) for name in ("armchair", "sofa", "curtains")] == ["an armchair", "a sofa", "curtains"]


@pytest.mark.parametrize(
    ("question", "region", "expected"),
    [
        ("What color is the sofa?", "lounge", "What color is the sofa in the lounge?"),
        ("Is the lamp in the study on?", "balcony", "Is the lamp on the balcony on?"),
        ("How many chairs are in the room?", "office", "How many chairs are in the office?"),
        ("What is the desk made of?", "office", "In the office, what is the desk made of?"),
    ],
)
def test_naming_the_region(question, region, expected):
    assert with_region(question, region) == expected
