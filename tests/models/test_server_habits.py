"""What real servers are reported to do. Refusals also come in words that tell nothing."""

import dataclasses
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from express_eqa.base.errors import EqaError
from express_eqa.models.messages import Message
from express_eqa.models.protocols import ModelFailure, ServerFailure
from tests.support.fake_server import FakeServer, Raw, completion, error, hub_for, in_turn

pytestmark = pytest.mark.usefixtures("waits", "cache")

YES_NO = ["Yes", "No"]
IMAGE = np.zeros((8, 8, 3), np.uint8)
OPAQUE = "Ungültige Anfrage (E1042)."


def limit_of(request):
    return request.body.get("max_tokens") or request.body.get("max_completion_tokens") or 10**6


def ready(server, probed=True, **settings):
    hub = hub_for(server, **settings)
    hub.check(["stop"], probe=probed)
    return hub.chat("stop")


@pytest.mark.parametrize("logprobs", [True, False])
@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("", "</think>"),
        ("<think>", "</think>"),
        ("", "</seed:think>"),
        ("[THINK]", "[/THINK]"),
        ("", "◁/think▷"),
    ],
)
def test_thinking_is_never_the_answer(opening, closing, logprobs):
    tokens = [
        {opening: 1},
        {"Yes": 0.9, "No": 0.1},
        {", or is it?": 1},
        {closing: 1},
        {"\n\nNo": 0.8, "Yes": 0.2},
    ]
    text = "".join(next(iter(place)) for place in tokens)
    with in_turn(completion(text, tokens=tokens if logprobs else None)) as server:
        model = ready(server)
        assert model.generate("?") == "No"
        assert model.choose("?", YES_NO) == pytest.approx([0.2, 0.8] if logprobs else [0, 1])


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ([{"Yes": 0.9, "No": 0.1}, {"? Hm.": 1}, {"No": 0.7, "Yes": 0.3}, {"<|im_end|>": 1}], [0.3, 0.7]),
        ([{"Yes": 0.9, "No": 0.1}, {"? No idea.": 1}], [0, 1]),
    ],
)
def test_the_logprobs_of_thinking_that_is_sent_apart_are_passed_over(tokens, expected):
    with in_turn(completion("No", tokens=tokens, reasoning_content="Yes? Hm.")) as server:
        assert ready(server).choose("?", YES_NO) == pytest.approx(expected)


@pytest.mark.parametrize("probed", [True, False])
def test_a_choice_cut_off_in_an_unmarked_thought_is_asked_again_with_room(probed):
    def thinker(request):
        return (
            "Yes, maybe. But wait.</think>No"
            if limit_of(request) > 900
            else completion("Yes, maybe", "length")
        )

    with FakeServer(thinker) as server:
        model = ready(server, probed)
        assert [model.choose(prompt, YES_NO) for prompt in "abc"] == [[0, 1]] * 3
    assert sum(limit_of(request) < 900 for request in server.requests) == 1


def test_a_thought_that_never_ends_is_no_choice():
    with (
        in_turn(completion("Yes, it might be, but", "length")) as server,
        pytest.raises(ModelFailure, match="cut off"),
    ):
        ready(server).choose("?", YES_NO)


def test_a_talkative_model_is_heard_out_once_and_one_that_thinks_only_about_images_is_found_out():
    def serve(ending):
        def reply(request):
            if not request.images:
                return "Yes"
            return (
                "No, for it shows" + ending if limit_of(request) > 900 else completion("No, for it", "length")
            )

        with FakeServer(reply) as server:
            model = ready(server)
            return [model.choose(prompt, YES_NO, [IMAGE])[0] for prompt in "abc"], list(
                map(limit_of, server.requests)
            )

    assert serve(" a hall.") == ([0, 0, 0], [16, 16, 2064, 16, 16])
    assert serve("... wait.</think>Yes") == ([1, 1, 1], [16, 16, 2064, 2064, 2064])


def test_tags_that_the_prompt_asks_for_stay_in_the_reply():
    tagged = "<reasoning>It is dark.</reasoning><answer>No</answer>"
    with in_turn(f"<think>Hm.</think>{tagged}") as server:
        model = ready(server)
        assert model.generate("Give your <reasoning> and then your <answer>.") == tagged
        assert model.generate("Is it day?") == "No"


