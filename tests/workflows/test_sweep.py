import pytest
from pydantic import BaseModel

from benchmarks.scripted_agent import Wanderer
from express_eqa import Answer, EqaError, load_settings, sweep
from tests.support.run_agents import SMALL, write_dataset


class Parrot(Wanderer):
    class Settings(BaseModel):
        word: str = "No."

    def __init__(self, settings):
        self.word = settings.word

    def answer(self, observation):
        return Answer(self.word)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data"), count=2)


def go(data, out, over, agent=Parrot, **options):
    settings = load_settings(overrides=SMALL | {"grounding": "evidence"})
    return sweep(data, out=out, over=over, agent=agent, settings=settings, **options)


def test_each_combination_has_a_folder_and_seeds_share_a_row(data, tmp_path):
    result = go(data, tmp_path, {"seed": [0, 1], "agent.word": ["Yes.", "../no"]}, ids=iter(["0"]))
    assert sorted(result.paths) == sorted(tmp_path.iterdir())
    assert [run.scores.C_star for run in result.runs] == [100, 20, 100, 20]
    assert len(result.to_json()["groups"]) == 2
    wider = go(data, tmp_path, {"agent.word": ["Yes."], "seed": ["1", "2"]}, score=False)
    assert len(list(tmp_path.iterdir())) == 5
    assert wider.paths[0] == result.paths[2]


@pytest.mark.parametrize(
    ("over", "agent", "message"),
    [
        ({}, Parrot, "at least one --over"),
        ({"seed": [1, "1"]}, Parrot, "each only once"),
        ({"seed": [0, -1]}, Parrot, "seed: .*greater than or equal to 0"),
        ({"agent.wort": "ab"}, Parrot, "Did you mean 'agent.word'"),
        ({"agent": ["stay", "scuot"]}, Parrot, "Did you mean 'scout'"),
        ({"agent.visits.looks": [2, 4]}, "frontier", "would all give the same run"),
        ({"judge": ["local", "paper"]}, Parrot, "changes no episode"),
        ({"seed": range(200), "protocol.max_steps": range(1, 200)}, Parrot, "may have 10,000"),
    ],
)
def test_a_mistake_in_any_combination_is_refused_before_the_first_runs(data, tmp_path, over, agent, message):
    with pytest.raises(EqaError, match=message):
        go(data, tmp_path, over, agent)
    assert not list(tmp_path.iterdir())
