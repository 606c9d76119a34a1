import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from express_eqa.authoring.media import Media
from express_eqa.authoring.origin import Origin
from express_eqa.authoring.review import Review
from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.writing import write_questions
from express_eqa.web.review_app import review_app
from tests.support.replays import MARKUP
from tests.support.run_agents import START, fridge_question


def write_set(folder, **third):
    questions = [
        fridge_question(0, question=f"First {MARKUP}?", answer=f"Yes {MARKUP}"),
        fridge_question(1),
        fridge_question(2, question="Is the bin full?", **third),
    ]
    write_questions(folder / "questions.json", questions)
    return folder / "questions.json"


def test_a_person_reviews_edits_reloads_and_exports(page, serving, scenes, tmp_path):
    dataset = write_set(tmp_path)
    original, question, press = dataset.read_bytes(), page.locator("#question"), page.keyboard.press
    with serving("review", dataset, "--scenes", scenes) as server:
        page.goto(server.address)
        expect(question).to_have_text(f"First {MARKUP}?")
        expect(page.locator("#answer")).to_have_text(f"Yes {MARKUP}")
        expect(page.locator("#goal")).to_have_js_property("naturalWidth", 512)
        expect(page.locator("#video")).to_have_js_property("videoWidth", 512)
        assert page.locator("#map").evaluate("map => map.naturalWidth / map.naturalHeight") > 1.5

        press("a")
        press("e")
        expect(page.locator("#edit-dialog [name=question]")).to_have_value("Is there a fridge?")
        press("Tab")
        page.keyboard.type("Yes, a green one.")
        press("Enter")
        press("g")
        page.fill("[name=region]", "kitchen")
        press("Enter")
        expect(question).to_have_text("Is there a fridge in the kitchen?")
        press("a")
        press("w")
        page.fill("[name=reason]", f"unclear {MARKUP}")
        press("Enter")
        expect(page.locator("#notes")).to_contain_text(f"unclear {MARKUP}")
        assert [item.status for item in Review(dataset).items()] == ["accepted", "accepted", "rejected"]

        page.reload()
        expect(page.locator("#progress")).to_have_text("2 accepted · 1 rejected · 0 pending")
        press("u")
        expect(page.locator("#details .chip")).to_have_text("pending")
        press("r")
        press("k")
        expect(page.locator("#notes")).to_contain_text("Before your edits: Is there a fridge?")
        page.select_option("#status", "rejected")
        expect(page.locator("#items li:visible")).to_have_text(["Is the bin full?"])
        press("x")
        expect(page.locator("#message")).to_contain_text("Wrote 2 accepted questions")
        expect(page.locator("#video")).to_be_visible()
    assert server.output == "2 accepted, 1 rejected.\n"
    assert dataset.read_bytes() == original
    exported = [(each.question, each.answer) for each in read_questions(tmp_path / "questions.accepted.json")]
    assert exported == [
        (f"First {MARKUP}?", f"Yes {MARKUP}"),
        ("Is there a fridge in the kitchen?", "Yes, a green one."),
    ]


def test_mistakes_and_a_missing_scene_are_explained_on_the_page(page, serving, scenes, tmp_path):
    with serving("review", write_set(tmp_path, scene_id="00009-Lost"), "--scenes", scenes) as server:
        page.goto(f"{server.address}#id=2")
        expect(page.locator(".media [data-note*='00009-Lost']")).to_have_count(3)
        page.click("#export")
        expect(page.locator("#message")).to_contain_text("No question has been accepted yet")
        page.click("#edit")
        page.fill("#edit-dialog [name=question]", "Is the bin empty?")
        page.fill("#edit-dialog [name=answer]", " ")
        page.keyboard.press("Enter")
        expect(page.locator("dialog[open] .failure")).to_contain_text("answer")
        expect(page.locator("#edit-dialog [name=question]")).to_have_value("Is the bin empty?")


def write_short_walks(path, *changes):
    """Their videos have one frame."""
    kinds = [("existence", "Yes."), ("existence", "No, there is none."), ("counting", "No more than two.")]
    questions = [
        fridge_question(n, question=f"Question {n}?", type=kind, answer=answer, goal=START)
        for n, (kind, answer) in enumerate(kinds)
    ]
    for number, fields in changes:
        questions[number] = questions[number].model_copy(update=fields)
    write_questions(path, questions)


@pytest.fixture
def dataset(tmp_path):
    write_short_walks(tmp_path / "questions.json")
    return tmp_path / "questions.json"


