import pytest

from express_eqa import load_settings, run
from express_eqa.runs.folder import RunFolder
from express_eqa.training.export import export_trajectories


def test_the_example_learns_the_way_and_a_run_evaluates_it(dataset, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr(pytest.importorskip("datasets").config, "HF_DATASETS_CACHE", tmp_path / "cache")
    from examples.training import cloning

    export_trajectories(dataset, scenes=dataset.parent, out=tmp_path / "expert", size=64, limit=1)
    cloning.train(str(tmp_path / "expert"), tmp_path / "cloned.pt", epochs=80)
    given = {"protocol.actions": "discrete", "protocol.camera.width": 64, "protocol.camera.height": 64}
    settings = load_settings(
        overrides=given | {"protocol.max_steps": 40, "agent.weights": tmp_path / "cloned.pt"}
    )
    options = {"scenes": dataset.parent, "out": tmp_path / "run", "score": False, "in_process": True}
    run(dataset, agent=cloning.Cloned, settings=settings, **options)
    folder = RunFolder(tmp_path / "run")
    assert [summary.error for _, summary in folder.episodes()] == [None] * 4
    # The expert turns round, and then heads for the kitchen: 5 m away, and behind the start.
    assert min(summary.final_distance for _, summary in folder.episodes()) < 3
    assert all(step.action for step in folder.steps("0").steps[:-1])
