import pytest

from express_eqa.base.errors import EqaError
from express_eqa.runs.config import load_settings
from express_eqa.runs.exchange import result_lines
from express_eqa.runs.folder import RunFolder
from express_eqa.workflows.run import run
from tests.support.fake_server import FakeServer, error
from tests.support.run_agents import CALLER, SMALL, write_dataset

KEY = "sk-not-for-anyone-to-read"
PROBES = 1
DOLLAR_A_CALL = {"models.price.input": 10_000, "models.price.output": 0}


@pytest.fixture
def go(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("EQA_CACHE", str(tmp_path / "cache"))
    data = write_dataset(tmp_path / "data")

    def start(server, out, overrides=None, **options):
        usual = {"models.base_url": server.url, "models.backoff": 0.001, "agent.perception": "vlm"}
        settings = load_settings(models=["openai:fake"], overrides=SMALL | usual | (overrides or {}))
        options = {"agent": CALLER, "in_flight": 1, "score": False} | options
        return run(data, scenes=data.parent, out=tmp_path / out, settings=settings, **options)

    return start


def lines(result):
    return list(result_lines(RunFolder(result.path)))


def test_repeating_a_run_into_a_new_folder_makes_no_calls(go):
    with FakeServer() as server:
        first = go(server, "first", agent="fine-eqa")
        made = len(server.requests)
        again = go(server, "again", agent="fine-eqa")
        assert len(server.requests) == made
    assert sum(usage.calls for usage in first.usage.values()) == made - PROBES > 16
    assert sum(usage.calls for usage in again.usage.values()) == 0
    assert (first.failed, lines(again)) == (0, lines(first))


def test_faults_and_episodes_in_flight_change_nothing(go):
    uncached = {"models.cache": False}
    with FakeServer() as server:
        calm = go(server, "calm", uncached)
    with FakeServer(fault_rate=0.4, faults=("429", "500", "cut", "garbage"), latency=0.5) as server:
        rough = go(server, "rough", uncached, in_flight=None)
    assert server.faults_sent.total() > 0
    assert server.most_in_flight > 1
    assert lines(rough) == lines(calm)


@pytest.mark.parametrize("in_flight", [1, 4])
def test_a_bad_key_stops_the_run_and_fails_no_episode(go, tmp_path, in_flight):
    with FakeServer(key="another") as server, pytest.raises(EqaError, match="key") as stop:
        go(server, "run", in_flight=in_flight)
    assert len(server.requests) <= in_flight
    assert KEY not in str(stop.value)
    assert not (tmp_path / "run").exists()


def test_a_call_that_never_succeeds_leaves_only_its_episode_unfinished_and_stores_no_key(go):
    def reply(request):
        return error(500, f"No luck for {request.key}") if "number 2" in request.prompt else None

    with FakeServer(reply) as server:
        result = go(server, "run", {"models.retries": 1})
    assert [line["id"] for line in lines(result) if "error" not in line] == list("0134567")
    assert result.failed == 0
    assert not any(KEY.encode() in path.read_bytes() for path in result.path.rglob("*.json"))


def test_the_spending_cap_holds_across_resumes_until_it_is_raised(go, tmp_path):
    with FakeServer() as server:
        for _ in range(2):
            with pytest.raises(EqaError, match="spending cap"):
                go(server, "run", DOLLAR_A_CALL | {"models.spending_cap": 2.5})
            assert (
                len(server.requests) - PROBES
                == len(list(RunFolder(tmp_path / "run").episodes()))
                == 3 - PROBES
            )
        result = go(server, "run", DOLLAR_A_CALL | {"models.spending_cap": 100})
    assert (result.episodes, result.failed) == (8, 0)
    assert result.usage["answer"].cost == pytest.approx(8)
    assert "$8.0000" in result.to_text()
