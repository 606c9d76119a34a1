"""Finding out why an agent fails: causes, filters that last, and runs against each other."""

import pytest
from playwright.sync_api import expect

from express_eqa.base.components import ComponentRecord
from express_eqa.runs.packing import pack_episode
from express_eqa.runs.records import EpisodeSteps, EpisodeSummary
from express_eqa.scoring.judges.marks import Mark
from express_eqa.scoring.metrics import METRICS, Metric
from express_eqa.workflows.report import write_report
from express_eqa.workflows.score import score
from tests.support.replays import MARKUP, mark
from tests.support.scored_runs import question, write_run

UNSEEN = {"evidence_seen": False, "evidence_ever_seen": False}
CAUSES = {
    "right": {},
    "misread": {"path_length": 4.449, "final_distance": 0.046},
    "walked-on": {"evidence_seen": False, "evidence_ever_seen": True},
    "out-of-steps": UNSEEN | {"ending": "out_of_steps"},
    "never-saw": UNSEEN,
}
"""Question n ends in the way n modulo 5."""


def numbered(count):
    return [question(n, question=f"Is lamp {n} on?") for n in range(count)]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    run = write_run(tmp_path_factory.mktemp("runs") / "first", [*CAUSES.values()] * 14, numbered(70))
    mark(run, {str(n): 1 if n % 5 else 5 for n in range(70)})
    return run


@pytest.fixture(scope="module")
def alone(first, tmp_path_factory):
    return write_report([first.path], tmp_path_factory.mktemp("alone")).as_uri()


@pytest.fixture(scope="module")
def compared(first, tmp_path_factory):
    """The second run has six of the questions, and gets 0, 1 and 2 right."""
    second = write_run(
        tmp_path_factory.mktemp("runs") / "second", [{}] * 6, numbered(6), protocol={"max_steps": 9}
    )
    mark(second, {str(n): 5 if n < 3 else 1 for n in range(6)})
    return write_report([first.path, second.path], tmp_path_factory.mktemp("compared")).as_uri()


def listed(page):
    return [int(text.split()[2]) for text in page.locator("#list tbody th a").all_inner_texts()]


def test_each_cause_of_failure_leads_to_its_episodes(page, alone):
    page.goto(alone)
    for remainder, cause in enumerate(CAUSES):
        assert page.inner_text(f"[data-outcome={cause}]") == "14"
        page.click(f"[data-outcome={cause}]")
        assert listed(page) == list(range(remainder, 70, 5))
    page.click("[data-outcome=any-wrong]")
    assert page.input_value("[name=outcome]") == "any-wrong"
    assert page.inner_text("#shown") == "50 of 56 questions"
    page.go_back()
    expect(page.locator("[name=outcome]")).to_have_value("never-saw")
    assert len(listed(page)) == 14


def test_back_next_and_episodes_keep_the_filter_and_the_place(page, alone):
    page.goto(alone)
    page.select_option("[name=outcome]", "any-wrong")
    page.click("#more")
    before, link = listed(page), page.get_by_text("Is lamp 64 on?")
    link.scroll_into_view_if_needed()
    place = link.bounding_box()["y"]
    link.click()
    expect(page.locator("#neighbours")).to_contain_text("52 of 56")
    page.go_back()
    expect(link).to_be_in_viewport()
    assert listed(page) == before and page.input_value("[name=outcome]") == "any-wrong"
    assert link.bounding_box()["y"] == pytest.approx(place, abs=2)

    link.click()
    page.click("[rel=next]")
    expect(page.locator("h1")).to_have_text("Is lamp 66 on?")
    page.click("#back")
    expect(page.locator(".visited th a")).to_have_text("Is lamp 66 on?")
    expect(page.locator(".visited")).to_be_in_viewport()
    assert listed(page) == before


def test_two_runs_show_what_each_wins_and_that_their_questions_differ(page, compared):
    page.goto(compared)
    assert "different questions: first has 70, second has 6, and they share 6" in page.inner_text("#notices")
    assert page.locator(".duel li a").all_inner_texts() == [f"Is lamp {n} on?" for n in (1, 2, 5)]
    assert "first: saw it and walked on" in page.inner_text(".duel")
    for standing, questions in {"won": [1, 2], "lost": [5], "both": [0], "neither": [3, 4]}.items():
        page.locator(f"[data-outcome={standing}]").click()
        assert listed(page) == questions


