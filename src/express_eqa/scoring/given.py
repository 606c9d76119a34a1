"""Marks that came with imported results. They are a judge of the run, though not one that can be asked."""

import re
from collections.abc import Mapping
from contextlib import suppress

from express_eqa.runs.folder import RunFolder
from express_eqa.scoring.judges.marks import JudgeIdentity, Mark
from express_eqa.scoring.judges.replies import read_marks
from express_eqa.scoring.judgments import Judgment, add_judgments, fingerprint, read_judgments

GIVEN = JudgeIdentity(name="given", revision=1)


def has_given_marks(run: RunFolder) -> bool:
    return bool(read_judgments(run, GIVEN))


def given_mark(written: str) -> Mark:
    """A number, or a judge's reply with one mark or two. Anything else is a ValueError that says why."""
    if not written:
        raise ValueError("no mark came with it")
    if whole := re.fullmatch(r"(-?\d{1,9})(?:\.0+)?", written):
        # OpenEQA's scorer clips, and real files hold 0 and -1 where its judge gave no mark.
        return Mark(min(max(int(whole[1]), 1), 5), f"the given mark is {whole[1]}")
    try:
        return read_marks(written, with_grounding=True, partial=True)
    except ValueError:
        with suppress(ValueError):
            return read_marks(written, with_grounding=False)
        raise


def store_given_marks(run: RunFolder, marks: Mapping[str, str]) -> None:
    """An episode whose mark is missing or unreadable is unjudged, with the cause."""
    judgments = {}
    for question, summary in run.episodes():
        judged = fingerprint(question, summary)
        try:
            correctness, reason, grounding = given_mark(
                marks.get(question.id, "" if summary.response else "1")
            )
            judgment = Judgment(
                fingerprint=judged, correctness=correctness, grounding=grounding, reason=reason
            )
        except ValueError as error:
            judgment = Judgment(fingerprint=judged, error=str(error))
        judgments[question.id] = judgment
    add_judgments(run, GIVEN, judgments)
