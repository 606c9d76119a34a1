import json
import subprocess
import sys
import uuid

import pytest

from express_eqa.base.errors import EqaError
from express_eqa.models.settings import ModelSettings
from express_eqa.scoring.judges.sight import Sight
from express_eqa.scoring.judgments import stored_judges
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.workflows.score import score
from tests.support.fake_server import FakeServer
from tests.support.scored_runs import question, write_episode, write_run

MIXED = [
    {},
    {"response": "Red."},
    {"evidence_seen": False, "final_distance": 5.0},
    {"path_length": 8.0},
    {"ending": "failed", "response": "", "error": "it crashed"},
]


def served_by(server, **more):
    return ModelSettings(base_url=server.url, cache=False, retries=1, backoff=0, **more)


def marking(request):
    return "grounding: 0.5\ncorrectness: 2" if "Red." in request.prompt else "grounding: 1\ncorrectness: 5"


def marked(server):
    """Its requests, less those that found out what it accepts."""
    return [request for request in server.requests if "sofa" in request.prompt]


def test_the_command_prints_the_metrics_of_a_known_run(eqa, tmp_path):
    questions = [question(number, type="state" if number == 1 else "attribute") for number in range(6)]
    write_run(tmp_path, MIXED, questions)
    done = eqa("score", tmp_path, "--grounding", "evidence", "--json")
    scores = json.loads(done.stdout)
    assert done.returncode == 0
    expected = {"episodes": 5, "failed": 1, "unfinished": 1, "C": 44, "C_star": 68, "E_path": 34, "d_T": 1.8}
    assert {key: scores[key] for key in expected} == expected
    assert (scores["by_type"]["state"]["C"], scores["by_type"]["attribute"]["C"]) == (20, 50)
    assert "1 of 6 questions are not run" in scores["notes"][0]


