import pytest

from express_eqa.agents.registry import resolve_agent
from express_eqa.base.errors import EqaError
from express_eqa.runs.config import load_settings
from express_eqa.runs.identity import describe_run, differences
from express_eqa.runs.opening import open_run


def test_a_run_by_an_earlier_releases_agents_is_not_mixed_with_todays(tmp_path):
    today = describe_run(resolve_agent("scout"), load_settings())
    earlier = today.model_copy(update={"prompts_hash": "0" * 16, "versions": {"express-eqa": "0.1.0"}})
    open_run(tmp_path, earlier, [])
    with pytest.raises(EqaError, match=r"express-eqa 0\.1\.0.*still be scored"):
        open_run(tmp_path, today, [])


def test_another_setting_is_not_blamed_on_another_release(tmp_path):
    papers = load_settings(overrides={"agent.perception": "vlm", "agent.answering": "plain"})
    open_run(tmp_path, describe_run(resolve_agent("fine-eqa"), load_settings()), [])
    with pytest.raises(EqaError, match="Repeat the command"):
        open_run(tmp_path, describe_run(papers.resolve_agent("fine-eqa"), papers), [])


@pytest.mark.parametrize(
    ("agent", "change", "counts"),
    [
        ("fine-eqa", {"agent.visits.looks": 2}, True),
        ("frontier", {"agent.visits.looks": 2}, False),
        ("random", {"agent.frontiers.max_move": 2}, True),
        ("random", {"agent.frontiers.standoff": 2}, False),
        ("stay", {"agent.perception": "vlm"}, False),
        ("blind", {"agent.answering": "plain"}, False),
        ("scout", {"agent.scout.zoom": False}, True),
        ("fine-eqa", {"agent.scout.zoom": False}, False),
        ("stay", {"protocol.sensors": "depth-noise"}, True),
        ("stay", {"scene.doors": "shut"}, True),
    ],
)
def test_only_the_settings_that_a_run_uses_tell_it_apart(agent, change, counts):
    usual, changed = load_settings(), load_settings(overrides=change)
    found = differences(*(describe_run(each.resolve_agent(agent), each) for each in (usual, changed)))
    assert bool(found) == counts


def test_an_agent_is_labelled_only_with_a_perception_that_steers_it():
    agents = ("stay", "goal-view", "spin", "fine-eqa")
    labels = [describe_run(resolve_agent(agent), load_settings()).perception for agent in agents]
    assert labels == [None, None, "embedding", "embedding"]
