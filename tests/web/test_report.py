"""Writing reports, pictures and animations."""

import os
import shutil
import signal
import subprocess
import sys

import av
import matplotlib
import numpy as np
import pytest
from PIL import Image, ImageColor

from express_eqa.base.contract import MapLayers
from express_eqa.base.errors import EqaError
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.records import EpisodeSummary
from express_eqa.scoring.metrics import ScoredEpisode
from express_eqa.web import captions
from express_eqa.web.floors import read_floor
from express_eqa.web.layers import drawn_layers
from express_eqa.web.outcomes import outcome_of
from express_eqa.web.route_picture import GOAL, ROUTE, START, route_picture
from express_eqa.workflows.report import write_animation, write_report
from tests.support.replays import new_run, walk
from tests.support.run_agents import fridge_question
from tests.support.scored_runs import ORIGIN, question, write_run


@pytest.mark.parametrize(
    ("explores", "correctness", "grounding", "seen", "outcome"),
    [
        (True, 4, 1.0, None, "right"),
        (True, 5, 0.0, None, "ungrounded"),
        (True, 3, 0.5, None, "misread"),
        (True, 2, 0.0, None, "out-of-view"),
        (True, 2, 0.5, False, "out-of-view"),
        (True, 1, None, None, "wrong"),
        (False, 5, None, False, "right"),
        (False, 1, None, False, "wrong"),
    ],
)
def test_outcomes_claim_no_more_than_is_known(explores, correctness, grounding, seen, outcome):
    summary = EpisodeSummary(
        id="0", ending="answered", steps=1, path_length=0, final_pose=ORIGIN, evidence_seen=seen
    )
    assert outcome_of(ScoredEpisode(question(0), summary, explores, correctness, grounding)) == outcome


@pytest.mark.parametrize(
    ("seen", "ever_seen", "outcome"),
    [
        (True, True, "misread"),
        (False, True, "walked-on"),
        (False, False, "out-of-steps"),
        (None, None, "out-of-steps"),
    ],
)
def test_the_budget_is_the_cause_only_where_the_evidence_was_not_found(seen, ever_seen, outcome):
    known = {"evidence_seen": seen, "evidence_ever_seen": ever_seen}
    summary = EpisodeSummary(
        id="0", ending="out_of_steps", steps=1, path_length=0, final_pose=ORIGIN, **known
    )
    assert outcome_of(ScoredEpisode(question(0), summary, True, 1)) == outcome


KILLED_AT_THE_OVERVIEW = """
import os, signal, sys
from express_eqa.web.report import site
from express_eqa.workflows.report import write_report
site.overview_values = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
write_report([sys.argv[1]], sys.argv[2])
"""


def test_a_killed_report_leaves_the_published_folder_as_it_was(tmp_path):
    run, out = write_run(tmp_path / "run", [{}]).path, tmp_path / "site"
    for left in (".report-x1/report_files", "report_files.unfinished"):
        (out / left).mkdir(parents=True)
    write_report([run], out)
    assert sorted(path.name for path in out.iterdir()) == ["index.html", "report_files"]
    before = sorted(out.rglob("*"))
    command = [sys.executable, "-c", KILLED_AT_THE_OVERVIEW, run, out]
    assert subprocess.run(command, env=os.environ | {"TMPDIR": str(tmp_path)}).returncode == -signal.SIGKILL
    assert sorted(out.rglob("*")) == before


def test_the_command_replaces_its_own_report_and_nothing_else(eqa, walks, tmp_path):
    out = tmp_path / "site"
    write_report([walks.path], out)
    (out / "notes.txt").write_text("mine")
    result = eqa("report", write_run(tmp_path / "run", [{}]).path, "--out", out)
    assert result.returncode == 0 and (out / "index.html").as_uri() in result.stdout
    assert sorted(path.name for path in out.iterdir()) == ["index.html", "notes.txt", "report_files"]
    assert len(list(out.glob("report_files/*.html"))) == 1


