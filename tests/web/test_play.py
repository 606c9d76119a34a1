import json
import math

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from express_eqa.authoring.origin import Origin
from express_eqa.authoring.review import Review
from express_eqa.base.geometry import Camera, Pose
from express_eqa.benchmarks.writing import write_questions
from express_eqa.env.rules import EpisodeRules
from express_eqa.runs.episode import RecordedEpisode
from express_eqa.runs.folder import RunFolder
from express_eqa.web.play import controls
from express_eqa.web.play.app import play_app
from express_eqa.web.play.session import Session
from express_eqa.workflows import play as workflow
from express_eqa.world.settings import SceneSettings
from tests.support.question_files import write_hm_eqa
from tests.support.replays import MARKUP, PROTOCOL, new_run
from tests.support.run_agents import fridge_question

EAST = Pose.facing((2.0, 0.2, 2.0), -math.pi / 2)


def place_in_view(pose, point):
    column, row, _ = Camera().project(pose, point)[0]
    return column / 512, row / 512


def observe(flat, pose):
    return RecordedEpisode(flat, fridge_question(start=pose), EpisodeRules()).observe()


def app_for(run, scenes):
    return play_app(Session(run, run.questions, scenes, keep_frames=True), score=lambda: None)


class Player:
    """Does what the page does, without a browser."""

    def __init__(self, run, scenes):
        self.client = TestClient(app_for(run, scenes), base_url="http://127.0.0.1")
        self.state = self.client.get("/api/state").json()

    def act(self, route, **fields):
        """The error, if there is one."""
        reply = self.client.post(f"/api/{route}", json={"seen": self.state.get("seen", "")} | fields).json()
        self.state = self.state if "error" in reply else reply
        return reply.get("error")


def test_a_click_on_the_floor_leads_there_and_one_on_a_wall_turns(flat):
    observation = observe(flat, EAST)
    walk = controls.click(observation, *place_in_view(EAST, (5.0, 0.0, 2.4)), None)
    assert walk.position == pytest.approx((5.0, 0.0, 2.4), abs=0.1)
    assert walk.yaw == pytest.approx(EAST.yaw - math.atan2(0.4, 3), abs=0.03)
    dragged = controls.click(observation, *place_in_view(EAST, (5.0, 0.0, 2.4)), 90)
    assert dragged.position == walk.position and dragged.yaw == pytest.approx(0)
    for point in ((3.95, 1.0, 1.0), (3.5, 2.5, 1.23)):
        turn = controls.click(observation, *place_in_view(EAST, point), None)
        assert turn.position == EAST.position
        assert turn.yaw == pytest.approx(EAST.yaw + math.atan2(1, 1.95), abs=0.01)


def test_a_stride_stops_short_of_a_wall(flat):
    def stride(x, z):
        move = controls.forward(observe(flat, Pose.facing((x, 0.2, z), EAST.yaw)))
        return move and move.position[::2]

    assert stride(3.5, 2.0) == pytest.approx((4.5, 2.0))
    assert stride(3.2, 3.3) == pytest.approx((3.6, 3.3), abs=0.01)
    assert stride(3.6, 3.3) is None


def test_the_page_is_told_nothing_of_the_goal_or_the_answer(scenes, tmp_path):
    """Two questions that differ only in what is secret look the same from the browser."""
    secrets = {"answer": "No.", "goal": EAST, "evidence": (), "geodesic_distance": 1.0, "type": "state"}
    sent = []
    for name, fields in (("first", {}), ("second", secrets)):
        player = Player(
            new_run(tmp_path / name, [fridge_question(name, **fields), fridge_question()]), scenes
        )
        sent.append([player.client.get("/").text, player.state])
        for route, given in (("turn", {"degrees": 180}), ("forward", {}), ("answer", {"text": "Yes."})):
            assert player.act(route, **given) is None
            sent[-1].append(player.state)
        assert "after the last answer" in player.act("score")
    assert sent[0] == sent[1]


def test_the_budget_holds_across_a_restart(scenes, tmp_path):
    protocol = PROTOCOL.model_copy(update={"max_steps": 3})
    run = new_run(tmp_path, [fridge_question(0), fridge_question(1)], protocol=protocol)
    before = Player(run, scenes)
    assert before.act("answer", text="Yes.") is None
    assert before.act("turn", degrees=180) is None
    assert before.act("click", across=0.5, down=0.8) is None
    after = Player(RunFolder(tmp_path), scenes)
    assert after.state == before.state and (after.state["answered"], after.state["stepsLeft"]) == (1, 0)
    assert "No steps are left" in after.act("turn", degrees=30)
    assert after.act("answer", text="No.") is None
    summary = run.summary("1")
    assert (summary.ending, summary.steps, summary.response) == ("out_of_steps", 3, "No.")
    assert summary.path_length == pytest.approx(1.7 / 0.6, abs=0.1)
    assert "Every question has been answered" in after.act("forward")


def test_a_stale_or_malformed_action_changes_nothing(scenes, tmp_path):
    player = Player(new_run(tmp_path, [fridge_question(choices=("Yes.", "No."))]), scenes)
    stale = player.state["seen"]
    player.act("turn", degrees=30)
    assert "out of date" in player.act("answer", text="Yes.", seen=stale)
    assert "across" in player.act("click", across=2, down=0.5)
    assert "Type an answer" in player.act("answer", text=" ")
    assert "Choose from: Yes., No." in player.act("answer", text="Maybe")
    assert player.client.get("/api/state").json() == player.state


