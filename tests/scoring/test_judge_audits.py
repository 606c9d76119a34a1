import json

import numpy as np
import pytest
from PIL import Image
from typer import Typer
from typer.testing import CliRunner

from express_eqa.base.errors import EqaError
from express_eqa.cli.commands.judges import register
from express_eqa.models.protocols import ModelFailure
from express_eqa.scoring.audit.marked import is_held_out
from express_eqa.scoring.judges.marks import Mark
from express_eqa.workflows.judges import audit_frames, audit_marked


class Told:
    """Gives the mark that the response holds, and sees the subject in any bright frame."""

    def mark(self, question, response, frame):
        if not response:
            raise ModelFailure("nothing to read")
        return Mark(int(response))

    def ground(self, question, response, frame, correctness):
        return float(frame.mean() > 100)


def write_marked(path, rows):
    """Each row is (question, system, our mark, theirs)."""
    records = [
        {"id": text, "type": "object", "question": text, "reference": "A", "system": system}
        | {"response": ours, "mark": theirs}
        for text, system, ours, theirs in rows
    ]
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def command(*arguments):
    register(app := Typer())
    return (
        CliRunner()
        .invoke(app, ["judges", "test", "--judge", f"{__name__}:Told", *map(str, arguments)])
        .stdout
    )


def test_agreement_and_bias_of_known_marks(tmp_path):
    rows = [
        ("Where is it?", "a", "5", 4),
        ("What?", "a", "4", 3),
        ("What?", "b", "2", -1),
        ("Who?", "b", "", 1),
    ]
    path = write_marked(tmp_path / "m.jsonl", rows)
    found = json.loads(command("--marked", path, "--json"))
    assert (found["agreement"], found["bias"], found["unjudged"], found["scale"]) == (
        50,
        1,
        1,
        "express-bench",
    )
    assert (found["where"]["agreement"], found["by_type"]["object"]["answers"]) == (100, 4)
    assert found["by_system"]["a"]["ours"] == 4.5
    assert "+1.00" in command("--marked", path, "--scale", "openeqa")


def test_only_systems_that_their_marks_separate_can_be_out_of_order(tmp_path):
    marks = {"good": ("1", (4, 5)), "poor": ("3", (1, 1)), "as good": ("5", (5, 4))}
    rows = [(f"Q{n}", name, ours, theirs[n % 2]) for name, (ours, theirs) in marks.items() for n in range(20)]
    path = write_marked(tmp_path / "m.jsonl", rows)
    found = audit_marked(path, Told)
    assert (found.pairs_separated, found.pairs_reversed) == (2, (("good", "poor"),))
    assert (
        0 < audit_marked(path, Told, held_out=True).answers == sum(is_held_out(row[0]) for row in rows) < 60
    )


@pytest.mark.parametrize("mark", [6, 2.5, "good", None])
def test_a_bad_mark_is_refused_with_its_place(tmp_path, mark):
    with pytest.raises(EqaError, match="record 1: mark"):
        audit_marked(write_marked(tmp_path / "m.jsonl", [("What?", "a", "5", mark)]), Told)


def test_frames_passed_are_counted_on_each_side(tmp_path):
    for name, shade in (("bright", 255), ("dark", 0)):
        Image.fromarray(np.full((8, 8), shade, np.uint8)).save(tmp_path / f"{name}.png")
    asked = {"question": "What?", "answer": "A"}
    records = [
        asked | {"frame": "bright.png", "not_shown_in": ["dark.png"] * 3},
        asked | {"frame": "dark.png", "not_shown_in": ["bright.png"]},
    ]
    (tmp_path / "questions.json").write_text(json.dumps(records))
    found = json.loads(command("--frames", tmp_path, "--json"))
    assert (found["shown_passed"], found["not_shown_passed"], len(found["misses"])) == (50, 25, 2)
    assert "25.0" in command("--frames", tmp_path)
    (tmp_path / "dark.png").write_text("not a picture")
    with pytest.raises(EqaError, match="Cannot read the frame"):
        audit_frames(tmp_path, Told)
    (tmp_path / "dark.png").unlink()
    with pytest.raises(EqaError, match=r"dark\.png"):
        audit_frames(tmp_path, Told)
