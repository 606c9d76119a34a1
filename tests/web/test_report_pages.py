"""The report in a browser, opened from disk."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from express_eqa.base.contract import Answer, MapLayers, Move, Trace
from express_eqa.models.calls import ModelCall
from express_eqa.runs.episode import RecordedEpisode
from express_eqa.runs.packing import safe_name
from express_eqa.workflows.report import write_report
from tests.support.replays import MARKUP, PROTOCOL, TO_THE_FRIDGE, mark, new_run, walk
from tests.support.run_agents import fridge_question
from tests.support.scored_runs import question, write_run


@pytest.fixture(scope="module")
def index(walks, tmp_path_factory):
    """Moved after it was written, as a published one is."""
    folder = tmp_path_factory.mktemp("report")
    write_report([walks.path], folder / "written")
    return shutil.move(folder / "written", folder / "a site #1") / "index.html"


@pytest.fixture(scope="module")
def traced(flat, tmp_path_factory):
    """Its agent has a layer of its own by one of our names, and traces nothing when it answers."""
    run = new_run(tmp_path_factory.mktemp("traced"), [fridge_question()])
    episode = RecordedEpisode(flat, run.questions[0], PROTOCOL, privileged=True)
    maps = MapLayers((0.0, 0.0), 0.5, {"frontiers": np.kron([[2.5, 0]], np.ones((8, 8)))})
    crop, shown = (np.full((size, size, 3), 90, np.uint8) for size in (24, 40))
    call = ModelCall(role="planner", model="fake", prompt="user: [picture 1] Where?", pictures=(shown,))
    for (position, yaw), doubt in zip(TO_THE_FRIDGE, (0.9, 0.123456), strict=False):
        trace = Trace(maps=maps, pictures={f"crop {MARKUP}": crop}, numbers={f"doubt {MARKUP}": doubt})
        episode.move(Move(position, yaw, trace), [call])
    run.write(episode.finish(Answer("Yes.")))
    return write_report([run.path], tmp_path_factory.mktemp("report"))


def open_episode(page, index, question_id):
    page.goto((index.parent / "report_files" / f"{safe_name(question_id)}.html").as_uri())


def listed(page):
    return [text.split()[0] for text in page.locator("#list tbody th a").all_inner_texts()]


def colour_at(page, x, z):
    """What the screen shows at a place in the flat."""
    to_screen = "(map, [x, z]) => new DOMPoint(x, z).matrixTransform(map.getScreenCTM()).toJSON()"
    point = page.locator(".map svg").evaluate(to_screen, [x, z])
    picture = page.screenshot(clip={"x": point["x"], "y": point["y"], "width": 1, "height": 1})
    return np.array(Image.open(io.BytesIO(picture)).convert("RGB"), int)[0, 0]


def test_the_overview_gives_the_scores_and_says_what_is_missing(page, index):
    page.goto(index.as_uri())
    # Five judged episodes and two failed ones: C* = 20 x (5 + 5 + 1 + 1 + 1) / 7, C = 20 x (5 + 0.5) / 7.
    assert page.locator("#figures strong").all_inner_texts()[:2] == ["15.7", "37.1"]
    notices = page.inner_text("#notices")
    for words in (
        "1 of 9 questions are not run yet",
        "2 of 8 episodes failed",
        "1 of 8 episodes are unjudged",
    ):
        assert words in notices
    assert "table, revision 1" in page.inner_text("#rules")
    page.check("#by-type [value=d_T]")
    assert page.locator(".chart:visible").get_attribute("data-metric") == "d_T"


def test_the_list_filters_searches_and_sorts(page, index):
    page.goto(index.as_uri())
    for kind in ("never-saw", "walked-on", "misread", "ungrounded", "right", "unfinished"):
        page.select_option("[name=outcome]", kind)
        assert listed(page) == [kind]
    page.click("[data-outcome=failed]")
    assert listed(page) == ["failed", "crashed"]
    page.fill("[name=search]", "WORKER died")
    page.reload()
    assert listed(page) == ["crashed"]
    page.fill("[name=search]", "")
    page.select_option("[name=outcome]", "")
    page.select_option("[name=type]", "existence")
    page.click("[data-sort=steps]")
    assert listed(page) == ["crashed", "ungrounded", "unjudged", "walked-on"]
    page.click("[data-sort=steps]")
    assert listed(page)[0] == "walked-on"


def test_an_episode_opens_and_scrubs(page, index):
    page.goto(index.as_uri())
    page.locator("#list tbody").first.locator(".response").click()
    expect(page.locator("#position")).to_have_text("Step 4 of 4")
    expect(page.locator(".seen")).to_be_visible()
    assert page.locator(".mark strong").all_inner_texts() == ["5", "1"]
    for view in ("The last view", "The goal view"):
        expect(page.get_by_alt_text(view)).to_have_js_property("naturalWidth", 128)
    page.keyboard.press("Home")
    assert page.get_attribute(".map .route", "points") == ""
    expect(page.locator(".seen")).to_be_hidden()
    page.keyboard.press("ArrowRight")
    assert page.inner_text(".reason").startswith("move 2")
    assert "walked 3.0 m" in page.inner_text(".step")
    page.locator("#scrubber").fill("3")
    page.reload()
    assert page.get_attribute(".view img", "src").endswith("/2.jpg")
    assert page.get_attribute(".map .agent", "transform").startswith("translate(5 2)")
    page.keyboard.press("Space")
    expect(page.locator("#position")).to_have_text("Step 4 of 4")
    page.keyboard.press("n")
    expect(page.locator("h1")).to_contain_text("ungrounded question")


def test_layers_switch_and_lie_where_the_agent_put_them(page, index):
    open_episode(page, index, "right")
    page.check("[name=regions]")
    assert page.inner_text(".region-key") == "living room"
    drawn = {"explored": ".explored", "frontiers": ".frontier", "value": ".value", "regions": ".regions"}
    for key, (name, selector) in enumerate({**drawn, "markers": ".marker"}.items(), 1):
        assert page.locator(f".map {selector}").count() == 1
        page.keyboard.press(str(key))
        assert not page.is_checked(f"[name={name}]")
        assert page.locator(f".stage {selector}").count() == 0
    living_room, kitchen, sofa = (2.5, 3.2), (5.0, 3.5), (2.0, 0.5)
    red, green, blue = colour_at(page, *sofa)
    assert red > 2 * max(green, blue)
    assert (colour_at(page, *living_room) == (bare := colour_at(page, *kitchen))).all()
    page.check("[name=explored]")
    assert colour_at(page, *living_room)[2] > bare[2] + 30
    assert (colour_at(page, *kitchen) == bare).all()


def test_space_plays_after_a_layer_was_clicked_and_the_last_step_keeps_its_layers(page, traced, fits):
    open_episode(page, traced, "0")
    expect(page.locator("#position")).to_have_text("Step 3 of 3")
    assert page.locator(".map .own").count() == 1
    page.uncheck("[name=own-frontiers]")
    assert page.locator(".map .own").count() == 0
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Pause")
    assert not page.is_checked("[name=own-frontiers]")
    fits(page, "#controls > *", ".view", ".map", ".step")


def test_a_step_shows_its_pictures_numbers_layers_and_the_pictures_of_its_calls(page, traced):
    open_episode(page, traced, "0")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_alt_text(f"crop {MARKUP}")).to_have_js_property("naturalWidth", 24)
    expect(page.get_by_alt_text("picture 1")).to_have_js_property("naturalWidth", 40)
    assert page.inner_text(".numbers .number") == "0.1235" and MARKUP in page.inner_text(".numbers th")
    assert page.inner_text(".region-key") == "frontiers: 0 to 2.5"
    page.click("summary")
    assert "[picture 1]" in page.inner_text(".call pre")
    with_layer = colour_at(page, 2.5, 3.2), colour_at(page, 5.0, 3.5)
    page.keyboard.press("6")
    assert with_layer[0][0] < colour_at(page, 2.5, 3.2)[0] - 30
    assert (with_layer[1] == colour_at(page, 5.0, 3.5)).all()


def test_markup_is_shown_as_text(page, index):
    page.goto(index.as_uri())
    for selector in ("h1", "#rules", "#by-type", "#list tbody th", "#list .response"):
        assert MARKUP in page.locator(selector).first.inner_text()
    assert page.locator("marquee").count() == 0
    open_episode(page, index, "right")
    page.keyboard.press("Home")
    page.click("summary")
    shown = page.inner_text("main")
    for kind in ("question", "reference", "response", "move 1", "reply", "prompt", "reason"):
        assert f"{kind} {MARKUP}" in shown
    assert MARKUP in page.title()


@pytest.mark.parametrize(
    ("question_id", "words"),
    [
        ("failed", f"scores zero. ValueError: error {MARKUP}"),
        ("crashed", "scores zero. the worker died"),
        ("unfinished", "has not come to this question yet"),
        ("unjudged", "Not judged"),
    ],
)
def test_an_episode_without_a_mark_says_why(page, index, question_id, words):
    open_episode(page, index, question_id)
    assert words in page.inner_text("main")


def test_runs_stand_side_by_side(page, walks, flat, tmp_path):
    """The second has the first's name, answers two of its questions, and kept only its last frames."""
    other = new_run(tmp_path / "walks", walks.questions[:2])
    for each in other.questions:
        other.write(walk(flat, each, TO_THE_FRIDGE, keep_frames=False))
    mark(other, {"right": 5, "ungrounded": 5})
    page.goto(write_report([walks.path, other.path], tmp_path / "report").as_uri())
    assert page.locator("#differences td span").first.inner_text() == "+50.0"
    assert str(tmp_path) not in page.content()
    page.select_option("[name=outcome]", "differ")
    assert listed(page) == ["ungrounded"]
    page.click("#list tbody a")
    expect(page.locator(".replay > header .chip")).to_have_text(["Right but not grounded", "Right"])
    assert page.locator(".replay .run-name").all_inner_texts() == ["walks", "walks (2)"]
    left, right = (each.bounding_box() for each in page.locator(".attempt").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]
    page.keyboard.press("ArrowLeft")
    assert [each.is_visible() for each in page.locator(".absent").all()] == [False, True]


