import csv
import io
import json

import pytest

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera
from express_eqa.env.rules import EpisodeRules
from express_eqa.models.settings import ModelSettings
from express_eqa.runs.folder import RunFolder
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.scoring.tables import format_comparison
from express_eqa.workflows.compare import compare
from express_eqa.workflows.score import score
from tests.support.fake_server import FakeServer
from tests.support.scored_runs import question, write_run

RIGHT, WRONG = {}, {"response": "Red."}


def scored(path, episodes, questions=None, **manifest):
    write_run(path, episodes, questions, **manifest)
    score(path, grounding="evidence")
    return path


def test_pairing_resolves_a_steady_gain_that_the_runs_own_intervals_hide(tmp_path):
    lengths = [4, 5, 8, 20, 40, 4, 10]
    slow = scored(tmp_path / "slow", [{"path_length": 1.25 * length} for length in lengths])
    fast = scored(tmp_path / "fast", [{"path_length": length} for length in lengths])
    found = compare([slow, fast])
    assert found.runs[1].intervals["E_path"][0] < found.runs[0].E_path
    metrics = found.differences[0].metrics
    assert metrics["E_path"].mean == pytest.approx(found.runs[1].E_path - found.runs[0].E_path)
    assert metrics["E_path"].resolved and not metrics["C"].resolved


@pytest.mark.parametrize(("count", "resolved"), [(2, False), (6, True)])
def test_one_same_difference_is_resolved_only_by_enough_trajectories(tmp_path, count, resolved):
    found = compare([scored(tmp_path / "a", [WRONG] * count), scored(tmp_path / "b", [RIGHT] * count)])
    assert found.differences[0].metrics["C"].resolved == resolved


def test_only_the_same_questions_are_paired(eqa, tmp_path):
    first = scored(tmp_path / "a", [WRONG, RIGHT, WRONG, WRONG])
    second = scored(tmp_path / "b", [RIGHT] * 3, [question(0), question(1), question(2, scene_id="other")])
    (pairing,) = json.loads(eqa("compare", first, second, "--json").stdout)["differences"]
    assert (pairing["shared"], pairing["metrics"]["C"]["mean"]) == (2, 40)
    apart = scored(tmp_path / "c", [RIGHT], [question(0, scene_id="other")])
    with pytest.raises(EqaError, match="no finished question in common"):
        compare([first, apart])


def test_another_protocol_is_refused_by_name_unless_forced(tmp_path):
    wide = EpisodeRules(camera=Camera(hfov_degrees=120))
    runs = [scored(tmp_path / "a", [RIGHT]), scored(tmp_path / "b", [RIGHT], protocol=wide)]
    with pytest.raises(EqaError, match=r"camera\.hfov_degrees is 90\.0 in a but 120\.0 in b"):
        compare(runs)
    assert "Not like for like: protocol.camera.hfov" in format_comparison(compare(runs, force=True))


def test_another_judge_is_refused_until_one_is_named_for_all(tmp_path):
    runs = [scored(tmp_path / "a", [RIGHT]), scored(tmp_path / "b", [WRONG])]
    with FakeServer(lambda _: "1, 5") as server:
        score(runs[1], "openai:m", models=ModelSettings(base_url=server.url))
    with pytest.raises(
        EqaError, match=r"judge is local .* but openai:m .* grounding is evidence in a but model"
    ):
        compare(runs)
    assert compare(runs, "local", "evidence").differences[0].metrics["C"].mean == -80


def test_an_unscored_run_is_scored_like_the_others(tmp_path):
    write_run(tmp_path / "b", [WRONG])
    assert [run.C for run in compare([tmp_path / "b", scored(tmp_path / "a", [RIGHT])]).runs] == [20, 100]


def test_every_row_names_its_means_and_privileges_are_marked(tmp_path):
    fair = scored(tmp_path / "a", [RIGHT], models={"answer": "hf:org/small"}, perception="siglip")
    shown = scored(
        tmp_path / "b",
        [RIGHT],
        agent="socratic",
        privileged=True,
        explores=False,
        models={"answer": "openai:big"},
    )
    found = compare([fair, shown])
    for style, mark in (("text", "†"), ("markdown", "†"), ("latex", r"\dag")):
        lines = format_comparison(found, style).splitlines()
        (row,) = [line for line in lines if "walker" in line]
        assert "small" in row and "siglip" in row and mark not in row
        assert [mark in line and "openai:big" in line for line in lines if "socratic" in line] == [True] * 2
    rows = list(csv.DictReader(io.StringIO(format_comparison(found, "csv"))))
    assert [(row["Privileged"], row["C"], row["C*"]) for row in rows] == [
        ("no", "100.0", "100.0"),
        ("yes", "", "100.0"),
        ("yes", "", "0.0"),
    ]


def test_a_run_that_was_only_compared_shows_its_marks_afterwards(tmp_path):
    write_run(tmp_path / "run", [{}, {"response": "red"}])
    compared = compare([tmp_path / "run"], grounding="evidence").runs[0]
    assert ScoredRun(RunFolder(tmp_path / "run")).scores.C == compared.C > 0
