"""The file of a review's decisions, and which question each of them belongs to."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question


class Decision(Record):
    id: str
    subject: str
    """A digest of the wording that was judged, so that the decision never passes to another with its id."""
    record: str | None = None
    """A digest by which the question is found under another id. None if the set held it twice."""
    status: Literal["accepted", "rejected"] | None = None
    reason: str | None = None
    changes: dict[Literal["question", "answer", "type"], str] = Field(default_factory=dict)
    client: str | None = None
    """The browser tab that made it."""
    made: float = 0.0
    """Seconds since 1970."""


class History(Record):
    format_version: Literal[1] = 1
    decisions: tuple[Decision, ...] = ()
    """Oldest first. Those whose question has changed stay, and hold again if the change is taken back."""
    exports: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """By path from this file's folder, the digests by which an export is known to be untouched."""


class Subjects:
    """The questions of a set, as decisions refer to them."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self._wordings = {each.id: digest(each.scene_id, each.question, each.answer) for each in questions}
        records = {each.id: _record_digest(each) for each in questions}
        uses = Counter(records.values())
        self._records = {name: record for name, record in records.items() if uses[record] == 1}
        self._ids = {record: name for name, record in self._records.items()}

    def reference(self, identifier: str) -> dict[str, str | None]:
        """The fields that tie a new decision to this question."""
        subject, record = self._wordings[identifier], self._records.get(identifier)
        return {"id": identifier, "subject": subject, "record": record}

    def find(self, decision: Decision) -> str | None:
        """The present id of the question that it was made on. None if that has changed or gone."""
        if decision.record in self._ids:
            return self._ids[decision.record]
        return decision.id if self._wordings.get(decision.id) == decision.subject else None


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def _record_digest(question: Question) -> str:
    # In centimetres, since editors and spreadsheets save fewer digits.
    places = [round(100 * x) for pose in (question.start, question.goal) if pose for x in pose.position]
    return digest(question.scene_id, question.question, question.answer, places)
