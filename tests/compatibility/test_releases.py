"""Programs written against a release keep working, and what it stored opens whole."""

import json
import tarfile
from pathlib import Path

import pytest

import express_eqa
from express_eqa.runs.folder import RunFolder
from tests.compatibility.runs import RUNS, run
from tests.compatibility.surface import surface
from tests.support.run_agents import write_dataset

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def stored(request, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "stored", filter="data")
    return tmp_path / "stored"


@pytest.fixture
def expected(stored):
    return json.loads((stored / "expected.json").read_text())


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("scenes"), count=2).parent


def test_every_exported_name_takes_the_arguments_that_it_took(expected):
    now = surface()["callables"]
    for name, before in expected["surface"]["callables"].items():
        by_position = [each for each, positional, _ in before if positional]
        assert [each for each, positional, _ in now[name] if positional][: len(by_position)] == by_position
        assert {each for each, *_ in before} <= {each for each, *_ in now[name]}, name
        assert {each for each, _, must in now[name] if must} <= {each for each, _, must in before if must}, (
            name
        )


def test_every_command_takes_the_options_that_it_took(expected):
    now = surface()["commands"]
    for name, before in expected["surface"]["commands"].items():
        assert before.keys() <= now[name].keys(), name
        assert all(before.get(option) for option, must in now[name].items() if must), name


def test_every_dotted_key_is_taken_by_every_agent_and_can_be_read_back(expected):
    before = {key: value for key, value in expected["surface"]["settings"].items() if value is not None}
    settings = express_eqa.load_settings(overrides=before)
    for key, value in before.items():
        found = settings
        for name in key.split("."):
            found = getattr(found, name)
        assert found == value
    now = surface()["settings"]
    assert expected["surface"]["settings"].keys() <= now.keys()
    for agent in ("scout", "fine-eqa", "blind", RUNS["mine"][0]):
        assert settings.resolve_agent(agent).name == agent


def test_a_finished_run_keeps_its_scores_and_reports(stored, expected, tmp_path):
    before = expected["fine-eqa"]["scores"]
    kept = express_eqa.compare([stored / "finished"]).runs[0].model_dump(mode="json")
    for scores in (
        kept,
        express_eqa.score(stored / "finished", grounding="evidence").model_dump(mode="json"),
    ):
        assert before.keys() - {"usage"} <= scores.keys()
        assert [scores[key] for key in ("C", "C_star", "E_path", "d_T")] == pytest.approx(
            [before[key] for key in ("C", "C_star", "E_path", "d_T")], abs=0.05
        )
    assert before["judge"].items() <= kept["judge"].items()
    assert [row["response"] for row in express_eqa.results([stored / "finished"])] == ["Yes.", "Yes."]
    assert express_eqa.write_report([stored / "finished"], tmp_path / "report").is_file()


@pytest.mark.parametrize("name", RUNS)
def test_a_half_finished_run_ends_as_its_release_would_have_ended_it(stored, expected, scenes, name):
    arguments = name, stored / "questions.json", scenes, stored / f"half-{name}"
    for other in ({"agent.frontiers.max_move": 1}, {"models.answer": "openai:other"}):
        with pytest.raises(express_eqa.EqaError, match=next(iter(other))):
            run(*arguments, other, score=False)
    result = run(*arguments, score=False, in_process=True)
    lines = list(express_eqa.export(result.path))
    assert lines == expected[name]["lines"]
    assert [change.key for change in RunFolder(result.path).manifest.changes] == ["release"]
