import csv
import io
import json

import pytest

from express_eqa.base.errors import EqaError
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.scoring.tables import format_comparison, format_scores
from express_eqa.workflows.compare import compare
from express_eqa.workflows.results import results
from express_eqa.workflows.score import score
from tests.support.metrics import AnswerLength, Lenient, Measuring
from tests.support.scored_runs import write_episode, write_run

LENGTH = "tests.support.metrics:AnswerLength"


def scored(path, **options):
    return score(path, Lenient(), "evidence", **options)


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path / "a", [{}, {"response": "Red"}, {"ending": "failed"}])


def test_a_metric_by_name_gets_its_settings_and_a_json_key(eqa, run):
    options = ["--metric", LENGTH, "--set", "metric.answer_length.scale=10", "--json"]
    judge = "tests.support.metrics:Lenient"
    scores = json.loads(eqa("score", run.path, "--judge", judge, "--grounding", "evidence", *options).stdout)
    assert scores["answer_length"] == scores["by_type"]["attribute"]["answer_length"] == 40
    assert scores["components"]["metric.answer_length"]["settings"] == {"scale": 10}
    assert scores["columns"]["answer_length"]["meaning"] == "Characters in the response"


@pytest.mark.parametrize("style", ["text", "markdown", "csv", "latex"])
def test_it_has_a_column_in_every_table(run, tmp_path, style):
    other = write_run(tmp_path / "b", [{"response": "Navy blue"}, {"response": "Crimson"}])
    table = format_scores(scored(run.path, metrics=[AnswerLength]), style)
    assert "Length" in table and "4.0" in table and "AnswerLength version 3" in table
    compared = compare([run.path, other.path], Lenient, "evidence", metrics=[AnswerLength])
    assert compared.differences[0].metrics["answer_length"].mean == 4
    assert "8.0" in format_comparison(compared, style)


def test_stored_values_need_no_code_and_last_while_the_episodes_do(run):
    scored(run.path, metrics=[Measuring(lambda episode: episode.summary.failed, name="crashed")])
    assert ScoredRun(run).scores.crashed == pytest.approx(1 / 3)
    assert [row["crashed"] for row in results(run.path)] == [0, 0, 1]
    write_episode(run, 2)
    later = scored(run.path)
    assert later.estimate("crashed") is None
    assert any("crashed is left out" in note for note in later.notes)


def test_another_benchmarks_metric_can_be_added_and_follows_the_marks(run):
    assert scored(run.path, metrics=["llm_match"]).llm_match == pytest.approx(200 / 3)
    write_episode(run, 2)
    assert scored(run.path).llm_match == 100


def test_a_label_cannot_replace_another_column(run):
    scores = scored(run.path, metrics=[Measuring(lambda _: -7, name="mine", label="C")])
    overall = next(csv.DictReader(io.StringIO(format_scores(scores, "csv"))))
    assert (float(overall["C"]), float(overall["C (mine)"])) == (pytest.approx(200 / 3), -7)


def test_runs_measured_under_other_settings_are_not_compared(run, tmp_path):
    other = write_run(tmp_path / "b", [{}])
    scored(run.path, metrics=[AnswerLength])
    scored(other.path, metrics=[AnswerLength], metric_settings={"answer_length.scale": 2})
    with pytest.raises(EqaError, match=r"metric\.answer_length\.scale is 1\.0 in a but 2\.0 in b"):
        compare([run.path, other.path])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["llm-match"]}, "Did you mean 'llm_match'"),
        ({"metrics": [Lenient]}, "lacks measure"),
        ({"metrics": [LENGTH], "metric_settings": {"answer_length.scal": 1}}, "Did you mean .*scale"),
        ({"metric_settings": {"other.scale": 1}}, "belongs to no metric in use"),
        ({"metrics": [Measuring(len, name="C")]}, "which is ours"),
        ({"metrics": [Measuring(len, name="episodes")]}, "use for something else"),
        ({"metrics": [Measuring(len), Measuring(len)]}, "Two metrics have the key 'measuring'"),
        ({"metrics": [Measuring(lambda e: e.correctness > 3)]}, "question '2': TypeError.*no marks"),
        ({"metrics": [Measuring(lambda _: float("inf"))]}, "infinity"),
    ],
)
def test_a_bad_metric_gets_one_message(run, options, message):
    with pytest.raises(EqaError, match=message):
        scored(run.path, **options)
