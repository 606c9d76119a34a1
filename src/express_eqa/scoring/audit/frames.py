"""Frames that are known to show a question's subject, or not to."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose, Rgb
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.tables import read_rows
from express_eqa.scoring.formats import Cell, Number, Table
from express_eqa.scoring.judges.marks import JudgeIdentity


class LabelledFrame(NamedTuple):
    question: Question
    """Its `scene_id` is the home."""
    path: Path
    shown: bool

    def rgb(self) -> Rgb:
        try:
            with Image.open(self.path) as image:
                return np.asarray(image.convert("RGB"))
        except (OSError, Image.DecompressionBombError) as error:
            raise EqaError(f"Cannot read the frame {self.path}: {error}.") from error


class FrameMiss(Record):
    id: str
    question: str
    frame: str
    shown: bool
    grounding: float | None


class FramesAudit(Record):
    judge: JudgeIdentity
    shown: int
    not_shown: int
    unjudged: int
    """They count as not passed."""
    shown_passed: float
    not_shown_passed: float | None
    """Both in per cent."""
    misses: tuple[FrameMiss, ...]


def read_frames(source: Path) -> list[LabelledFrame]:
    """From a folder's `questions.json`, or that file. Each frame's cases come together."""
    path = source / "questions.json" if source.is_dir() else source
    cases = []
    for number, row in enumerate(read_rows(path, "question"), start=1):
        question = Question(
            id=row.identifier("id") if "id" in row else str(number),
            scene_id=row.optional_text("group") or row.path("frame"),
            trajectory_id=row.path("frame"),
            type=row.keyword("type") if "type" in row else "unknown",
            question=row.text("question"),
            answer=row.text("answer"),
            start=Pose((0, 0, 0)),
        )
        for name, shown in [
            (row.path("frame"), True),
            *((name, False) for name in row.texts("not_shown_in")),
        ]:
            frame = path.parent / name.replace("\\", "/")
            if not frame.is_file():
                raise row.error(f"the frame {name!r} is not in {path.parent}")
            cases.append(LabelledFrame(question, frame, shown))
    if not cases:
        raise EqaError(f"{path} holds no questions.")
    return sorted(cases, key=lambda case: case.path)


def summarise(outcomes: list[tuple[LabelledFrame, float | None]], judge: JudgeIdentity) -> FramesAudit:
    shown, not_shown = (
        [bool(mark) for case, mark in outcomes if case.shown == side] for side in (True, False)
    )
    misses = [
        FrameMiss(id=q.id, question=q.question, frame=path.name, shown=truth, grounding=mark)
        for (q, path, truth), mark in outcomes
        if mark is None or bool(mark) != truth
    ]
    return FramesAudit(
        judge=judge,
        shown=len(shown),
        not_shown=len(not_shown),
        unjudged=sum(mark is None for _, mark in outcomes),
        shown_passed=100 * sum(shown) / len(shown),
        not_shown_passed=100 * sum(not_shown) / len(not_shown) if not_shown else None,
        misses=tuple(sorted(misses, key=lambda miss: (miss.id, miss.frame))),
    )


def frames_table(audit: FramesAudit) -> Table:
    rows: list[dict[str, Cell]] = [
        {"Frames that": name, "Count": Number(count), "Passed, per cent": Number(passed, 1)}
        for name, count, passed in (
            ("show the subject", audit.shown, audit.shown_passed),
            ("do not", audit.not_shown, audit.not_shown_passed),
        )
        if passed is not None
    ]
    return Table(rows, [f"{audit.unjudged} are unjudged, and count as not passed."] if audit.unjudged else [])
