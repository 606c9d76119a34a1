import base64
import io
import socket
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from express_eqa.base.errors import EqaError
from express_eqa.models.protocols import ModelFailure
from tests.support.fake_server import (
    FAULTS,
    REPLY_FAULTS,
    FakeServer,
    Raw,
    completion,
    error,
    hub_for,
    in_turn,
)

KEY = "secret-0123456789"


@pytest.fixture(autouse=True)
def key(monkeypatch, waits):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


def test_the_request_carries_the_model_key_prompt_and_image():
    image = np.full((20, 30, 3), (200, 30, 90), np.uint8)
    with in_turn("<think>Hm.</think> Pink. ") as server:
        assert hub_for(server).chat("answer").generate("Colour?", [image], max_tokens=7) == "Pink."
    [request] = server.requests
    assert (request.key, request.prompt) == (KEY, "Colour?")
    assert [request.body[name] for name in ("model", "max_tokens", "temperature")] == ["fake", 7, 0]
    sent = Image.open(io.BytesIO(base64.b64decode(request.images[0].removeprefix("data:image/jpeg;base64,"))))
    np.testing.assert_allclose(np.array(sent), image, atol=3)


def test_each_role_has_its_own_server_model_and_key(monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "another-key")
    with in_turn("first") as first, in_turn("second") as second:
        hub = hub_for(
            first, judge={"model": "openai:big", "base_url": second.url, "key_variable": "JUDGE_KEY"}
        )
        assert [hub.chat(role).generate("?") for role in ("answer", "judge")] == ["first", "second"]
    assert (second.requests[0].body["model"], second.requests[0].key) == ("big", "another-key")


def test_faults_change_no_result():
    def results(server):
        model = hub_for(server, timeout=0.5).chat("answer")
        with ThreadPoolExecutor(8) as pool:
            texts = pool.map(model.generate, map(str, range(50)))
            choices = pool.map(lambda index: model.choose(f"{index}?", ["Yes", "No"]), range(50))
            return list(texts), list(choices)

    with FakeServer() as sound, FakeServer(fault_rate=0.3, faults=FAULTS + REPLY_FAULTS) as faulty:
        assert results(faulty) == results(sound)
    assert set(faulty.faults_sent) == {*FAULTS, *REPLY_FAULTS}


def test_the_back_off_doubles_and_then_the_call_fails(waits):
    with in_turn(error(503, "Loading model")) as server:
        hub = hub_for(server, retries=3, backoff=1)
        with hub.recording() as calls, pytest.raises(ModelFailure, match=r"4 attempts.*Loading model"):
            hub.chat("answer").generate("?")
    assert all(full / 2 <= wait <= full for wait, full in zip(waits, [1, 2, 4], strict=True))
    assert calls[0].attempts == 4 and "503" in calls[0].error


@pytest.mark.parametrize("form", ["seconds", "milliseconds", "date"])
def test_retry_after_is_honoured(waits, form):
    header = {
        "seconds": ("Retry-After", "90"),
        "milliseconds": ("retry-after-ms", "90000"),
        "date": ("Retry-After", formatdate(time.time() + 90, usegmt=True)),
    }[form]
    with in_turn(error(429, "Slow down.", headers=[header]), "Fine.") as server:
        assert hub_for(server).chat("answer").generate("?") == "Fine."
    assert waits == [pytest.approx(90, abs=20)]


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "refused the key in .* OPENAI_API_KEY"),
        (error(402, f"{KEY} (sk-ab***89) has no credit"), "no quota"),
        (error(429, "You exceeded your current quota.", "insufficient_quota"), "no quota"),
        (error(429, "Daily limit.", headers=[("Retry-After", "7200")]), "120 minutes"),
        (error(404, "The model `fake` does not exist."), "not found"),
        (Raw(400, {"detail": "Server is pinned to 'other'; requested 'fake'."}), "not found"),
        (error(400, "this model does not support image input"), "images"),
        (error(500, "image input is not supported - hint: provide the mmproj"), "images"),
    ],
)
def test_a_lasting_fault_stops_the_run_at_once_and_shows_no_key(response, cause):
    with in_turn(response) as server:
        hub = hub_for(server)
        with hub.recording() as calls, pytest.raises(EqaError, match=cause) as raised:
            hub.chat("answer").generate("?")
    shown = "".join(traceback.format_exception(raised.value)) + calls[0].model_dump_json()
    assert KEY not in shown and "sk-ab" not in shown
    assert len(server.requests) == 1 and calls[0].stop is raised.value


def test_a_key_in_a_reply_is_removed():
    with in_turn(f"Your key is {KEY}.") as server:
        assert hub_for(server).chat("answer").generate("?") == "Your key is [key]."


