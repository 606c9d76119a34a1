from playwright.sync_api import expect

from express_eqa.authoring.review import Review
from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.writing import write_questions
from tests.support.replays import MARKUP
from tests.support.run_agents import fridge_question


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
    # The browser logs each refusal.
    page.problems[:] = [problem for problem in page.problems if "400 (Bad Request)" not in problem]


def test_a_set_without_its_scenes_is_refused(eqa, tmp_path):
    result = eqa("review", write_set(tmp_path))
    assert result.returncode == 2 and "give their folder as --scenes" in result.stderr