def test_another_site_is_not_overwritten(walks, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(EqaError, match=r"index\.html is not part of a report"):
        write_report([walks.path], tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


@pytest.mark.parametrize(
    "pattern", ["episodes/right-*/steps.json", "episodes/right-*/001.npz", "floors/*.jpg"]
)
def test_a_damaged_run_is_named_and_leaves_the_earlier_report(walks, tmp_path, pattern):
    run, out = shutil.copytree(walks.path, tmp_path / "run"), tmp_path / "report"
    write_report([run], out)
    before = sorted(out.rglob("*"))
    damaged = next(run.glob(pattern))
    damaged.write_bytes(damaged.read_bytes()[:40])
    with pytest.raises(EqaError, match=damaged.name):
        write_report([run], out)
    assert sorted(out.rglob("*")) == before


def test_ids_lead_nowhere_and_one_id_may_name_two_questions(tmp_path):
    runs = [
        write_run(tmp_path / text, [], [question(0, question=text).model_copy(update={"id": "../../x"})]).path
        for text in ("first", "second")
    ]
    index = write_report(runs, tmp_path / "report")
    assert "no finished question in common" in index.read_text()
    assert [path.parent.name for path in tmp_path.rglob("x*.html")] == ["report_files"] * 2


def test_a_report_reads_the_run_and_never_writes_to_it(walks, tmp_path):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in walks.path.rglob("*")}

    before = contents()
    write_report([walks.path], tmp_path)
    assert contents() == before


def test_an_agents_odd_layers_are_left_out():
    layers = {"value": np.full((2, 2), np.nan), "regions": np.full((2, 2), 99), "mine": np.zeros((2, 2))}
    assert drawn_layers(MapLayers((0, 0), 0.1, layers)) == {}


def test_a_layer_of_the_agents_own_is_denser_where_it_is_higher():
    (layer,) = drawn_layers(MapLayers((0, 0), 0.1, {"gain": np.array([[np.nan, -2, 0, 6]])})).values()
    absent, *alphas = np.asarray(layer.picture.convert("RGBA"))[0, :, 3]
    assert absent == 0 < alphas[0] < alphas[1] < alphas[2]
    assert list(layer.key) == ["gain: -2 to 6"]


def test_the_route_picture_puts_each_mark_at_its_place(walks):
    def colour(question_id, x, z):
        picture = route_picture(walks, question_id)
        left, top, width, _ = read_floor(walks, walks.steps(question_id).floor).box
        scale = picture.shape[1] / width
        return tuple(map(int, picture[round((z - top) * scale), round((x - left) * scale)]))

    assert colour("right", 2, 2) == ImageColor.getrgb(START)
    assert colour("right", 3.5, 2) == colour("right", 7, 2.8) == ImageColor.getrgb(ROUTE)
    assert colour("ungrounded", 7, 2.8) == ImageColor.getrgb(GOAL)
    # It never moved, and faces -X: its view tints the floor on that side alone.
    assert colour("ungrounded", 1.2, 2.2)[2] > colour("ungrounded", 2.8, 2.6)[2] + 20
    with pytest.raises(EqaError, match="no steps to draw"):
        route_picture(walks, "crashed")


def test_an_animation_shows_each_step_and_ends_on_the_last_view(eqa, walks, tmp_path):
    assert eqa("animate", walks.path, "--id", "right", "--out", tmp_path / "walk.GIF").returncode == 0
    with Image.open(tmp_path / "walk.GIF") as gif:
        assert gif.n_frames == 4
        gif.seek(3)
        last = np.asarray(gif.convert("RGB"), int)
    view = np.asarray(Image.fromarray(RunFolder(walks.path).last_rgb("right")).resize((448, 448)), int)
    assert min(np.abs(last[top : top + 448, 20:468] - view).mean() for top in range(50, 100, 2)) < 5
    with av.open(write_animation(walks.path, tmp_path / "walk.mp4", "right")) as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode()]
    assert np.abs(frames[-1] - last).mean() < 5 < np.abs(frames[0] - last).mean()


@pytest.mark.parametrize("text", ["Is the lamp by the sofa on? " * 20, "W" * 300])
def test_a_long_caption_is_wrapped_and_loses_no_word(text):
    lines, font = captions.caption(text, 600, 20)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert len(lines) > 2 and max(map(font.getlength, lines)) <= 600


def test_a_caption_takes_a_font_that_has_its_letters_or_else_warns(flat, tmp_path, monkeypatch, caplog):
    wider = f"{matplotlib.get_data_path()}/fonts/ttf/STIXGeneral.ttf"
    monkeypatch.setattr(captions, "_installed", lambda: [wider])
    assert captions.caption("Is it \N{HIRAGANA LETTER NO}?", 600, 20).font.path == wider
    asked = fridge_question(question="冰箱是什么颜色" * 30)
    run = new_run(tmp_path / "run", [asked])
    run.write(walk(flat, asked, []))
    with Image.open(write_animation(run.path, tmp_path / "walk.gif")) as gif:
        assert gif.height > 590
    assert "No installed font has" in caplog.text and "冰" in caplog.text


@pytest.mark.parametrize(
    ("name", "question_id", "message"),
    [
        ("walk.avi", "right", r"Choose from: \.mp4, \.gif"),
        ("walk.gif", None, "several episodes. Give --id one of: right, ungrounded"),
        ("walk.gif", "unfinished", "no finished episode 'unfinished'"),
    ],
)
def test_an_animation_that_cannot_be_made_says_why(walks, tmp_path, name, question_id, message):
    with pytest.raises(EqaError, match=message):
        write_animation(walks.path, tmp_path / name, question_id)
