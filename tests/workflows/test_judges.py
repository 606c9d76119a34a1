import json

import numpy as np
import pytest

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose
from express_eqa.benchmarks.writing import write_questions
from express_eqa.models.settings import ModelSettings
from express_eqa.scoring.audit.agreement import Pair, measure
from express_eqa.scoring.audit.cases import cases_by_scene
from express_eqa.scoring.audit.responses import labelled_responses
from express_eqa.scoring.judges.sight import Sight
from express_eqa.workflows.judges import audit_judge, compare_judges
from tests.support.fake_server import FakeServer
from tests.support.scenes import FLAT_ID, OBJECTS, write_flat
from tests.support.scored_runs import question, write_run

BEFORE_THE_SOFA = Pose((2, 0, 2.8))
SOFA = {
    "scene_id": FLAT_ID,
    "start": BEFORE_THE_SOFA,
    "goal": BEFORE_THE_SOFA,
    "evidence": (OBJECTS["sofa"],),
}
QUESTIONS = [
    question(0, answer="It is red.", **SOFA),
    question(1, type="counting", question="How many sofas are there?", answer="There is one sofa.", **SOFA),
]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    root = tmp_path_factory.mktemp("flat")
    write_flat(root)
    write_questions(root / "questions.json", QUESTIONS)
    return root / "questions.json"


def shows_red(frame):
    return bool(((frame[..., 0] > 150) & (frame[..., 1] < 40)).any())


def test_the_views_show_the_sofa_exactly_when_labelled_so(dataset):
    (cases,) = cases_by_scene(QUESTIONS, dataset.parent, seed=0)
    assert len({case.view.kind for case in cases}) == 4
    assert all(shows_red(case.view.rgb) == case.view.shows_evidence for case in cases)


def test_a_count_is_edited_into_each_kind_of_response():
    responses = {r.kind: r for r in labelled_responses(QUESTIONS[1], np.random.default_rng(0))}
    assert responses["terse"][1:] == ("1", True)
    assert responses["near"][1:] == ("There are 2.", False)
    assert responses["hedged"][1:] == ("1, 2 or 3.", False)


def test_a_judge_that_sees_truly_agrees_and_one_that_always_approves_does_not(dataset, monkeypatch):
    monkeypatch.setattr(Sight, "shows_subject", lambda self, question, reference, frame: shows_red(frame))
    found = audit_judge(dataset)
    assert (found.correctness.per_cent, found.grounding.per_cent, found.misses) == (100, 100, ())
    with FakeServer(lambda _: "1, 5") as server:
        found = audit_judge(
            dataset, judge="openai:kind", models=ModelSettings(base_url=server.url, cache=False)
        )
    assert (found.correctness.kappa, found.grounding.kappa) == pytest.approx((0, 0), abs=1e-9)
    assert found.correctness.confusion["wrong: hedged"] == {"5": 2}


def test_a_judge_that_gives_no_marks_agrees_with_nothing(eqa, dataset):
    with FakeServer(lambda _: "Looks good!") as server:
        options = "--judge", "openai:m", "--base-url", server.url, "--set", "models.retries=0"
        found = json.loads(eqa("judges", "test", dataset, *options, "--json").stdout)
    assert found["unjudged"] == found["grounding"]["cases"] > 10
    assert found["correctness"]["per_cent"] == 0


def test_a_dataset_without_evidence_is_refused(tmp_path):
    write_questions(tmp_path / "questions.json", [question(0, **SOFA | {"evidence": ()})])
    with pytest.raises(EqaError, match="no question with `evidence`"):
        audit_judge(tmp_path / "questions.json")


def test_kappa_of_a_known_table():
    counts = {(True, True): 20, (True, False): 5, (False, True): 10, (False, False): 15}
    pairs = [Pair(n, *sides, "", "") for sides, count in counts.items() for n in range(count)]
    agreement = measure("", pairs)
    assert (agreement.per_cent, agreement.kappa) == pytest.approx((70, 0.4))


def test_two_judges_are_compared_with_each_other_and_with_the_evidence(tmp_path):
    write_run(tmp_path, [{}, {}, {"response": "Red."}, {"evidence_seen": False}])

    def reply(request):
        return "1, 2" if request.body["model"] == "strict" and "Red." in request.prompt else "1, 5"

    with FakeServer(reply) as server:
        settings = ModelSettings(base_url=server.url, cache=False)
        found = compare_judges(tmp_path, ["openai:strict", "openai:kind"], settings)
    assert [scores.C_star for scores in found.scores] == [85, 100]
    assert [agreement.per_cent for agreement in found.agreements] == [75, 100, 75, 75]
    assert found.agreements[0].confusion == {"2": {"5": 1}, "5": {"5": 3}}