def test_a_lone_question_with_no_reference_opens_on_its_replay(page, flat, tmp_path):
    asked = fridge_question(answer="", goal=None, evidence=(), geodesic_distance=None)
    run = new_run(tmp_path / "asked", [asked])
    run.write(walk(flat, asked, TO_THE_FRIDGE))
    page.goto(write_report([run.path], run.path).as_uri())
    expect(page.locator("#position")).to_have_text("Step 4 of 4")
    expect(page.locator(".view img")).to_have_js_property("naturalWidth", 128)
    assert not any(word in page.inner_text("main").lower() for word in ("reference", "goal", "judge"))


def test_a_long_unscored_run_says_so_and_lists_on_demand(page, tmp_path):
    run = write_run(tmp_path / "run", [{}], [question(number) for number in range(60)])
    page.goto(write_report([run.path], tmp_path / "report").as_uri())
    assert "Not scored yet" in page.inner_text("#notices")
    assert page.locator("#figures h2").all_inner_texts() == ["dT"]
    assert len(listed(page)) == 50
    page.click("#more")
    assert page.inner_text("#shown") == "60 of 60 questions"


@pytest.mark.parametrize(
    ("fields", "manifest", "figures"),
    [
        ({"benchmark": "hm-eqa", "choices": ("Red.", "Blue."), "answer": "Blue."}, {}, ["Accuracy", "dT"]),
        ({"benchmark": "a-eqa"}, {}, ["LLM-Match", "Efficiency", "dT"]),
        ({}, {"explores": False, "privileged": True}, ["C*"]),
    ],
)
def test_only_the_metrics_that_a_run_supports_are_shown(page, tmp_path, fields, manifest, figures):
    run = write_run(tmp_path / "run", [{}], [question(0, **fields)], **manifest)
    mark(run, {"0": 5})
    page.goto(write_report([run.path], tmp_path / "report").as_uri())
    assert page.locator("#figures h2").all_inner_texts() == figures
    assert ("† Privileged" in page.inner_text("main")) == bool(manifest)
    page.click("#list tbody a")
    expect(page.locator(".chip")).to_have_text("Right")


def test_the_theme_follows_the_system_until_it_is_switched(page, index):
    def is_dark():
        return np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("L")).mean() < 80

    page.emulate_media(color_scheme="dark")
    page.goto(index.as_uri())
    assert is_dark()
    page.click("#theme")
    page.reload()
    assert not is_dark()
