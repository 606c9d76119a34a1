import json

import numpy as np
import pytest

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Box
from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.writing import write_questions
from express_eqa.runs.config import load_settings
from express_eqa.runs.exchange import result_lines
from express_eqa.runs.folder import RunFolder
from express_eqa.workflows.exchange import import_results, merge
from express_eqa.workflows.run import run
from tests.support.run_agents import OBEDIENT, SMALL, SMALL_OPTIONS, write_dataset

SETTINGS = load_settings(overrides=SMALL | {"grounding": "evidence"})
AT_THE_FRIDGE = {"id": 0, "response": "Yes.", "final_position": [7, 0.2, 2.8], "final_rotation": [1, 0, 0, 0]}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    file = write_dataset(root, {3: f"raise {tmp_path_factory.mktemp('fault')}"})
    # A wanderer seldom ends at the fridge, but it always sees the flat.
    whole_flat = {"evidence": (Box("flat", (-1, 0, -1), (9, 3, 5)),)}
    questions = read_questions(file)
    write_questions(
        file, questions[:4] + [question.model_copy(update=whole_flat) for question in questions[4:]]
    )
    return root


def go(data, out, **options):
    return run(
        data, scenes=data, out=out, **{"agent": OBEDIENT, "settings": SETTINGS, "in_process": True} | options
    )


@pytest.fixture
def bring_in(data, tmp_path):
    def from_lines(*lines):
        (tmp_path / "theirs.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        file = tmp_path / "theirs.jsonl"
        return import_results(file, dataset=data, scenes=data, out=tmp_path / "imported", settings=SETTINGS)

    return from_lines


def test_export_then_import_reproduces_the_scores_and_the_judged_frames(eqa, data, tmp_path):
    ours = go(data, tmp_path / "ours", limit=7, settings=SETTINGS.model_copy(update={"seed": 3}))
    (tmp_path / "lines.jsonl").write_text(eqa("export", ours.path).stdout)
    places = ["--dataset", data, "--scenes", data, "--out", tmp_path / "again"]
    done = eqa(
        "import", tmp_path / "lines.jsonl", *places, "--grounding", "evidence", "--json", *SMALL_OPTIONS
    )
    keys = ("episodes", "failed", "C", "C_star", "E_path", "d_T", "path_length", "steps")
    assert {key: json.loads(done.stdout)[key] for key in keys} == {key: ours.to_json()[key] for key in keys}
    assert ours.failed == 1
    assert 0 < ours.scores.E_path <= ours.scores.C < ours.scores.C_star
    assert "answers 7 of the 8 questions" in done.stderr
    first, second = RunFolder(ours.path), RunFolder(tmp_path / "again")
    assert list(result_lines(first)) == list(result_lines(second))
    assert all(np.array_equal(first.last_rgb(q.id), second.last_rgb(q.id)) for q in first.questions)
    assert second.manifest.protocol_name == "imported"


def test_waypoints_replace_the_claimed_path_length(bring_in):
    result = bring_in(AT_THE_FRIDGE | {"path_length": 1, "waypoints": [[1, 0.2, 2], [7, 0.2, 2]]})
    assert RunFolder(result.path).summary("0").path_length == pytest.approx(1 + 6 + 0.8, abs=0.01)
    assert result.scores.C == 100
    assert result.scores.E_path == pytest.approx(100 * 5.1 / 7.8, abs=0.2)


def test_a_waypoint_outside_the_house_is_refused(bring_in):
    with pytest.raises(EqaError, match=r"the waypoint .* is off the scene's navmesh"):
        bring_in(AT_THE_FRIDGE | {"waypoints": [[40, 0, 2]]})


def test_without_a_path_there_is_no_efficiency(bring_in):
    scores = bring_in(AT_THE_FRIDGE).scores
    assert (scores.C, scores.E_path) == (100, None)


def test_a_row_that_does_not_explore_stays_one(bring_in):
    result = bring_in(AT_THE_FRIDGE | {"explores": False, "privileged": True})
    assert (result.scores.C, result.scores.C_star) == (None, 100)
    assert RunFolder(result.path).manifest.privileged


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "99"}, "record 2: the dataset has no question with the id '99'"),
        ({"id": "0"}, "record 2: duplicate id"),
        ({"final_position": [7, -2.8, 9]}, "record 2: final_position .* is off the scene's navmesh"),
        ({"final_position": [7, float("nan"), 2]}, "not a finite number"),
        ({"final_rotation": [0, 0.6, 0, 0.8]}, r"Write it as \(w, x, y, z\)"),
        ({"path_length": -1}, "cannot be negative"),
        ({"path_length": 3}, "record 1: it has no path_length or waypoints, though other records do"),
        ({"steps": 2.5}, "whole number"),
        ({"waypoints": [[1, 2]]}, "3 numbers"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_written(bring_in, tmp_path, change, message):
    with pytest.raises(EqaError, match=message):
        bring_in(AT_THE_FRIDGE, AT_THE_FRIDGE | {"id": 1} | change)
    assert not (tmp_path / "imported").exists()


def test_an_empty_response_is_an_answer_but_a_misnamed_one_is_a_mistake(bring_in):
    with pytest.raises(EqaError, match="record 1: response is missing"):
        bring_in({"answer" if key == "response" else key: value for key, value in AT_THE_FRIDGE.items()})
    assert bring_in(AT_THE_FRIDGE | {"response": ""}).scores.C_star == 20


def test_other_results_cannot_be_imported_over_the_first(bring_in):
    bring_in(AT_THE_FRIDGE)
    with pytest.raises(EqaError, match="results_hash"):
        bring_in(AT_THE_FRIDGE | {"response": "No."})


def test_merging_names_gaps_and_running_the_merged_folder_fills_them(data, tmp_path):
    shards = [go(data, tmp_path / str(index), shard=(index, 3)).path for index in (0, 2)]
    merged = merge(shards, tmp_path / "all")
    assert (merged.episodes, merged.missing_shards, merged.unfinished) == (5, (1,), ("1", "4", "6"))
    assert "Missing shards: 1." in str(merged)
    assert list(RunFolder(tmp_path / "all").judgments_path.glob("*.json"))
    assert go(data, tmp_path / "all").episodes == 8


def test_more_shards_than_questions(data, tmp_path):
    shards = [go(data, tmp_path / str(index), shard=(index, 3), limit=2).path for index in range(3)]
    assert merge(shards, tmp_path / "all").episodes == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": SETTINGS.model_copy(update={"seed": 1})}, "seed is 0 in the first and 1 in the second"),
        ({"shard": (1, 3)}, "number of shards is 2 in the first and 3"),
        ({"ids": ["0"]}, "number of questions is 2 in the first and 1"),
        ({"ids": ["0", "2"]}, "question '1' is missing in the second"),
        ({"shard": (0, 2)}, "both shard 0/2"),
        ({"shard": None}, "a whole run, not a shard"),
    ],
)
def test_mismatched_shards_are_refused(data, tmp_path, options, message):
    go(data, tmp_path / "a", shard=(0, 2), ids=["0", "1"], score=False)
    go(data, tmp_path / "b", **{"shard": (1, 2), "ids": ["0", "1"], "score": False} | options)
    with pytest.raises(EqaError, match=message):
        merge([tmp_path / "a", tmp_path / "b"], tmp_path / "all")
    assert not (tmp_path / "all").exists()