@pytest.mark.parametrize("probed", [True, False])
@pytest.mark.parametrize(
    "starved",
    [
        error(400, "Could not finish the message because max_tokens or model output limit was reached."),
        error(400, OPAQUE),
        completion("", "length"),
        completion(None),
    ],
)
def test_the_room_that_hidden_thinking_needs_is_found_once(starved, probed):
    def thinker(request):
        return "No" if limit_of(request) > (5000 if request.prompt.startswith("hard") else 600) else starved

    with FakeServer(thinker) as server:
        model = ready(server, probed)
        assert [model.choose(prompt, YES_NO) for prompt in ("easy", "hard")] == [[0, 1]] * 2
        learnt = len(server.requests)
        assert [model.choose("hard too", YES_NO), model.generate("hard again")] == [[0, 1], "No"]
    assert len(server.requests) == learnt + 2


def test_room_for_thinking_gives_way_to_a_small_context():
    def small(request):
        fits = request.body.get("max_tokens", 0) < 1000
        return "<think>Hm</think>No" if fits else error(400, "This model's maximum context length is 1024.")

    with FakeServer(small) as server:
        assert ready(server).generate("?") == "No"


@pytest.mark.parametrize("probed", [True, False])
@pytest.mark.parametrize(
    ("refusal", "refuses", "expected", "told"),
    [
        (
            error(400, "Invalid value for 'top_logprobs': must be less than or equal to 5."),
            "top",
            0.75,
            "most 5",
        ),
        (error(422, OPAQUE), "top", 0.75, "most 5"),
        (error(400, "Logprobs is not enabled for this model"), "logprobs", 1, "no logprobs"),
        (error(500, "logprobs is not implemented"), "logprobs", 1, "no logprobs"),
        (error(403, OPAQUE), "logprobs", 1, "no logprobs"),
        (error(400, "`temperature` is deprecated for this model."), "temperature", 0.75, "no temperature"),
        (Raw(200, {"error": {"message": OPAQUE, "code": 400}}), "temperature", 0.75, "no temperature"),
        (error(400, OPAQUE), "max_tokens", 0.75, "max_completion_tokens"),
    ],
)
def test_only_the_refused_field_is_given_up_and_that_is_said_once(
    refusal, refuses, expected, told, probed, caplog
):
    def picky(request):
        if refuses in request.body or (refuses == "top" and request.body.get("top_logprobs", 0) > 5):
            return refusal
        return {"Yes": 3, "No": 1} if request.body.get("logprobs") else "Yes"

    with FakeServer(picky) as server, ThreadPoolExecutor(3) as pool:
        model = ready(server, probed)
        odds = list(pool.map(lambda prompt: model.choose(prompt, YES_NO, [IMAGE])[0], "abc"))
        learnt = len(server.requests)
        model.choose("d", YES_NO)
    assert odds == pytest.approx([expected] * 3)
    assert len(server.requests) == learnt + 1
    assert caplog.text.count(told) == caplog.text.count("Warning") == 1


def test_what_a_server_accepts_is_remembered_by_later_commands(caplog):
    with FakeServer(lambda r: error(400, OPAQUE) if "temperature" in r.body else None) as server:
        ready(server, cache=True)
        learnt = len(server.requests)
        ready(server, cache=True).generate("?")
    assert len(server.requests) == learnt + 1
    assert caplog.text.count("no temperature") == 2


def test_a_server_with_no_system_role_seed_or_stop_gives_the_same_reply():
    def plain(request):
        roles = [message["role"] for message in request.body["messages"]]
        return error(400, OPAQUE) if {"seed", "stop"} & set(request.body) or "system" in roles else "a. b"

    with FakeServer(plain) as server:
        assert (
            ready(server).reply([Message("system", "Rule."), Message("user", "?")], seed=1, stop=".") == "a"
        )
    assert server.requests[-1].prompt == "Rule.\n\n?"


@pytest.mark.parametrize("words", ["Your credit balance is too low.", "API key not valid.", OPAQUE])
def test_a_400_for_the_account_stops_the_command_before_or_during_a_run(words):
    with in_turn(error(400, words)) as server, pytest.raises(EqaError, match=words[:9]):
        ready(server)
    with in_turn("Yes", error(400, words)) as server:
        model = ready(server)
        with pytest.raises(EqaError, match="refuses to serve any request"):
            model.generate("?")


def test_a_refused_prompt_costs_one_call_and_refused_images_the_run():
    def censor(request):
        return error(400, OPAQUE) if "knife" in request.prompt or len(request.images) > 1 else None

    with FakeServer(censor) as server:
        model = ready(server)
        with pytest.raises(ModelFailure) as failure:
            model.choose("A knife?", YES_NO, [IMAGE])
        assert not isinstance(failure.value, ServerFailure)
        assert 0 < model.choose("A spoon?", YES_NO, [IMAGE])[0] < 1
        with pytest.raises(EqaError, match="does not take the images"):
            model.generate("?", [IMAGE] * 2)