def test_figures_are_explained_in_sight_and_rounded_once(page, alone, compared):
    for address, runs in ((alone, ["first"]), (compared, ["first", "second"])):
        page.goto(address)
        assert page.locator("#by-type .legend .run-name").all_inner_texts() == runs
        shown = page.inner_text("main")
        assert "None" not in shown
        assert all(METRICS[key].meaning in shown for key in ("C", "E_path", "d_T", "steps"))
    cells = page.locator("#list tbody").nth(1).locator("tr").first.locator("td.number")
    assert cells.all_inner_texts()[-2:] == ["4.4 m", "0.0 m"]


def test_a_phone_reaches_everything(page, compared, fits):
    page.goto(compared)
    page.select_option("[name=outcome]", "won")
    fits(page, ".bar a", "#theme", "#figures td", "#outcomes td", "#filters > *", "#list tbody :is(th, td)")
    page.locator("#list tbody a").first.click()
    expect(page.locator("[rel=next]")).to_be_visible()
    fits(page, ".bar a", "#theme", "h1", ".chip")


class Detour(Metric):
    """A user's own, which may be negative and has no bounds."""

    label, meaning, version = "extra_metres", f"Metres beyond 4.2 {MARKUP}", "7"

    def measure(self, episode):
        return episode.summary.path_length - 4.2


class Agreeable:
    def mark(self, question, response, frame):
        return Mark(5, "So it is.")


def test_a_users_metric_and_the_components_are_named(page, tmp_path):
    agent = ComponentRecord(name="mine:Agent", version="3", code="abcdef0123")
    run = write_run(
        tmp_path / "run",
        [{"path_length": 3.0}, {"path_length": 7.0}],
        [question(0, type="near"), question(1, type="far")],
        agent=agent.name,
        components={"agent": agent},
        settings={"agent.limit": None, "agent.motto": [MARKUP]},
    )
    score(run.path, judge=Agreeable, grounding="evidence", metrics=[Detour])
    page.goto(write_report([run.path], tmp_path / "report").as_uri())
    card = page.locator("#figures .card", has_text="extra_metres")
    assert Detour.meaning in card.inner_text() and card.locator("strong").inner_text() == "0.80"
    page.click(".settings summary")
    rules = page.inner_text("#rules")
    for words in (
        "mine:Agent",
        "version 3, code abcdef01",
        "Detour",
        "version 7",
        "Agreeable",
        "limit = null",
    ):
        assert words in rules
    page.get_by_label("extra_metres").check()
    far, near = (bar.bounding_box() for bar in page.locator(".chart:visible .track i").all())
    assert near["x"] + near["width"] == pytest.approx(far["x"], abs=1)
    assert far["width"] / near["width"] == pytest.approx(2.8 / 1.2, rel=0.03)
    page.click("#list tbody a")
    expect(page.locator(".result")).to_contain_text("extra_metres\N{MINUS SIGN}1.20")


def test_an_imported_run_claims_only_what_its_file_told(page, tmp_path):
    """The first is as 0.2.0 stored one, from its last view alone. The second has only an answer."""
    run = write_run(tmp_path / "run", [UNSEEN], numbered(2), protocol_name="imported")
    bare = EpisodeSummary(
        id="1", ending="answered", response="No.", steps=None, path_length=None, final_pose=None
    )
    run.write(pack_episode(bare, EpisodeSteps(), None))
    mark(run, {"0": 1, "1": 1})
    page.goto(write_report([run.path], tmp_path / "report").as_uri())
    assert page.locator("#list .chip").all_inner_texts() == ["Wrong, subject not in view", "Wrong"]
    shown = page.inner_text("main")
    assert not any(claim in shown for claim in ("Never saw", "512", "No model", "0 model calls", "None"))
    page.get_by_text("Is lamp 1 on?").click()
    expect(page.locator(".notice")).to_contain_text("no walk to replay")
    assert page.locator(".result dt").all_inner_texts() == ["Correctness", "Judge"]
