"""The cache, the records and the spending cap."""

import contextlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from express_eqa.base.errors import EqaError
from express_eqa.models.calls import usage_by_role
from express_eqa.models.hub import ModelHub
from express_eqa.models.protocols import ModelFailure
from express_eqa.models.settings import ModelSettings
from express_eqa.models.spending import Ledger, SpendingCapReached
from tests.support.fake_server import FakeServer, error

IMAGE = np.zeros((4, 6, 3), np.uint8)
DOLLAR_A_CALL = {"input": 5000, "output": 50_000}


pytestmark = pytest.mark.usefixtures("cache")


@pytest.fixture
def server():
    with FakeServer() as server:
        yield server


def hub_for(server, ledger=None, **settings):
    return ModelHub(ModelSettings(**{"chat": "openai:fake", "base_url": server.url} | settings), ledger)


def test_only_the_same_call_is_answered_from_the_cache(server):
    def ask():
        model = hub_for(server).chat("answer")
        return [
            model.generate("?"),
            model.generate("!"),
            model.generate("?", max_tokens=9),
            model.generate("?", [IMAGE]),
            model.generate("?", [IMAGE + 1]),
            model.generate("?", [IMAGE.reshape(6, 4, 3)]),
            model.choose("?", "AB"),
            model.choose("?", "BA"),
            hub_for(server, chat="openai:other").chat("answer").generate("?"),
        ]

    assert ask() == ask()
    assert len(server.requests) == 9
    hub_for(server, cache=False).chat("answer").generate("?")
    assert len(server.requests) == 10
    with FakeServer(lambda _: "Another server.") as other:
        assert hub_for(other).chat("answer").generate("?") == "Another server."


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda entry: entry[:-3], lambda entry: entry.replace(b"R", b"B")]
)
def test_a_damaged_entry_is_a_miss_and_is_mended(cache, damage):
    with FakeServer(lambda _: "Red.") as server:
        model = hub_for(server).chat("answer")
        model.generate("?")
        [entry] = cache.rglob("*.gz")
        entry.write_bytes(damage(entry.read_bytes()))
        assert model.generate("?") == model.generate("?") == "Red."
    assert len(server.requests) == 2


def test_an_unusable_reply_is_neither_kept_nor_served(cache):
    with FakeServer(lambda _: "four") as server:
        model = hub_for(server, retries=0).chat("judge")
        with pytest.raises(ModelFailure):
            model.generate("?", check=int)
        assert not cache.exists()
        assert model.generate("?") == "four"
        server.reply = lambda _: "4"
        assert model.generate("?", check=int) == "4"


def test_a_cache_that_cannot_be_written_warns_once(server, cache, caplog):
    cache.write_text("A file is in the way.")
    model = hub_for(server).chat("answer")
    assert model.generate("?") and model.generate("!")
    assert caplog.text.count("without caching") == 1


def test_usage_is_totalled_by_role(server):
    hub = hub_for(server, price=DOLLAR_A_CALL, retries=1)
    with hub.recording() as calls:
        for prompt in "aab":
            hub.chat("answer").generate(prompt)
        with hub.recording() as inner, pytest.raises(ModelFailure):
            hub.chat("judge").generate("c", check=int)
    answer, judge = usage_by_role(calls).values()
    assert (answer.calls, answer.cached, answer.input_tokens, answer.output_tokens, answer.cost) == (
        2,
        1,
        200,
        20,
        2,
    )
    assert (judge.calls, judge.failed, judge.cost) == (1, 1, 2)
    assert inner == calls[-1:]


def test_each_thread_records_only_its_own_calls():
    def prompts(name):
        with hub.recording() as calls:
            for _ in range(3):
                hub.chat("answer").generate(name)
        return [call.prompt for call in calls]

    with FakeServer(latency=0.02) as server, ThreadPoolExecutor(4) as pool:
        hub = hub_for(server, cache=False)
        assert list(pool.map(prompts, "abcd")) == [[name] * 3 for name in "abcd"]


def test_hubs_that_share_a_ledger_share_the_cap(server, tmp_path):
    first, second = (
        hub_for(server, tmp_path / "spent.txt", price=DOLLAR_A_CALL, spending_cap=2).chat("answer")
        for _ in "12"
    )
    reply = first.generate("a")
    second.generate("b")
    with pytest.raises(SpendingCapReached, match=r"\$2"):
        first.generate("c")
    assert second.generate("a") == reply
    assert len(server.requests) == 2


def test_a_cap_needs_prices(server):
    hub = hub_for(server, price=DOLLAR_A_CALL, spending_cap=2, judge="openai:other")
    with pytest.raises(EqaError, match="needs the price of openai:other"):
        hub.check(["answer", "judge"])


def test_processes_lose_nothing_from_a_ledger(tmp_path):
    script = (
        "import pathlib, sys; from express_eqa.models.spending import Ledger\n"
        "for _ in range(50): Ledger(pathlib.Path(sys.argv[1])).add(0.5)"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script, tmp_path / "spent.txt"]) for _ in range(3)]
    assert [process.wait() for process in processes] == [0] * 3
    assert Ledger(tmp_path / "spent.txt").add(0) == 75


def test_shards_with_calls_in_flight_stay_within_one_call_each_of_the_cap():
    def spend(model, prompt):
        with contextlib.suppress(SpendingCapReached):
            model.generate(prompt)

    with FakeServer(latency=0.05) as server, ThreadPoolExecutor(16) as pool:
        whole = hub_for(server, price=DOLLAR_A_CALL, spending_cap=9, cache=False).settings
        shards = [ModelHub(whole.share_of_cap(2)).chat("answer") for _ in range(2)]
        list(pool.map(spend, shards * 16, map(str, range(32))))
    assert len(server.requests) == 10


def test_a_call_that_fails_gives_back_what_was_booked_for_it(server):
    ledger = Ledger(spent=3)
    model = hub_for(server, ledger, price=DOLLAR_A_CALL, spending_cap=9, retries=0).chat("answer")
    model.generate("a")
    server.reply = lambda _: error(503, "Busy.")
    with pytest.raises(ModelFailure):
        model.generate("b")
    assert ledger.add(0) == 4