@pytest.mark.parametrize("status", [429, 503])
def test_an_endless_error_is_the_servers_fault_and_then_stops_the_command(status):
    with in_turn(error(status, "Busy.")) as server:
        hub = hub_for(server, retries=0)
        with hub.recording() as calls, pytest.raises(EqaError, match=r"calls in a row.*Busy"):
            for prompt in map(str, itertools.count()):
                with pytest.raises(ServerFailure):
                    hub.chat("stop").generate(prompt)
        assert calls[0].server_fault
        with pytest.raises(EqaError, match=r"role 'stop'.*Busy"):
            ready(server, retries=0)


@pytest.mark.parametrize(
    ("usage", "output"),
    [
        ({"completion_tokens": 1, "total_tokens": 621}, 601),
        ({"completion_tokens": 1, "completion_tokens_details": {"reasoning_tokens": 600}}, 601),
        ({"completion_tokens": 601, "completion_tokens_details": {"reasoning_tokens": 600}}, 601),
        ({"completion_tokens": None, "total_tokens": 25, "completion_tokens_details": None}, 5),
    ],
)
def test_thinking_is_charged_once_wherever_it_is_counted(usage, output):
    with in_turn(completion("No", usage=usage | {"prompt_tokens": 20})) as server:
        hub = hub_for(server, price={"input": 1e6, "output": 2e6})
        with hub.recording() as calls:
            hub.chat("answer").generate("?")
    assert (calls[0].output_tokens, calls[0].cost, calls[0].attempts) == (output, 20 + 2 * output, 1)


def test_content_may_come_in_parts():
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Yes?"}]}
    with in_turn(
        completion([thought, {"type": "text", "text": "No"}, {"type": "text", "text": "."}])
    ) as server:
        assert hub_for(server).chat("answer").generate("?") == "No."


@pytest.mark.parametrize("response", [completion("No" * 5000), error(502, "No" * 5000)])
def test_the_timeout_bounds_a_body_that_drips(response):
    with (
        in_turn(dataclasses.replace(response, drip=0.01)) as server,
        pytest.raises(ServerFailure, match=r"timeout of 0\.3 s"),
    ):
        hub_for(server, timeout=0.3, retries=0).chat("answer").generate("?")


def test_a_long_wait_is_announced(caplog, waits):
    with in_turn(error(429, "Slow down.", headers=[("Retry-After", "600")]), "Fine.") as server:
        hub_for(server).chat("answer").generate("?")
    assert waits == [600] and "Waiting 600 s" in caplog.text and "Slow down" in caplog.text


def test_a_server_cannot_keep_a_call_waiting_for_ever(waits):
    with (
        in_turn(error(429, "Later.", headers=[("Retry-After", "400")])) as server,
        pytest.raises(ServerFailure),
    ):
        hub_for(server).chat("answer").generate("?")
    assert waits == [400, 400]


def test_any_field_or_header_can_be_set_or_left_out(monkeypatch):
    monkeypatch.setenv("GATE", "secret-0123456789")
    fields = {
        "reasoning_effort": "none",
        "chat_template_kwargs": {"enable_thinking": "false"},
        "logprobs": None,
        "stop_token_ids": ["7"],
        "user": '"7"',
    }
    with FakeServer(lambda request: f"Yes {request.headers['api-key']}") as server, in_turn("Yes") as other:
        hub = hub_for(
            server,
            request=fields,
            headers={"api-key": "$GATE", "authorization": None},
            stop={"request": {"temperature": None, "max_completion_tokens": "99"}},
            judge={"base_url": other.url},
        )
        hub.chat("stop").choose("?", YES_NO)
        assert hub.chat("answer").generate("?") == "Yes [key]"
        hub.chat("judge").generate("?")
    first = server.requests[0]
    assert {name: value for name, value in first.body.items() if name not in ("model", "messages")} == {
        "reasoning_effort": "none",
        "chat_template_kwargs": {"enable_thinking": False},
        "max_completion_tokens": 99,
        "stop_token_ids": [7],
        "user": "7",
    }
    assert (first.headers["api-key"], first.key) == ("secret-0123456789", "")
    assert "api-key" not in other.requests[0].headers and "reasoning_effort" not in other.requests[0].body


def test_a_refused_field_of_the_users_is_named_and_not_dropped():
    with (
        FakeServer(lambda r: error(400, OPAQUE) if "top_k" in r.body else None) as server,
        pytest.raises(EqaError, match="the fields top_k"),
    ):
        ready(server, request={"top_k": 5})
