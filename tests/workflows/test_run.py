import json
import shutil

import pytest

from express_eqa.authoring.review import Review
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose
from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.writing import write_questions
from express_eqa.runs.config import load_settings
from express_eqa.runs.exchange import result_lines
from express_eqa.runs.folder import RunFolder
from express_eqa.workflows.run import run
from express_eqa.workflows.score import score
from tests.support.run_agents import OBEDIENT, REPOSITORY, SECOND_FLAT_ID, SMALL, SMALL_OPTIONS, write_dataset


@pytest.fixture
def data(tmp_path):
    return write_dataset(tmp_path / "my data", {3: f"raise {tmp_path / 'fault'}"}, count=4).parent


@pytest.fixture
def go(data, tmp_path):
    def start(overrides=None, **options):
        settings = load_settings(overrides=SMALL | {"grounding": "evidence"} | (overrides or {}))
        usual = {"scenes": data, "out": tmp_path / "run", "agent": OBEDIENT, "score": False}
        return run(data, settings=settings, **usual | options)

    return start


def change_question(data, number, **fields):
    questions = read_questions(data)
    questions[number] = questions[number].model_copy(update=fields)
    write_questions(data / "questions.json", questions)


def test_the_command_runs_scores_and_counts_a_failure_as_zero(eqa, data, tmp_path):
    (tmp_path / "fault").mkdir()
    options = ["--agent", OBEDIENT, "--grounding", "evidence", "--json", *SMALL_OPTIONS]
    done = eqa("run", data, "--scenes", data, "--out", tmp_path / "run", *options, cwd=REPOSITORY)
    assert done.returncode == 1
    assert "Question '3' failed: RuntimeError: as ordered" in done.stderr
    lines = [json.loads(line) for line in eqa("export", tmp_path / "run").stdout.splitlines()]
    assert list(lines[0]) == ["id", "response", "path_length", "steps", "final_position", "final_rotation"]
    assert [line["id"] for line in lines] == ["0", "1", "2", "3"]
    scores, marks = json.loads(done.stdout), {"Yes.": 100, "No.": 20, "": 0}
    assert (scores["episodes"], scores["failed"]) == (4, 1)
    assert scores["C_star"] == pytest.approx(sum(marks[line["response"]] for line in lines) / 4)


def test_a_moved_folder_scores_without_the_dataset_or_scenes(go, data, tmp_path):
    change_question(data, 3, question="Is there one?")
    first = go(score=True).scores
    shutil.rmtree(data)
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    shutil.rmtree(moved / "judgments")
    again = score(moved, grounding="evidence")
    assert (again.C, again.C_star, again.E_path, again.d_T) == (
        first.C,
        first.C_star,
        first.E_path,
        first.d_T,
    )
    assert not any(str(tmp_path) in path.read_text() for path in moved.rglob("*.json"))


def test_resuming_keeps_what_is_there_and_may_widen_the_selection(go, tmp_path):
    assert go(ids=["2"]).episodes == 1
    before = RunFolder(tmp_path / "run").summary("2")
    assert go(limit=1).episodes == 2
    assert go().episodes == 4
    assert RunFolder(tmp_path / "run").summary("2") == before
    go(out=tmp_path / "at once")
    assert list(result_lines(RunFolder(tmp_path / "run"))) == list(
        result_lines(RunFolder(tmp_path / "at once"))
    )


def test_failed_episodes_run_again_only_when_asked(go, tmp_path):
    (tmp_path / "fault").mkdir()
    assert go().failed == 1
    shutil.rmtree(tmp_path / "fault")
    assert go().failed == 1
    assert go(retry_failed=True).failed == 0


@pytest.mark.parametrize(
    ("overrides", "options", "message"),
    [
        ({"seed": 5}, {}, "seed is 0 there and 5 here"),
        ({"protocol.max_steps": 3}, {}, "protocol.max_steps is 4 there and 3 here"),
        ({}, {"agent": "benchmarks.scripted_agent:Wanderer"}, "agent is .*Obedient.* there and .*Wanderer"),
        ({}, {"shard": (0, 2)}, "it is a whole run, not shard 0/2"),
    ],
)
def test_other_settings_are_refused_by_name(go, overrides, options, message):
    go(limit=1)
    with pytest.raises(EqaError, match=message):
        go(overrides, **options)


def test_settings_that_change_no_episode_may_change(go):
    go(limit=1)
    harmless = {"models.timeout": 5, "keep_frames": "last", "judge": "paper"}
    assert go(harmless | {"agent.markers.count": 2, "models.answer": "openai:other"}).episodes == 4


def test_an_edited_question_is_refused(go, data):
    go(limit=1)
    change_question(data, 0, answer="No.")
    with pytest.raises(EqaError, match="question '0' has another answer"):
        go()


def test_a_dataset_in_the_output_folder_is_not_overwritten(go, data):
    with pytest.raises(EqaError, match="not a run folder"):
        go(out=data)
    assert len(read_questions(data)) == 4


def test_missing_scenes_are_refused_or_skipped(go, data, tmp_path, caplog):
    shutil.rmtree(data / SECOND_FLAT_ID)
    with pytest.raises(EqaError, match=r"questions\.json, question '1'.*00002-Twin.*--skip-missing"):
        go()
    assert not (tmp_path / "run").exists()
    assert go(skip_missing=True, limit=2).episodes == 2
    assert "Skipping 2 questions in 1 scenes" in caplog.text


@pytest.mark.parametrize("name", ["Twin.glb", "Twin.navmesh"])
def test_a_truncated_scene_is_named_before_any_model_is_looked_for(go, data, name):
    path = data / SECOND_FLAT_ID / name
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(EqaError, match=name):
        go({"models.chat": "openai:m", "models.key_variable": "EQA_NO_SUCH_KEY"}, agent="stay")


def test_a_scene_that_will_not_load_fails_its_own_episodes_alone(go, data, tmp_path):
    path = data / SECOND_FLAT_ID / "Twin.glb"
    path.write_bytes(path.read_bytes().replace(b'"meshes"', b"'meshes'"))
    result = go(score=True)
    assert (result.episodes, result.failed) == (4, 2)
    error = RunFolder(result.path).summary("1").error
    assert "Twin.glb" in error
    assert str(tmp_path) not in error


def test_a_start_off_the_navmesh_is_named(go, data):
    change_question(data, 2, start=Pose((20, 0, 2)))
    with pytest.raises(EqaError, match=r"question '2': the start \[20.0, 0.0, 2.0\] is off the navmesh"):
        go()


@pytest.mark.parametrize("options", [{"shard": (2, 2)}, {"workers": 0}, {"in_flight": -1}, {"limit": 0}])
def test_numbers_out_of_range_are_refused(go, options):
    with pytest.raises(EqaError, match=r"at least 1|from 0"):
        go(**options)


def test_a_reviewed_set_warns_and_its_export_knows_its_scenes(go, data, caplog):
    Review(data / "questions.json").accept("0")
    go(limit=1)
    assert "has been reviewed" in caplog.text
    accepted, settings = data / "questions.accepted.json", load_settings(overrides=SMALL)
    assert run(accepted, out=data / "run", agent=OBEDIENT, settings=settings, score=False).episodes == 1