def test_a_click_on_a_wall_turns_to_it_under_a_wide_tilted_camera(flat):
    camera, point = Camera(width=160, height=120, hfov_degrees=120, tilt_degrees=-30), (3.95, 0.8, 1.0)
    observation = RecordedEpisode(flat, fridge_question(start=EAST), EpisodeRules(camera=camera)).observe()
    column, row, _ = camera.project(EAST, point)[0]
    turn = controls.click(observation, column / 160, row / 120, None)
    assert turn.yaw == pytest.approx(EAST.yaw + math.atan2(1, 1.95), abs=0.01)


def test_under_discrete_actions_a_person_has_those_alone(scenes, tmp_path):
    protocol = PROTOCOL.model_copy(update={"actions": "discrete"})
    run = new_run(tmp_path, [fridge_question()], protocol=protocol)
    player = Player(run, scenes)
    assert "only steps" in player.act("click", across=0.5, down=0.9)
    assert "only steps" in player.act("turn", degrees=90)
    assert player.act("turn", degrees=-30) is player.act("forward") is None
    assert Player(run, scenes).act("answer", text="Yes.") is None
    assert [step.action for step in run.steps("0").steps] == ["turn_right", "move_forward", None]


def test_a_tab_left_open_across_a_restart_answers_no_other_question(page, hosted, scenes, tmp_path):
    page.goto(hosted(app_for(new_run(tmp_path / "first", [fridge_question()]), scenes)))
    page.fill("#answers input", "Yes.")
    other = new_run(tmp_path / "second", [fridge_question(question="Is the bin full?")])
    hosted(app_for(other, scenes))
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("out of date")
    expect(page.locator("#question")).to_have_text("Is the bin full?")
    assert page.input_value("#answers input") == "" and other.summary("0") is None


def test_the_arrows_move_a_person_who_has_picked_a_choice(page, hosted, scenes, tmp_path, fits):
    run = new_run(tmp_path, [fridge_question(choices=("Yes.", "No.", "Two."))])
    page.goto(hosted(app_for(run, scenes)))
    page.check("[value='No.']")
    left = int(page.inner_text("#steps"))
    page.keyboard.press("ArrowDown")
    expect(page.locator("#steps")).to_have_text(str(left - 1))
    assert page.is_checked("[value='No.']")
    fits(page, "#progress", "#theme", "#view", "#game button")
    page.keyboard.press("3")
    page.keyboard.press("Enter")
    expect(page.locator("#done")).to_be_visible()
    assert run.summary("0").response == "Two."


def test_a_person_gets_the_benchmarks_protocol_and_the_sets_scene_settings(
    scenes, tmp_path, monkeypatch, caplog
):
    origin = Origin(scenes=scenes, scene_settings=SceneSettings(doors="shut"), episodes=tmp_path)
    review = Review(write_hm_eqa(tmp_path / "hm", [fridge_question()]), origin=origin)
    states = []

    def look(app, *_):
        states.append(TestClient(app, base_url="http://127.0.0.1").get("/api/state").json())

    monkeypatch.setattr(workflow, "serve", look)
    review.accept("0")
    manifest = RunFolder(workflow.play(review.export_path, out=tmp_path / "run", score=False).path).manifest
    assert (manifest.protocol.camera.tilt_degrees, manifest.scene.doors) == (-30, "shut")
    assert manifest.protocol_name.startswith("hm-eqa") and len(states[0]["choices"]) == 4
    assert "has been reviewed" not in caplog.text
    workflow.play(review.dataset, scenes=scenes, out=tmp_path / "unreviewed", score=False)
    assert "has been reviewed" in caplog.text


def test_a_person_plays_a_question_through_to_a_score(page, serving, eqa, scenes, tmp_path):
    dataset, out = tmp_path / "questions.json", tmp_path / "human"
    write_questions(dataset, [fridge_question(question=f"Is there a fridge {MARKUP}?")])
    steps = page.locator("#steps")
    with serving("play", dataset, "--scenes", scenes, "--out", out, "--grounding", "evidence") as server:
        page.goto(server.address)
        expect(page.locator("#question")).to_have_text(f"Is there a fridge {MARKUP}?")
        budget = int(page.inner_text("#budget"))
        page.keyboard.press("s")
        expect(steps).to_have_text(str(budget - 2))
        # Press on the kitchen floor before the fridge, and drag left to end up facing it.
        box, (across, down) = page.locator("#view").bounding_box(), place_in_view(EAST, (7.0, 0.0, 2.8))
        x, y = box["x"] + across * box["width"], box["y"] + down * box["height"]
        page.mouse.move(x, y)
        expect(page.locator("#pointer")).to_have_text("Walk here")
        page.mouse.down()
        page.mouse.move(x - 60, y)
        page.mouse.up()
        expect(steps).to_have_text(str(budget - 3))
        page.reload()
        expect(steps).to_have_text(str(budget - 3))
        page.keyboard.press("Enter")
        page.keyboard.type("Yes.")
        page.keyboard.press("Enter")
        expect(page.locator("#scores dd").first).to_have_text("100.0")
        assert "100" in page.locator("#scores small").first.inner_text()
    assert "Agent human" in server.output
    scores = json.loads(eqa("score", out, "--grounding", "evidence", "--json").stdout)
    assert (scores["episodes"], scores["steps"], scores["C"]) == (1, 3, 100)
    assert scores["protocol"] == "express-eqa-1" and scores["d_T"] < 0.3
