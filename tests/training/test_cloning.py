import math
from types import SimpleNamespace

import pytest

from express_eqa import EqaEnv, Task, export_trajectories, load_settings, run
from express_eqa.runs.folder import RunFolder


def surprise(agent, dataset):
    """The mean negative log of the chance that it gives each of the expert's actions."""
    environment, costs = EqaEnv(dataset, dataset.parent, size=64), []
    seen, info = environment.reset(options={"id": 0})
    agent.start(Task(info["question"]), None)
    for action in environment.expert_actions():
        costs.append(-math.log(agent.chances(SimpleNamespace(**seen))[action]))
        agent.history = [*agent.history[1:], action]
        seen = environment.step(action)[0]
    return sum(costs) / len(costs)


def test_the_example_learns_the_experts_actions_and_a_run_evaluates_it(dataset, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr(pytest.importorskip("datasets").config, "HF_DATASETS_CACHE", tmp_path / "cache")
    from examples.training import cloning

    weights = tmp_path / "cloned.pt"
    export_trajectories(dataset, scenes=dataset.parent, out=tmp_path / "expert", size=64, limit=1)
    cloning.train(str(tmp_path / "expert"), weights, epochs=80)
    cloned = cloning.Cloned(cloning.Cloned.Settings(weights=weights))
    assert surprise(cloned, dataset) < surprise(cloning.Random(), dataset) / 2

    given = {"protocol.actions": "discrete", "protocol.max_steps": 6, "agent.weights": weights}
    options = {"scenes": dataset.parent, "out": tmp_path / "run", "score": False, "in_process": True}
    run(dataset, agent=cloning.Cloned, settings=load_settings(overrides=given), limit=1, **options)
    folder = RunFolder(tmp_path / "run")
    assert folder.summary("0").error is None
    assert folder.steps("0").steps[0].action in ("turn_left", "turn_right")
