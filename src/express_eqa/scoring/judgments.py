"""Each judge's marks, stored beside a run's answers as `judgments/<judge>.json`."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import Field

from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question
from express_eqa.runs.folder import RunFolder, read_record
from express_eqa.runs.packing import safe_name
from express_eqa.runs.records import EpisodeSummary
from express_eqa.scoring.judges.marks import Grounding, JudgeIdentity

_LATEST = "latest.json"


class Judgment(Record):
    """One judge's marks for one episode. Both kinds of grounding share its correctness."""

    fingerprint: str
    """Of what was judged. The judgment is void once the episode's differs."""
    correctness: int | None = Field(None, ge=1, le=5)
    grounding: float | None = Field(None, ge=0, le=1)
    """By the judge's vision model. None until it has looked."""
    reason: str = ""
    error: str | None = None
    """Why a mark is missing. The next scoring tries again."""
    calls: int = 0
    """Model calls, cached ones included."""
    cost: float = 0.0
    """Dollars; 0 where no price is given."""


class JudgmentFile(Record):
    format_version: Literal[1] = 1
    judge: JudgeIdentity
    judgments: dict[str, Judgment] = Field(default_factory=dict)
    """By question id."""


class Scoring(Record):
    """One way to score a run. `latest.json` holds the one used last."""

    format_version: Literal[1] = 1
    judge: JudgeIdentity
    grounding: Grounding


def fingerprint(question: Question, summary: EpisodeSummary) -> str:
    judged = [
        question.question,
        question.answer,
        question.extra_answers,
        summary.response,
        summary.frame_hash,
    ]
    return hashlib.sha256(json.dumps(judged).encode()).hexdigest()[:16]


def read_judgments(run: RunFolder, judge: JudgeIdentity) -> dict[str, Judgment]:
    """By question id, void ones included."""
    path = _path(run, judge)
    return read_record(path, JudgmentFile).judgments if path.exists() else {}


def add_judgments(run: RunFolder, judge: JudgeIdentity, judgments: Mapping[str, Judgment]) -> None:
    """Store these beside the judge's others. Several processes may do so at once."""
    path = _path(run, judge)
    try:
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_name(".lock")):
            merged = read_judgments(run, judge) | dict(judgments)
            write_atomically(path, JudgmentFile(judge=judge, judgments=merged).model_dump_json())
    except OSError as error:
        raise EqaError(f"Cannot write {path}: {error.strerror or error}.") from error


def stored_judges(run: RunFolder) -> list[JudgeIdentity]:
    """Every judge that has marked any of the run."""
    paths = sorted(path for path in run.judgments_path.glob("[!.]*.json") if path.name != _LATEST)
    return [read_record(path, JudgmentFile).judge for path in paths]


def stored_judge(run: RunFolder, spec: object) -> JudgeIdentity | None:
    """The judge whose stored marks `NAME@REVISION` asks for, such as `local@1`. None for another spec."""
    if not isinstance(spec, str) or "@" not in spec:
        return None
    stored = stored_judges(run)
    found = [judge for judge in stored if f"{judge.name}@{judge.revision}" == spec]
    # A hosted model's own name may hold an @.
    if not found and ":" not in spec:
        known = ", ".join(f"{judge.name}@{judge.revision}" for judge in stored) or "no judge"
        raise EqaError(f"{run.path} has no marks of {spec}. It has those of {known}.")
    return max(found, key=lambda judge: _path(run, judge).stat().st_mtime_ns, default=None)


def latest_scoring(run: RunFolder) -> Scoring | None:
    """None for a run that has never been scored."""
    path = run.judgments_path / _LATEST
    return read_record(path, Scoring) if path.exists() else None


def note_scoring(run: RunFolder, scoring: Scoring) -> None:
    # A folder that cannot be written can still be scored from what it holds.
    with suppress(EqaError):
        write_atomically(run.judgments_path / _LATEST, scoring.model_dump_json(indent=2) + "\n")


def _path(run: RunFolder, judge: JudgeIdentity) -> Path:
    # Fields at their defaults are left out, so that adding one renames no stored file.
    fields = {"models": judge.models} | judge.model_dump(exclude_defaults=True)
    digest = hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:8]
    return run.judgments_path / f"{safe_name(judge.name).rpartition('-')[0]}-{digest}.json"
