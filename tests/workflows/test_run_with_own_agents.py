"""A researcher's agent: its settings, its models and its code are the run's."""

import importlib
import sys

import pytest
from pydantic import BaseModel

from benchmarks.scripted_agent import Wanderer
from express_eqa import Answer, EqaError, load_settings, run
from express_eqa.runs.exchange import result_lines
from express_eqa.runs.folder import RunFolder
from express_eqa.workflows.exchange import merge
from tests.support.fake_server import FakeServer, error
from tests.support.run_agents import SMALL, write_dataset


class Tunable(Wanderer):
    class Settings(BaseModel):
        # `stop` is also a group of Fine-EQA's.
        stop: int = 1
        words: tuple[str, ...] = ("No",)

    def __init__(self, settings):
        self.settings = settings

    def answer(self, observation):
        return Answer(" ".join(self.settings.words * self.settings.stop))


class Undeclared(Wanderer):
    """It does not say which models it calls, and makes light of their failures."""

    def __init__(self, models):
        self.models = models

    def answer(self, observation):
        try:
            return Answer(self.models.chat("oracle").generate(self.task.question))
        except Exception:
            return Answer("No idea.")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data"))


@pytest.fixture
def go(data, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")

    def start(agent, overrides=None, out="run", preset=None, **options):
        settings = load_settings(preset=preset, overrides=SMALL | (overrides or {}))
        return run(
            data,
            scenes=data.parent,
            out=tmp_path / out,
            agent=agent,
            settings=settings,
            score=False,
            **options,
        )

    return start


def hosted(server, **more):
    usual = {"chat": "openai:fake", "base_url": server.url, "cache": False, "retries": 0, "backoff": 0}
    return {f"models.{key}": value for key, value in (usual | more).items()}


def lines(result):
    return list(result_lines(RunFolder(result.path)))


def test_its_settings_reach_it_and_are_all_that_the_run_stores(go):
    result = go(Tunable, {"agent.stop": "2", "agent.words": "a, b"}, preset="paper", limit=1)
    assert lines(result)[0]["response"] == "a b a b"
    assert RunFolder(result.path).manifest.settings == {"agent.stop": 2, "agent.words": ["a", "b"]}
    with pytest.raises(EqaError, match=r"agent\.stop is 2 there and 3 here"):
        go(Tunable, {"agent.stop": 3, "agent.words": "[a, b]"}, preset="paper")


@pytest.mark.parametrize(
    ("agent", "overrides", "message"),
    [
        (Tunable, {"agent.stopp": 1}, r"Did you mean 'agent.stop'\? It has: agent.stop, agent.words"),
        (Tunable, {"agent.blank_share": 0.1}, "Unknown setting 'agent.blank_share'"),
        (Tunable, {"agent.stop": "soon"}, "agent.stop of the agent .*Tunable: .*valid integer"),
        (Tunable(Tunable.Settings()), {"agent.stop": 2}, "was given as an object"),
        (Wanderer, {"agent.speed": 2}, "nested pydantic model named Settings"),
        (Wanderer, {"agent.blank_share": 2}, "agent.blank_share: .*less than or equal to 1"),
        ("fine-eqa", {"agent.frontiers.max_mov": 2}, "Did you mean 'agent.frontiers.max_move'"),
        ("fine-eqa", {"models.roles.answr": "openai:m"}, "Did you mean 'answer'"),
        ("scuot", {}, "Did you mean 'scout'"),
        ("no_such_module:Agent", {}, "Cannot import 'no_such_module'.*fine-eqa"),
        (dict, {}, "lacks start, act, answer"),
    ],
)
def test_a_bad_agent_gets_one_message_and_no_folder(go, tmp_path, agent, overrides, message):
    with pytest.raises(EqaError, match=message):
        go(agent, overrides)
    assert not (tmp_path / "run").exists()


def test_each_episode_gets_its_own_copy_of_an_instance(go):
    agent = Tunable(Tunable.Settings(words=("Yes",)))
    assert {line["response"] for line in lines(go(agent, limit=2))} == {"Yes"}
    assert not hasattr(agent, "task")
    with pytest.raises(EqaError, match=r"agent\.words"):
        go(Tunable(Tunable.Settings()))


def test_an_edit_to_a_module_that_it_imports_is_refused_unless_accepted(go, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "edited_words.py").write_text("WORD = 'Yes'\n")
    (tmp_path / "edited_agent.py").write_text(
        "from edited_words import WORD\nfrom benchmarks.scripted_agent import Wanderer\n"
        "class Mine(Wanderer): pass\n"
    )
    agent = importlib.import_module("edited_agent").Mine
    go(agent, limit=1)
    (tmp_path / "edited_words.py").write_bytes(b"WORD = 'Yes'\r\n")
    go(agent, limit=2)
    (tmp_path / "edited_words.py").write_text("WORD = 'No'\n")
    with pytest.raises(EqaError, match=r"code of the agent has been edited.*--accept-changes"):
        go(agent, limit=3)
    go(agent, limit=3, accept_changes=True)
    changes = RunFolder(go(agent, limit=4).path).manifest.changes
    assert [(change.key, change.episodes) for change in changes] == [("components.agent.code", 2)]
    del sys.modules["edited_agent"], sys.modules["edited_words"]


def test_the_models_that_it_calls_become_the_runs(go):
    with FakeServer(latency=0.3) as server, FakeServer() as other:
        result = go(Undeclared, hosted(server), limit=6)
        assert RunFolder(result.path).manifest.models == {"oracle": "openai:fake"}
        assert server.most_in_flight > 1
        with pytest.raises(EqaError, match=r'models\.oracle is "openai:fake" there'):
            go(Undeclared, hosted(server, chat="openai:larger"))
        with pytest.raises(EqaError, match="oracle model is on another server"):
            go(Undeclared, hosted(other))
        assert go(Undeclared, hosted(server, stop="openai:never-called")).episodes == 8


def test_its_models_are_checked_before_the_first_episode(go, tmp_path):
    with FakeServer() as server, pytest.raises(EqaError, match="missing"):
        go(Undeclared, hosted(server, chat="openai:missing"))
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("down_for", [2, 8])
def test_episodes_that_a_server_ruins_stay_unfinished_and_resume(go, down_for):
    ruined = [f"number {number}?" for number in range(down_for)]
    down = []

    def reply(request):
        return error(503, "Overloaded.") if any(text in request.prompt for text in down) else None

    with FakeServer(reply) as server:
        expected = lines(go(Undeclared, hosted(server), out="clean"))
        down += ruined
        if down_for == 8:
            with pytest.raises(EqaError, match=r"5 episodes in a row.*Overloaded.*stay unfinished"):
                go(Undeclared, hosted(server), in_flight=1)
        else:
            result = go(Undeclared, hosted(server))
            assert (result.episodes, result.failed, result.unfinished, result.succeeded) == (6, 0, 2, False)
        down.clear()
        assert lines(go(Undeclared, hosted(server))) == expected


def test_shards_share_the_cap_and_a_part_projects_the_whole(go, caplog):
    with FakeServer() as server:
        # A call has 100 input tokens, so it costs a dollar.
        priced = hosted(server, **{"price.input": 10_000, "price.output": 0})
        assert go(Undeclared, priced, out="trial", limit=2).projection.cost == pytest.approx(8)
        before = len(server.requests)
        for index in range(2):
            with pytest.raises(EqaError, match="spending cap"):
                go(Undeclared, priced | {"models.spending_cap": 4}, out=f"{index}", shard=(index, 2))
        assert len(server.requests) - before == 4
        assert "Projected for all 8 questions" in caplog.text


def test_shards_on_servers_of_their_own_merge_and_the_run_says_so(go, tmp_path):
    with FakeServer() as first, FakeServer() as second:
        shards = [
            go(Undeclared, hosted(s), out=str(n), shard=(n, 2)).path for n, s in enumerate((first, second))
        ]
    assert merge(shards, tmp_path / "all").episodes == 8
    assert [change.key for change in RunFolder(tmp_path / "all").manifest.changes] == ["models.oracle.server"]
