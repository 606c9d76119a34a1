import importlib
import json
import sys

import pytest
from pydantic import BaseModel

from express_eqa.base.errors import EqaError
from express_eqa.models.protocols import ModelFailure
from express_eqa.models.settings import ModelSettings
from express_eqa.scoring.judges.marks import JudgeIdentity, Mark
from express_eqa.scoring.judges.registry import ConfiguredJudge
from express_eqa.scoring.judges.sight import Sight
from express_eqa.scoring.judgments import fingerprint, stored_judges
from express_eqa.workflows.score import score
from tests.support.fake_server import FakeServer
from tests.support.scored_runs import question, write_run

TWO = [{}, {"response": "Red."}]


class Keyword:
    version = "2024a"

    class Settings(BaseModel):
        word: str = "Blue"

    def __init__(self, settings):
        self.settings = settings

    def mark(self, question, response, frame):
        return Mark(5 if self.settings.word in response else 1, "by a word")


class Fixed:
    def __init__(self, result=None):
        self.result = result

    def mark(self, question, response, frame):
        if isinstance(self.result, Exception):
            raise self.result
        return self.result


class Asking:
    def __init__(self, models):
        self.models = models

    def mark(self, question, response, frame):
        return Mark(int(self.models.chat("judge").reply(response)), grounding=1)


def test_a_users_judge_is_stored_under_its_settings_and_grounded_by_ours(tmp_path, monkeypatch):
    monkeypatch.setattr(Sight, "shows_subject", lambda *_: True)
    run = write_run(tmp_path, TWO)
    scores = score(tmp_path, Keyword)
    assert (scores.C_star, scores.C, scores.judge.revision) == (60, 55, "2024a")
    assert score(tmp_path, f"{__name__}:Keyword").judge == scores.judge
    other = score(tmp_path, Keyword, judge_settings={"word": "."})
    assert (other.C_star, len(stored_judges(run))) == (100, 2)
    assert "word=." in str(other.judge)


def test_objects_that_differ_keep_their_marks_apart(tmp_path):
    write_run(tmp_path, TWO)
    assert [score(tmp_path, Fixed(Mark(mark)), "evidence").C_star for mark in (2, 4)] == [40, 80]


def test_an_edit_of_a_judge_voids_its_marks(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    write_run(tmp_path / "run", TWO)
    for mark in (2, 4):
        (tmp_path / "edited_judge.py").write_text(
            f"from {Mark.__module__} import Mark\nclass J:\n    def mark(self, *_): return Mark({mark})\n"
        )
        importlib.invalidate_caches()
        assert score(tmp_path / "run", "edited_judge:J", "evidence").C_star == 20 * mark
        del sys.modules["edited_judge"]


def test_the_model_that_a_users_judge_calls_is_part_of_it(tmp_path):
    write_run(tmp_path, TWO)
    with FakeServer(lambda request: request.body["model"]) as server:
        for mark in (2, 4):
            models = ModelSettings(judge=f"openai:{mark}", base_url=server.url, cache=False)
            scores = score(tmp_path, Asking, models=models)
            assert (scores.C, scores.judge_calls) == (20 * mark, 2)


@pytest.mark.parametrize(
    ("spec", "settings", "message"),
    [
        ("locl", {}, "local.*openai:MODEL.*module:Class"),
        ("openai:", {}, "Unknown judge"),
        ("anthropic:claude-x", {}, "openai:MODEL"),
        ("no_such_module:Judge", {}, "Cannot import"),
        ("json:JSONDecoder", {}, "lacks mark"),
        (Keyword, {"wrod": "x"}, "judge.word"),
        ("local", {"prompt": "x"}, "Unknown setting 'judge.prompt'"),
    ],
)
def test_a_bad_judge_is_refused_with_the_alternatives(spec, settings, message):
    with pytest.raises(EqaError, match=message):
        ConfiguredJudge(spec, judge_settings=settings)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (5, "must give a Mark"),
        (Mark(7), "1 to 5"),
        (Mark(5, "", 0.7), "0, 0.5 or 1"),
        (KeyError("k"), "question 0"),
    ],
)
def test_a_judge_that_breaks_its_protocol_is_named(result, message):
    with pytest.raises(EqaError, match=f"Fixed.*{message}"):
        ConfiguredJudge(Fixed(result)).mark(question(0), "Blue", None)


def test_a_failure_leaves_the_answer_unjudged(tmp_path):
    write_run(tmp_path, TWO)
    assert score(tmp_path, Fixed(ModelFailure("too hard")), "evidence").unjudged == 2


def test_the_first_revisions_marks_stay_readable_beside_the_new_ones(tmp_path):
    run = write_run(tmp_path, [{}])
    models = {"entailment": "hf:facebook/bart-large-mnli", "embedding": "hf:google/siglip2-base-patch16-224"}
    judge = {"name": "local", "revision": 1, "models": models}
    marks = {"0": {"fingerprint": fingerprint(*next(iter(run.episodes()))), "correctness": 3, "grounding": 1}}
    run.judgments_path.mkdir(exist_ok=True)
    (run.judgments_path / "local-925fcd36.json").write_text(json.dumps({"judge": judge, "judgments": marks}))
    assert score(tmp_path, grounding="evidence").C_star == 100
    old = score(tmp_path, "local@1")
    assert (old.C_star, old.judge) == (60, JudgeIdentity(**judge))
    with pytest.raises(EqaError, match="local@1"):
        score(tmp_path, "local@7")
