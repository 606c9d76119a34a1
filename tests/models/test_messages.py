"""Conversations, sampling and parsed replies, through a server."""

from typing import Literal

import numpy as np
import pytest
from pydantic import BaseModel

from express_eqa.models.messages import Message, read_json
from express_eqa.models.protocols import ModelFailure
from tests.support.fake_server import FakeServer, error, hub_for, in_turn

pytestmark = pytest.mark.usefixtures("cache")

DARK, LIGHT = np.zeros((2, 8, 8, 3), np.uint8) + np.uint8([0, 200])[:, None, None, None]


class Pick(BaseModel):
    frontier: int
    room: Literal["hall", "den"]


def talk(*last):
    return [
        Message("system", "Rule."),
        Message("user", "Hi."),
        Message("assistant", "Yes?"),
        Message("user", last),
    ]


def test_a_conversation_is_sent_in_order_and_recorded_with_its_pictures():
    frame = DARK.copy()
    with in_turn("B. And more") as server:
        hub = hub_for(server)
        hub.check(["planner"])
        with hub.recording() as calls:
            options = {"max_tokens": 9, "temperature": 0.5, "top_p": 0.9, "seed": 3, "stop": ["."]}
            assert hub.chat("planner").reply(talk("A: ", frame, "B: ", LIGHT), **options) == "B"
    frame[:] = 7
    body, [call] = server.requests[-1].body, calls
    assert {name: body[name] for name in options} == options
    assert [message["role"] for message in body["messages"]] == ["system", "user", "assistant", "user"]
    assert [part["type"] for part in body["messages"][-1]["content"]] == ["text", "image_url"] * 2
    assert (
        call.prompt == "system: Rule.\n\nuser: Hi.\n\nassistant: Yes?\n\nuser: A: [picture 1]B: [picture 2]"
    )
    assert (call.role, call.input_tokens) == ("planner", 100)
    np.testing.assert_array_equal(call.pictures, [DARK, LIGHT])
    assert "pictures" not in call.model_dump()


def test_the_cache_tells_apart_order_roles_and_sampling():
    calls = [
        (talk("a", DARK, LIGHT), {}),
        (talk("a", LIGHT, DARK), {}),
        (talk(DARK, LIGHT, "a"), {}),
        (talk("a", DARK, LIGHT)[1:], {}),
        *(
            ("a", {name: value})
            for name, value in [("seed", 1), ("seed", 2), ("temperature", 1), ("top_p", 0.5)]
        ),
    ]
    with FakeServer() as server:
        model = hub_for(server, cache=True).chat("answer")
        for messages, options in calls * 2:
            model.reply(messages, **options)
    assert len(server.requests) == len(calls)


def test_a_parsed_reply_is_asked_for_by_schema_retried_and_cached():
    with in_turn(
        '{"frontier": 2, "room": "attic"}', '```json\n{"frontier": 2, "room": "den"}\n```'
    ) as server:
        model = hub_for(server, cache=True).chat("planner")
        assert model.parse("?", Pick) == model.parse("?", Pick) == Pick(frontier=2, room="den")
    first, _ = server.requests
    assert first.body["response_format"]["json_schema"]["schema"] == Pick.model_json_schema()
    assert '"hall"' in first.prompt


def test_parsing_needs_no_response_format_and_never_guesses():
    def bare(request):
        fitting = '{"frontier": 1, "room": "hall"}' if "good" in request.prompt else "The hall."
        return error(400, "No.") if "response_format" in request.body else fitting

    with FakeServer(bare) as server:
        model = hub_for(server).chat("planner")
        assert model.parse("good", Pick).room == "hall"
        with pytest.raises(ModelFailure, match="no JSON"):
            model.parse("bad", Pick)


def test_json_is_found_in_prose_but_not_inside_another_value():
    fitting = '{"frontier": 1, "room": "den"}'
    assert read_json(f"See [1] and {{this}}: {fitting}. Done.", Pick).frontier == 1
    for text in (f'{{"rejected": {fitting}}}', f'{{"rejected": {fitting}, "chosen": {{"fron'):
        with pytest.raises(ValueError):
            read_json(text, Pick)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model: Message("human", "a"), "system, user or assistant"),
        (lambda model: Message("user", [DARK / 255]), "uint8"),
        (lambda model: model.reply([{"role": "user", "content": "a"}]), "list of Message"),
        (lambda model: model.reply(talk("a")[:3]), "ends with a message from the user"),
        (lambda model: model.reply("a", top_p=0), "top_p"),
    ],
)
def test_a_malformed_call_is_named_before_it_is_sent(call, cause):
    with FakeServer() as server, pytest.raises(ValueError, match=cause):
        call(hub_for(server).chat("answer"))
    assert not server.requests
