"""The report, the review and the player in a home with stairs."""

import numpy as np
import pytest
from PIL import ImageColor
from playwright.sync_api import expect

from express_eqa.authoring.media import Media
from express_eqa.authoring.origin import Origin
from express_eqa.base.contract import Move
from express_eqa.base.geometry import Pose
from express_eqa.web.play.app import play_app
from express_eqa.web.play.session import Session
from express_eqa.web.route_picture import GOAL, START, RouteDrawing
from express_eqa.workflows.report import write_report
from express_eqa.world.navmesh.build import build_navmesh
from express_eqa.world.simulator import Simulator
from tests.support.gltf import Gltf
from tests.support.navmeshes import FLOAT, UPSTAIRS, joined, two_storeys
from tests.support.replays import new_run, walk
from tests.support.run_agents import fridge_question
from tests.support.scenes import box_mesh, z_up

BELOW, ABOVE = (0.6, FLOAT, 2.0), (7.0, UPSTAIRS + FLOAT, 4.0)
ASKED = fridge_question(scene_id="00003-Loft", start=Pose(BELOW), goal=Pose(ABOVE), evidence=())


@pytest.fixture(scope="module")
def loft(tmp_path_factory):
    root, gltf = tmp_path_factory.mktemp("loft"), Gltf()
    vertices, triangles = joined([two_storeys(), box_mesh((8, 0, 0), (8.1, 5.5, 6))])
    gltf.mesh(z_up(vertices), triangles, gltf.material((0.5, 0.5, 0.5)))
    mesh = gltf.save(root / ASKED.scene_id / "Loft.glb")
    build_navmesh(vertices, triangles).save(mesh.with_suffix(".navmesh"))
    return root


@pytest.fixture(scope="module")
def climbed(loft, tmp_path_factory):
    run = new_run(tmp_path_factory.mktemp("climbed"), [ASKED])
    run.write(walk(Simulator.open(loft / ASKED.scene_id), ASKED, [((6.0, ABOVE[1], 1.0), 0.0)]))
    return run


def has(picture, colour):
    return (np.asarray(picture) == ImageColor.getrgb(colour)).all(axis=-1).sum() > 10


def test_the_report_shows_the_storey_that_the_agent_is_on(page, climbed, tmp_path):
    page.goto(write_report([climbed.path], tmp_path).as_uri())
    page.click("#list tbody a")
    expect(page.locator(".storey")).to_contain_text("m above the start.")
    upper = page.get_attribute(".map .floor", "href")
    assert [page.locator(f".map .{name}.elsewhere").count() for name in ("start", "goal")] == [1, 0]
    assert page.locator(".map .explored").count() == 1
    page.keyboard.press("Home")
    expect(page.locator(".storey")).to_have_text("The start's storey. The goal is upstairs.")
    assert page.get_attribute(".map .floor", "href") != upper
    assert [page.locator(f".map .{name}.elsewhere").count() for name in ("start", "goal")] == [0, 1]


def test_an_animation_draws_the_start_and_the_goal_on_their_own_storeys(climbed):
    drawing = RouteDrawing(climbed, ASKED.id, (400, 400))
    shown = [[has(drawing.at(step), colour) for colour in (START, GOAL)] for step in range(2)]
    assert not shown[0][1] and shown[1] == [False, True]


def test_the_review_maps_both_storeys_of_a_route(loft):
    media = Media(Origin(scenes=loft, episodes=loft))
    halves = np.array_split(media.route_map(ASKED), 2, axis=1)
    assert [[has(half, colour) for colour in ("#1a7f37", "#cf222e")] for half in halves] == [
        [True, False],
        [False, True],
    ]


def test_the_player_is_told_of_a_change_of_storey(page, hosted, loft, tmp_path):
    at_the_stairs = ASKED.model_copy(update={"start": Pose.facing((0.4, FLOAT, 0.6), -1.57)})
    run = new_run(tmp_path, [at_the_stairs])
    session = Session(run, run.questions, loft, keep_frames=False)
    for x in (2.5, 3.5, 4.5, 5.4):
        session.move(Move((x, min(0.72 * (x - 1.25), UPSTAIRS) + FLOAT, 0.6), -1.57))
    page.goto(hosted(play_app(session, lambda: None)))
    expect(page.locator("#storey")).to_contain_text("m above the start")
    assert page.locator("#trail .start.elsewhere").count() == 1