def test_scoring_from_stored_marks_imports_no_model_library(tmp_path):
    write_run(tmp_path, MIXED)
    score(tmp_path, grounding="evidence")
    program = (
        "import sys; from express_eqa.workflows.score import score; score(sys.argv[1], grounding='evidence');"
        "assert not {'torch', 'transformers', 'numba'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == 0


def test_each_mark_is_paid_for_once_whichever_grounding_comes_first(tmp_path):
    write_run(tmp_path, MIXED)
    with FakeServer(marking) as server:
        priced = served_by(server, judge={"price": {"input": 1e4, "output": 0}})
        by_evidence = score(tmp_path, "openai:m", "evidence", priced)
        by_model = score(tmp_path, "openai:m", "model", priced)
    assert (by_evidence.C, by_model.C) == (44, 64)
    assert [len(request.images) for request in marked(server)] == [1] * 4
    assert (by_model.judge_calls, by_model.judge_cost) == (4, pytest.approx(4))


def test_the_local_judge_looks_only_when_asked_and_only_once(tmp_path, monkeypatch):
    looks = []
    monkeypatch.setattr(Sight, "shows_subject", lambda *seen: looks.append(seen) or True)
    write_run(tmp_path, MIXED)
    assert (score(tmp_path, grounding="evidence").C, len(looks)) == (44, 0)
    assert [score(tmp_path).C, score(tmp_path).C, len(looks)] == [64, 64, 4]


def test_a_rerun_episode_is_judged_again_and_no_other(tmp_path):
    run = write_run(tmp_path, [{}, {}, {}])
    with FakeServer(marking) as server:
        score(tmp_path, "openai:m", models=served_by(server))
        write_episode(run, 0, response="Red.")
        write_episode(run, 1, shade=99)
        assert ScoredRun(run).scores.unjudged == 2
        assert score(tmp_path, "openai:m", models=served_by(server)).C_star == 80
    assert len(marked(server)) == 5


def test_judges_keep_their_marks_apart_and_leave_the_answers_alone(tmp_path):
    run = write_run(tmp_path, MIXED)
    answers = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    score(tmp_path, grounding="evidence")
    with FakeServer(lambda _: "0, 1") as server:
        assert score(tmp_path, "openai:harsh", models=served_by(server)).C_star == 16
    assert ScoredRun(run).scores.judge.name == "openai:harsh"
    assert score(tmp_path, grounding="evidence").C_star == 68
    assert [judge.name for judge in stored_judges(run)] == ["local", "openai:harsh"]
    assert all(path.read_bytes() == content for path, content in answers.items())


def test_an_unusable_reply_is_retried_then_shown_as_unjudged_then_tried_again(eqa, tmp_path):
    write_run(tmp_path, [{}, {"response": "Red."}])
    with FakeServer(lambda request: "5, 1" if "Red." in request.prompt else "1, 5") as server:
        options = ["--judge", "openai:m", "--base-url", server.url, "--set", "models.retries=1"]
        done = eqa("score", tmp_path, *options, "--set", "models.cache=false")
        assert (done.returncode, len(marked(server))) == (1, 3)
        assert "1 of 2 episodes are unjudged" in done.stdout
        server.reply = marking
        scores = score(tmp_path, "openai:m", models=served_by(server))
    assert (scores.unjudged, scores.C, len(marked(server))) == (0, 60, 4)


def test_an_interruption_keeps_the_marks_given_so_far(tmp_path, monkeypatch):
    def look(self, question, reference, frame):
        if frame.any():
            raise KeyboardInterrupt
        return True

    monkeypatch.setattr(Sight, "shows_subject", look)
    run = write_run(tmp_path, [{}, {}, {"shade": 9}])
    with pytest.raises(KeyboardInterrupt):
        score(tmp_path)
    monkeypatch.setattr(Sight, "shows_subject", lambda *_: False)
    score(tmp_path)
    assert [episode.grounding for episode in ScoredRun(run).episodes] == [1, 1, 0]


def test_a_run_that_was_never_scored_reads_as_unjudged(tmp_path):
    scores = ScoredRun(write_run(tmp_path, MIXED)).scores
    assert (scores.unjudged, scores.C, scores.C_star, scores.d_T) == (4, None, None, 1.8)


def test_a_question_without_a_reference_gets_no_mark(tmp_path):
    write_run(tmp_path, [{}], [question(0, answer="")])
    scores = score(tmp_path)
    assert (scores.C_star, scores.unjudged, scores.steps) == (None, 0, 5)


def test_multiple_choice_is_scored_by_accuracy_alone(tmp_path):
    fields = {"benchmark": "hm-eqa", "choices": ("Red", "Blue"), "answer": "Blue", "evidence": ()}
    nowhere = {"start_distance": None, "final_distance": None}
    episodes = [nowhere | {"response": text} for text in ("Blue", "B", "Red", "Red or blue")]
    write_run(tmp_path, episodes, [question(number, **fields) for number in range(4)])
    scores = score(tmp_path)
    assert (scores.accuracy, scores.C, scores.C_star, scores.E_path, scores.d_T) == (
        50,
        None,
        None,
        None,
        None,
    )


def test_a_eqa_accepts_the_extra_answers(tmp_path):
    asked = question(0, benchmark="a-eqa", answer="green", extra_answers=("blue",), evidence=())
    write_run(tmp_path, [{"path_length": 16.0}], [asked])
    scores = score(tmp_path)
    assert (scores.llm_match, scores.efficiency, scores.C) == (100, 25, None)


def test_questions_without_evidence_are_counted_or_refused(tmp_path):
    write_run(tmp_path / "some", [{}, {"evidence_seen": None}], [question(0), question(1, evidence=())])
    scores = score(tmp_path / "some", grounding="evidence")
    assert scores.C == 100 and "C leaves out 1 episodes that lack evidence boxes." in scores.notes
    write_run(tmp_path / "none", [{"evidence_seen": None}], [question(0, evidence=())])
    with pytest.raises(EqaError, match="--grounding model"):
        score(tmp_path / "none", grounding="evidence")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:40], "damaged"),
        (lambda text: text.replace('"correctness":5', '"correctness":9'), "damaged"),
        (lambda text: text.replace('"format_version":1', '"format_version":2'), "format version 2"),
    ],
)
def test_a_bad_judgment_file_is_named(tmp_path, damage, message):
    run = write_run(tmp_path, [{}])
    score(tmp_path, grounding="evidence")
    (path,) = run.judgments_path.glob("local-*.json")
    path.write_text(damage(path.read_text()))
    with pytest.raises(EqaError, match=f"{path.name}.*{message}"):
        score(tmp_path, grounding="evidence")


def test_a_wrong_judge_or_key_stops_with_the_cause(tmp_path, monkeypatch):
    write_run(tmp_path, [{}])
    with pytest.raises(EqaError, match="Choose from: local"):
        score(tmp_path, "gpt-4o")
    monkeypatch.setenv("OPENAI_API_KEY", key := uuid.uuid4().hex)
    with FakeServer(key="another") as server, pytest.raises(EqaError, match="key") as refusal:
        score(tmp_path, "openai:m", models=served_by(server))
    assert key not in str(refusal.value)