@pytest.fixture
def app(dataset, scenes):
    """Each call is a new start of the server."""
    media = Media(Origin(scenes=scenes, episodes=dataset.parent))
    return lambda: review_app(Review(dataset), media)


def opened(tab, address):
    tab.goto(address)
    expect(tab.locator("#item")).to_be_visible()
    return tab


def edit(tab, field, text):
    tab.keyboard.press("e")
    tab.fill(f"#edit-dialog [name={field}]", text)
    tab.keyboard.press("Enter")


def test_two_tabs_keep_both_edits_and_each_undoes_only_its_own(page, hosted, app, dataset):
    address = hosted(app())
    left, right = opened(page, address), opened(page.context.new_page(), address)
    edit(left, "question", "Left?")
    expect(left.locator("#question")).to_have_text("Left?")
    edit(right, "answer", "Right.")
    expect(right.locator("dialog[open] .failure")).to_contain_text("changed in another tab")
    expect(right.locator("#edit-dialog [name=question]")).to_have_value("Left?")
    right.keyboard.press("Enter")
    expect(right.locator("#answer")).to_have_text("Right.")
    both = Review(dataset).item("0").question
    assert (both.question, both.answer) == ("Left?", "Right.")

    left.keyboard.press("u")
    expect(left.locator("#message")).to_contain_text("nothing was taken back")
    right.reload()
    expect(right.locator("#answer")).to_have_text("Right.")
    right.keyboard.press("u")
    expect(right.locator("#answer")).to_have_text("Yes.")
    right.keyboard.press("u")
    expect(right.locator("#message")).to_contain_text("nothing to undo")
    assert Review(dataset).item("0").question.question == "Left?"
    right.close()

    opened(later := page.context.new_page(), hosted(app()))
    later.keyboard.press("u")
    expect(later.locator("#question")).to_have_text("Question 0?")


def test_a_tab_left_open_while_the_set_changes_is_refused_and_refreshed(page, hosted, app, dataset):
    opened(page, hosted(app())).keyboard.press("a")
    expect(page.locator("#question")).to_have_text("Question 1?")
    write_short_walks(dataset, (0, {"question": "Mended?"}), (1, {"question": "Another?"}))
    page.keyboard.press("a")
    expect(page.locator("#message")).to_contain_text("nothing was done")
    expect(page.locator("#question")).to_have_text("Another?")
    page.keyboard.press("k")
    expect(page.locator("#notes")).to_contain_text("needs a new decision. Before, it was accepted.")
    assert {item.status for item in Review(dataset).items()} == {"pending"}


def test_a_double_click_decides_once_and_the_balance_follows(page, hosted, app, dataset, fits):
    def balance(*rows):
        expect(page.locator("#balance tbody tr")).to_have_text([row.replace(" ", "") for row in rows])

    opened(page, hosted(app()))
    balance("counting 0 1", "existence 0 2", "yes 0 1", "no 0 1")
    page.dblclick("#accept", delay=40)
    expect(page.locator("#question")).to_have_text("Question 1?")
    page.keyboard.press("r")
    balance("counting 0 1", "existence 1 1", "yes 1 1", "no 0 0")
    assert [item.status for item in Review(dataset).items()] == ["accepted", "rejected", "pending"]
    fits(page, "#progress", "#theme", ".actions button", "#balance td")
    page.click("#previous")
    expect(page.locator("#question")).to_have_text("Question 1?")
    expect(page.locator("#accept")).to_be_in_viewport()


def test_the_requests_of_0_2_0_still_work(app):
    client = TestClient(app(), base_url="http://127.0.0.1")

    def post(route, **fields):
        return client.post(f"/api/{route}", json=fields).json()

    assert post("edit", id="0", answer="Two.", type="counting")["original"]["answer"] == "Yes."
    assert post("region", id="0", region="kitchen")["question"] == "Question 0 in the kitchen?"
    assert post("accept", id="0")["status"] == "accepted"
    assert post("reject", id="1", reason="dull")["reason"] == "dull"
    assert post("undo")["id"] == "1"
    assert post("export")["count"] == 1
    assert [item["status"] for item in client.get("/api/items").json()] == ["accepted", "pending", "pending"]


def test_a_set_without_its_scenes_is_refused(eqa, tmp_path):
    result = eqa("review", write_set(tmp_path))
    assert result.returncode == 2 and "give their folder as --scenes" in result.stderr
