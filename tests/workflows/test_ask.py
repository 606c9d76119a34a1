import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import express_eqa
from express_eqa.runs.folder import RunFolder
from express_eqa.world.simulator import Simulator
from express_eqa.world.starting import indoor_start
from tests.support.scenes import write_flat

QUESTION = "What colour is the sofa?"


class Turner:
    """Looks round, and never finds anything."""

    def start(self, task, rng):
        pass

    def act(self, observation):
        return express_eqa.Move(observation.pose.position, observation.pose.yaw + 1)

    def answer(self, observation):
        return express_eqa.Answer("Red, perhaps.")


TURNER = f"{__name__}:Turner"


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    root = tmp_path_factory.mktemp("scenes")
    return root / write_flat(root)


def test_it_saves_the_view_route_and_report_and_says_that_it_ran_out_of_steps(flat, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = express_eqa.ask(flat, QUESTION, agent=TURNER, start=(2, 0, 2))
    assert "ran out of steps" in result.to_text()
    assert "Red, perhaps." in result.to_text()
    assert np.array_equal(Image.open(result.view), RunFolder(result.view.parent).last_rgb("0"))
    assert min(Image.open(result.route).size) > 100
    assert result.report.is_file()
    assert express_eqa.ask(flat, QUESTION, agent=TURNER).view != result.view


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        (" ", {}, "question is empty"),
        (QUESTION, {"agent": "goal-view"}, "needs a known goal"),
        (QUESTION, {"start": (90, 0, 0)}, "no floor near the start"),
        (QUESTION, {"start": (float("nan"), 0, 0)}, "finite"),
    ],
)
def test_mistakes_are_named_and_leave_nothing_behind(flat, tmp_path, question, options, message):
    with pytest.raises(express_eqa.EqaError, match=message):
        express_eqa.ask(flat, question, **{"agent": TURNER, "out": tmp_path / "out"} | options)
    assert not (tmp_path / "out").exists()


def test_a_folder_in_use_is_left_alone(flat, tmp_path):
    (tmp_path / "view.png").write_text("mine")
    with pytest.raises(express_eqa.EqaError, match="in use"):
        express_eqa.ask(flat, QUESTION, agent=TURNER, out=tmp_path)
    assert (tmp_path / "view.png").read_text() == "mine"


def test_the_start_is_indoors_although_the_roof_is_larger(tmp_path):
    import trimesh

    spans = [((0, -0.2, 0), (6, 0, 5)), ((-2, 2.6, -2), (8, 2.8, 7))]
    trimesh.util.concatenate([trimesh.creation.box(bounds=span) for span in spans]).export(
        tmp_path / "hut.glb"
    )
    start = indoor_start(Simulator.open(tmp_path / "hut.glb", "y", "m"), np.random.default_rng(0))
    assert start.position[1] < 0.5


def test_the_demo_gives_the_install_command_without_the_local_extra(tmp_path):
    hidden = (
        "import sys; sys.modules.update(torch=None, transformers=None); from express_eqa.cli.app import main"
    )
    command = [sys.executable, "-c", f"{hidden}; main()", "demo"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 2
    assert "pip install 'express-eqa[local]'" in result.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.weights
def test_real_models_answer_about_a_plain_mesh(eqa, outside_data, tmp_path):
    mesh = outside_data / "small-house" / "plain" / "SmallHouse.glb"
    result = eqa("ask", mesh, "What color is the sofa in the living room?", "--out", tmp_path, "--json")
    assert result.returncode == 0, result.stderr
    reply = json.loads(result.stdout)
    assert reply["found"]
    assert any(colour in reply["answer"].lower() for colour in ("white", "cream", "beige"))


class Walker(Turner):
    """Takes one step, and answers with the number of questions that it remembers."""

    def start(self, task, rng):
        self.questions = 0
        self.follow_up(task, rng)

    def follow_up(self, task, rng):
        self.questions, self.moved = self.questions + 1, False

    def act(self, observation):
        self.moved, (x, y, z) = not self.moved, observation.pose.position
        return express_eqa.Move((x + 0.3, y, z), 0) if self.moved else express_eqa.Answer(f"{self.questions}")


@pytest.mark.parametrize("typed", [False, True])
def test_later_questions_start_where_the_last_ended_with_the_same_agent(flat, tmp_path, typed):
    from typer.testing import CliRunner

    from express_eqa.cli.app import build_app

    questions = [QUESTION, "And the bed?"]
    command = ["ask", str(flat), "--agent", f"{__name__}:Walker", "--out", str(tmp_path), "--json"]
    command += ["--start", "2", "0", "2", *([] if typed else questions)]
    result = CliRunner().invoke(build_app(), command, input="\n\n".join(questions))
    replies, run = json.loads(result.stdout), RunFolder(tmp_path)
    assert [reply["answer"] for reply in replies] == ["1", "2"]
    assert len({reply["view"] for reply in replies}) == 2
    assert [question.question for question in run.questions] == questions
    assert run.questions[1].start == run.summary("0").final_pose != run.questions[0].start
