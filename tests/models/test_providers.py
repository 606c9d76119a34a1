"""A user's provider, and what a run's identity holds of any."""

import json
import time

import numpy as np
import pytest
from pydantic import BaseModel

from express_eqa.base.errors import EqaError
from express_eqa.models.hub import ModelHub
from express_eqa.models.settings import ModelSettings
from express_eqa.models.spending import SpendingCapReached
from tests.support.fake_server import FakeServer, Raw, completion, hub_for

pytestmark = pytest.mark.usefixtures("cache")


class Parrot:
    class Settings(BaseModel):
        times: int = 1
        timeout: float = 0
        password: str = ""

    def __init__(self, model, settings):
        self.word, self.times = f"{model} {settings.timeout:g} ", settings.times

    def reply(self, request, meter):
        meter.output_tokens += 1
        return f"<think>No</think>{request.messages[-1].text} {self.word * self.times}"


class Ruler:
    def embed_texts(self, texts):
        return [[len(text), 0] for text in texts]


def parrot(**settings):
    return {"chat": "parrot:grey:1", "providers": {"parrot": {"class": Parrot, **settings}}}


def test_a_users_provider_gets_its_settings_and_is_cached_priced_and_capped():
    price = {"input": 0, "output": 1e6}
    hub = ModelHub(ModelSettings(**parrot(times="2"), timeout=7, price=price, spending_cap=2))
    model = hub.chat("answer")
    with hub.recording() as calls:
        assert model.reply("Hi") == model.reply("Hi") == "Hi grey:1 7 grey:1 7"
        assert model.choose("Yes.", ["No", "Yes"]) == [0, 1]
    assert [(call.cached, call.cost) for call in calls] == [(False, 1), (True, 0), (False, 1)]
    with pytest.raises(SpendingCapReached):
        model.reply("More")
    assert ModelHub(ModelSettings(**parrot())).chat("answer").reply("Hi") == "Hi grey:1 0"


def test_a_provider_may_be_an_import_path_or_an_object_and_serve_one_task(tmp_path, monkeypatch):
    (tmp_path / "echoes.py").write_text("class Echo:\n    def reply(self, request, meter): return 'echo'")
    monkeypatch.syspath_prepend(tmp_path)
    hub = ModelHub(
        ModelSettings(
            roles={"planner": "echoes:Echo:big"}, sentence="ruler:cm", providers={"ruler": {"class": Ruler()}}
        )
    )
    assert hub.chat("planner").reply("?") == "echo"
    np.testing.assert_array_equal(hub.sentences().embed_texts(["abc"]), [[3, 0]])


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"chat": "llava:7b"}, "openai:llava:7b.*hf, openai"),
        ({"chat": "absent_module:Cls:x"}, "Cannot import 'absent_module'"),
        ({"embedding": "openai:small"}, "lacks embed_texts"),
        (parrot(tmes=1), "Did you mean 'models.providers.parrot.times'"),
        (parrot(times="many"), "models.providers.parrot.times"),
        ({"providers": {"parot": {"times": 1}}}, "No provider 'parot'"),
        ({"roles": {"judge": "openai:x"}}, "models.judge.model"),
    ],
)
def test_a_bad_provider_gets_one_message(settings, advice):
    with pytest.raises(EqaError, match=advice):
        ModelSettings(**settings)


def test_a_users_settings_count_towards_the_identity_without_being_shown():
    first, second = (
        ModelHub(ModelSettings(**parrot(password=word))).identity(["stop"]) for word in ("a1b", "c")
    )
    assert first != second and first["stop"] == "parrot:grey:1"
    assert "a1b" not in first.values()


def test_the_identity_tells_servers_and_their_weights_apart_and_names_no_address():
    def identity(server, **settings):
        hub = hub_for(server, **settings)
        hub.check(["stop"])
        return hub.identity(["stop"])

    with FakeServer() as first, FakeServer() as second:
        usual = identity(first)
        assert identity(first, timeout=5, headers={"api-key": "hunter2"}, judge="openai:other") == usual
        assert identity(first, server_name="lab") == identity(second, server_name="lab")
        others = [identity(second), identity(first, request={"top_k": 3, "api_key": "hunter2"})]
        for root in ("/weights/a", "/weights/b"):
            first.listed = [{"id": "fake", "root": root}]
            others.append(identity(first))
        first.reply = lambda _: Raw(200, completion("Yes").body | {"model": "/weights/c"})
        others.append(identity(first))
    shown = [json.dumps(each) for each in (usual, *others)]
    assert len(set(shown)) == 6 and others[1]["stop.request.top_k"] == 3
    assert not any(secret in "".join(shown) for secret in ("127.0.0.1", "hunter2", "/weights"))


def test_other_weights_on_a_server_miss_the_cache_and_a_server_that_is_down_does_not():
    with FakeServer(lambda _: server.listed[0]["root"]) as server:
        for root in ("old", "new"):
            server.listed = [{"id": "fake", "root": root}]
            hub = hub_for(server, cache=True)
            hub.check(["answer"])
            assert hub.chat("answer").generate("?") == root
    hub = hub_for(server, cache=True)
    hub.check(["answer"])
    assert hub.chat("answer").generate("?") == "new"


def test_time_spent_loading_counts_while_it_passes_and_calls_do_not():
    class Slow:
        def __init__(self):
            time.sleep(0.05)
            during.append(hub.seconds_loading())

        def reply(self, request, meter):
            return "Yes"

    hub, during = ModelHub(ModelSettings(chat="slow:x", providers={"slow": {"class": Slow}}, cache=False)), []
    before = hub.seconds_loading()
    hub.chat("answer").reply("?")
    loaded = hub.seconds_loading()
    hub.chat("answer").reply("!")
    assert before + 0.04 < during[0] <= loaded == hub.seconds_loading()
