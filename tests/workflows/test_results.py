import csv
import io
import json

import pandas
import pytest

from express_eqa.scoring.formats import csv_rows
from express_eqa.workflows.results import results, results_frame, results_parquet
from express_eqa.workflows.score import score
from tests.support.metrics import Lenient
from tests.support.scored_runs import write_run

EPISODES = [
    {"confidence": 0.75, "path_length": 8.0},
    {"response": '=沙发,\n"blue"', "evidence_seen": False},
    {"ending": "failed", "response": "", "error": "it crashed", "evidence_seen": None},
]


@pytest.fixture
def runs(tmp_path):
    paths = [write_run(tmp_path / name / "run", EPISODES, seed=3).path for name in "ab"]
    score(paths[0], Lenient, "evidence")
    return paths


def test_the_command_gives_a_row_an_episode_with_null_for_what_is_not_known(eqa, runs):
    rows = [json.loads(line) for line in eqa("results", *runs).stdout.splitlines()]
    assert rows == results(runs)
    assert list(rows[0].items())[:12] == [
        ("run", str(runs[0])), ("id", "0"), ("type", "attribute"), ("question", "What color is the sofa?"),
        ("reference", "It is blue."), ("response", "Blue."), ("correctness", 5), ("grounding", 1),
        ("confidence", 0.75), ("evidence_seen", True), ("path_length", 8), ("steps", 5),
    ]  # fmt: skip
    assert [row["correctness"] for row in rows] == [5, 5, None, None, None, None]
    assert [row["E_path"] for row in rows[:4]] == [50, 0, 0, None]


def test_the_frames_means_are_the_scores(runs):
    frame, scores = results_frame(runs[0]), score(runs[0], Lenient, "evidence")
    assert (frame.C.mean(), frame.E_path.mean()) == pytest.approx((scores.C, scores.E_path))
    assert frame.evidence_seen.tolist() == [True, False, pandas.NA]
    assert pandas.read_parquet(io.BytesIO(results_parquet(runs[0]))).equals(frame)


def test_csv_keeps_text_whole_and_inert(runs):
    rows = list(csv.DictReader(io.StringIO(csv_rows(results(runs[0])))))
    assert (rows[1]["response"], rows[2]["correctness"]) == ("'" + EPISODES[1]["response"], "")


def test_a_run_with_no_episode_gives_an_empty_frame(tmp_path):
    frame = results_frame(write_run(tmp_path, []).path)
    assert frame.empty and "correctness" in frame
