"""A run takes its benchmark's protocol, presentation and metrics."""

import pytest

from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.registry import task_of
from express_eqa.runs.config import load_settings
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.question_sets import open_question_set
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.workflows.run import run
from tests.support.fake_server import FakeServer
from tests.support.question_files import PADDING, write_hm_eqa
from tests.support.run_agents import OBEDIENT, write_dataset
from tests.support.scored_runs import write_run


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data"), count=1).parent


def test_the_exact_prompt_and_frame_of_an_hm_eqa_question(data, tmp_path):
    dataset = write_hm_eqa(tmp_path / "set", read_questions(data))
    with FakeServer(lambda _: "A") as server:
        hosted = {"models.base_url": server.url, "models.cache": False}
        settings = load_settings(models=["openai:m"], overrides=hosted)
        result = run(
            dataset, scenes=data, out=tmp_path / "run", agent="stay", settings=settings, in_process=True
        )
    (request,) = [request for request in server.requests if "fridge" in request.prompt]
    assert request.prompt == (
        f"Is there a fridge, number 0?\nA. Yes.\nB. Something else\nC. {PADDING}\nD. {PADDING}\n"
        "Reply with one letter."
    )
    folder = RunFolder(result.path)
    camera = folder.manifest.protocol.camera
    assert len(request.images) == 1 and folder.last_rgb("0").shape == (480, 640, 3)
    assert (camera.hfov_degrees, camera.tilt_degrees, camera.mount_height) == (120, -30, 1.5)
    assert (result.scores.protocol, result.scores.accuracy) == ("hm-eqa-1", 100)
    assert result.scores.normalised_steps == 1 / folder.summary("0").budget


@pytest.mark.parametrize(("built_in", "shown"), [(True, 2), (False, 4)])
def test_a_run_begun_before_benchmarks_had_rules_keeps_its_camera_and_choices(
    data, tmp_path, built_in, shown
):
    dataset = write_hm_eqa(tmp_path / "set", read_questions(data))
    stored = write_run(tmp_path / "run", [], read_questions(dataset), versions={"express-eqa": "0.2.0"})
    opened = open_question_set(dataset, load_settings(), stored.path, built_in_agent=built_in)
    assert (opened.protocol_name, opened.settings.protocol) == ("express-eqa-1", stored.manifest.protocol)
    assert len(task_of(opened.questions[0]).choices) == shown


def test_a_users_benchmark_is_run_and_scored_under_its_own_rules(data, tmp_path):
    (tmp_path / "riddles.txt").write_text("What is cold? -> The fridge\n")
    chosen = {"benchmark": "tests.support.riddles:Riddles", "judge": "tests.support.metrics:Lenient"}
    settings = load_settings(overrides=chosen)
    result = run(
        tmp_path / "riddles.txt",
        scenes=data,
        out=tmp_path / "run",
        agent=OBEDIENT,
        settings=settings,
        in_process=True,
    )
    folder = RunFolder(result.path)
    assert (folder.last_rgb("0").shape, folder.summary("0").budget) == ((32, 48, 3), 2)
    stored = ScoredRun(folder).scores
    assert (stored.llm_match, stored.C_star) == (100, None)
    assert stored.answer_length == len(folder.summary("0").response)
    assert stored.components["benchmark"].version == "2"
