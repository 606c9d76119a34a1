"""Marks that came with imported results. They are a judge of the run, though not one that can be asked."""

from express_eqa.runs.folder import RunFolder
from express_eqa.scoring.judges.marks import JudgeIdentity
from express_eqa.scoring.judgments import read_judgments

GIVEN = JudgeIdentity(name="given", revision=1)


def has_given_marks(run: RunFolder) -> bool:
    return bool(read_judgments(run, GIVEN))