def test_a_missing_or_broken_key_is_found_before_any_call(monkeypatch):
    with FakeServer() as server:
        with pytest.raises(EqaError, match="set the environment variable OTHER_KEY"):
            hub_for(server, key_variable="OTHER_KEY").check(["answer"])
        monkeypatch.setenv("OPENAI_API_KEY", "two\nlines")
        with pytest.raises(EqaError, match="OPENAI_API_KEY holds characters"):
            hub_for(server).check(["answer"])
        assert not server.requests
        monkeypatch.delenv("OPENAI_API_KEY")
        assert hub_for(server).chat("answer").generate("A local server needs no key.")


def test_a_server_that_is_down_stops_the_run():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        server = SimpleNamespace(url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        with pytest.raises(EqaError, match="Cannot reach"):
            hub_for(server).chat("answer").generate("?")


def test_a_prompt_that_is_too_long_costs_only_its_call():
    too_long = error(400, "request exceeds the available context size", "exceed_context_size_error")
    with in_turn(too_long) as server, pytest.raises(ModelFailure, match="context size"):
        hub_for(server).chat("answer").generate("?")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (completion(" "), "empty"),
        (completion(None, refusal="No."), "refused"),
        (completion("4", "content_filter"), "refused"),
        (completion("4", "length"), "cut off"),
        (completion("four"), "unusable"),
        (Raw(200, {"choices": []}), "not a chat completion"),
        (Raw(200, {"choices": [{"message": {"content": 4}}]}), "not a chat completion"),
    ],
)
def test_an_unusable_reply_is_retried_and_never_guessed_at(response, cause):
    with in_turn(response, response, response, response, "5") as server:
        model = hub_for(server, retries=2).chat("judge")
        with pytest.raises(ModelFailure, match=cause):
            model.generate("?", check=int)
        assert len(server.requests) == 3
        assert model.generate("?", check=int) == "5"


def test_retries_give_more_room_to_a_cut_reply_and_warmth_to_a_stuck_one():
    with in_turn("Yes", completion("On", "length"), "x", "x", "5") as server:
        hub = hub_for(server)
        hub.check(["judge"])
        hub.chat("judge").generate("?", max_tokens=10, check=int)
    sent = [(request.body["max_tokens"], request.body["temperature"]) for request in server.requests[1:]]
    assert sent == [(10, 0), (40, 0), (40, 0), (40, 0.7)]


def test_a_reasoning_model_gets_the_parameters_that_it_takes():
    def reasoning(request):
        if "max_tokens" in request.body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in request.body:
            return error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        if "logprobs" in request.body:
            return error(403, "You are not allowed to request logprobs from this model")
        return "No" if request.body.get("max_completion_tokens", 9999) > 1000 else completion("", "length")

    with FakeServer(reasoning) as server:
        assert hub_for(server).chat("stop").choose("?", ["Yes", "No"]) == [0, 1]


def test_ignored_logprobs_fall_back_with_one_warning(caplog):
    with in_turn("B") as server:
        hub = hub_for(server)
        assert [hub.chat(role).choose("?", "ABC") for role in ("stop", "perception")] == [[0, 1, 0]] * 2
    assert caplog.text.count("no logprobs") == 1


@pytest.mark.parametrize(
    ("options", "tokens", "expected"),
    [
        (["Yes", "No"], [{"Yes": 0.5, " yes": 0.1, "No": 0.2, "Not": 0.1}], [0.75, 0.25]),
        ("AB", [{"**": 1.0}, {"B": 0.6, "A": 0.2, " a": 0.2}, {"**": 1.0}], [0.25, 0.75]),
        ("AB", [{"Point": 0.9, "A": 0.1}, {" B": 0.8, " A": 0.2}, {".": 1.0}], [0.2, 0.8]),
        (
            ["bathroom", "bedroom", "den"],
            [{"b": 0.8, "den": 0.2}, {"ed": 0.75, "ath": 0.25}],
            [0.2, 0.6, 0.2],
        ),
        (["red", "red and blue"], [{"red": 1.0}, {".": 0.7, " and": 0.3}], [0.7, 0.3]),
    ],
)
def test_choice_probabilities_come_from_logprobs(options, tokens, expected):
    text = "".join(next(iter(place)) for place in tokens)
    with in_turn(completion(text, tokens=tokens)) as server:
        assert hub_for(server).chat("stop").choose("?", options) == pytest.approx(expected)
    assert server.requests[0].body["top_logprobs"] == 20


@pytest.mark.parametrize(
    ("text", "options"),
    [("I have no idea", ["Yes", "No"]), ("A sofa is there", "AB"), ("Either A, or B.", "AB")],
)
def test_prose_that_names_no_one_option_is_a_failure(text, options):
    with in_turn(text) as server, pytest.raises(ModelFailure, match="none of"):
        hub_for(server).chat("stop").choose("?", options)
