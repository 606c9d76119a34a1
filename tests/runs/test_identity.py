import pytest

from express_eqa.agents.registry import resolve_agent
from express_eqa.base.errors import EqaError
from express_eqa.runs.config import load_settings
from express_eqa.runs.identity import describe_run, differences
from express_eqa.runs.opening import open_run


@pytest.mark.parametrize(("agent", "expected"), [("scout", 1), ("fine-eqa", 0)])
def test_the_scouts_settings_tell_only_its_own_runs_apart(agent, expected):
    usual, changed = load_settings(), load_settings(overrides={"agent.scout.zoom": False})
    spec = resolve_agent(agent)
    assert len(differences(describe_run(spec, usual), describe_run(spec, changed))) == expected


def test_a_run_by_an_earlier_releases_agents_is_not_mixed_with_todays(tmp_path):
    today = describe_run(resolve_agent("scout"), load_settings())
    earlier = today.model_copy(update={"prompts_hash": "0" * 16, "versions": {"express-eqa": "0.1.0"}})
    open_run(tmp_path, earlier, [])
    with pytest.raises(EqaError, match=r"express-eqa 0\.1\.0.*still be scored"):
        open_run(tmp_path, today, [])


def test_a_users_own_agent_resumes_after_the_scout_is_retuned():
    today = describe_run(resolve_agent("examples.wall_avoider:WallAvoider"), load_settings())
    retuned = today.model_copy(update={"settings": today.settings | {"agent.scout.step_cost": 1.5}})
    assert len(differences(retuned, today)) == 1
    assert differences(retuned.model_copy(update={"versions": {"express-eqa": "0.1.0"}}), today) == []


def test_the_papers_configuration_keeps_the_prompts_of_the_first_release():
    settings = load_settings(overrides={"agent.perception": "vlm", "agent.answering": "plain"})
    assert describe_run(resolve_agent("fine-eqa"), settings).prompts_hash == "46f5c53bdf3123ca"


def test_another_setting_is_not_blamed_on_another_release(tmp_path):
    spec, papers = resolve_agent("fine-eqa"), {"agent.perception": "vlm", "agent.answering": "plain"}
    open_run(tmp_path, describe_run(spec, load_settings()), [])
    with pytest.raises(EqaError, match="Repeat the command"):
        open_run(tmp_path, describe_run(spec, load_settings(overrides=papers)), [])
