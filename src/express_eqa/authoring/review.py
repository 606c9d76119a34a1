"""A person's decisions about a set's questions, each stored the moment it is made."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import Field

from express_eqa.authoring.build_folder import BuildFolder, Candidate, Rejection
from express_eqa.authoring.regions import with_region
from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.base.files import write_atomically
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import QUESTION_TYPES, Question
from express_eqa.benchmarks.reading import questions_file, read_questions
from express_eqa.benchmarks.row import Row
from express_eqa.benchmarks.writing import write_questions
from express_eqa.runs.folder import read_record

Status = Literal["pending", "accepted", "rejected", "filtered"]
"""`filtered` was rejected by an automatic filter, which a person may overrule."""


class _Decision(Record):
    id: str
    subject: str
    """A digest of the record that was judged, so that the decision never passes to another with its id."""
    status: Literal["accepted", "rejected"] | None = None
    reason: str | None = None
    changes: dict[Literal["question", "answer", "type"], str] = Field(default_factory=dict)


class _History(Record):
    format_version: Literal[1] = 1
    decisions: tuple[_Decision, ...] = ()
    """Oldest first."""


@dataclass(frozen=True)
class ReviewItem:
    question: Question
    """With every edit applied."""
    original: Question
    status: Status
    reason: str | None = None
    """The person's, for a rejection."""
    filtered: Rejection | None = None
    note: str | None = None
    """What a filter changed."""


class Review:
    """The review of any set, built here or not. The set's own file is never changed.

    Threads and processes may share the decisions: each change is made under a lock, to what is on disk.
    """

    def __init__(self, dataset: str | Path, decisions: Path | None = None) -> None:
        """`decisions` is their file, `<dataset>.review.json` unless given."""
        self.dataset = questions_file(Path(dataset))
        self.decisions_path = decisions or self.dataset.with_suffix(".review.json")
        self._unreviewed = {item.original.id: item for item in _unreviewed_items(self.dataset)}
        self.types = tuple(
            dict.fromkeys([*QUESTION_TYPES, *(item.original.type for item in self._unreviewed.values())])
        )
        self.items()  # Refuses a damaged or outdated file of decisions now.

    def items(self) -> list[ReviewItem]:
        """The set's questions in order, then those that its filters rejected."""
        return list(self._apply(self._history()).values())

    def item(self, identifier: str) -> ReviewItem:
        self._original(identifier)
        return self._apply(self._history())[identifier]

    def accept(self, identifier: str) -> ReviewItem:
        item = self.item(identifier).question
        if not (item.question and item.answer):
            raise EqaError(f"Question {identifier} lacks its wording or its answer. Edit it first.")
        return self._decide(_Decision(id=identifier, subject=self._subject(identifier), status="accepted"))

    def reject(self, identifier: str, reason: str | None = None) -> ReviewItem:
        reason = Row({"reason": reason}, f"Question {identifier}").optional_text("reason")
        return self._decide(
            _Decision(id=identifier, subject=self._subject(identifier), status="rejected", reason=reason)
        )

    def edit(
        self,
        identifier: str,
        *,
        question: str | None = None,
        answer: str | None = None,
        type: str | None = None,
    ) -> ReviewItem:
        """Change the fields given. The status stays as it is."""
        given = {"question": question, "answer": answer, "type": type}
        fields = Row(given, f"Question {identifier}")
        changes = {name: fields.text(name) for name, value in given.items() if value is not None}
        if "type" in changes and changes["type"] not in self.types:
            raise unknown_name("question type", changes["type"], self.types)
        choices = self._original(identifier).choices
        if choices and "answer" in changes and changes["answer"] not in choices:
            raise unknown_name("choice", changes["answer"], choices)
        decision = {"id": identifier, "subject": self._subject(identifier), "changes": changes}
        return self._decide(_Decision.model_validate(decision))

    def add_region(self, identifier: str, region: str) -> ReviewItem:
        """Name a room in the wording: one of `regions.ROOM_NAMES`, or any other, such as "blue bedroom"."""
        region = Row({"region": region}, f"Question {identifier}").text("region")
        return self.edit(identifier, question=with_region(self.item(identifier).question.question, region))

    def undo(self) -> ReviewItem | None:
        """Take back the latest decision, and return its item. None when there is none."""
        with self._locked():
            history = self._history()
            if not history:
                return None
            self._store(history[:-1])
            return self._apply(history[:-1])[history[-1].id]

    def export(self, path: Path | None = None) -> tuple[Path, int]:
        """Write the accepted questions in the official format. Returns the file and their number."""
        path = path or self.decisions_path.with_name(f"{self.dataset.stem}.accepted.json")
        if path.resolve() in (self.dataset.resolve(), self.decisions_path.resolve()):
            raise EqaError(f"Exporting would overwrite {path}, which the review needs. Choose another file.")
        accepted = [item.question for item in self.items() if item.status == "accepted"]
        if not accepted:
            raise EqaError("No question has been accepted yet, so there is nothing to export.")
        write_questions(path, accepted)
        return path, len(accepted)

    def _original(self, identifier: str) -> Question:
        if identifier not in self._unreviewed:
            raise EqaError(f"{self.dataset} has no question with the id {identifier!r}.")
        return self._unreviewed[identifier].original

    def _subject(self, identifier: str) -> str:
        original = self._original(identifier)
        return hashlib.sha256(
            repr((original.scene_id, original.question, original.answer)).encode()
        ).hexdigest()[:16]

    def _decide(self, decision: _Decision) -> ReviewItem:
        with self._locked():
            history = (*self._history(), decision)
            self._store(history)
            return self._apply(history)[decision.id]

    def _apply(self, history: tuple[_Decision, ...]) -> dict[str, ReviewItem]:
        items = dict(self._unreviewed)
        for decision in history:
            if decision.id not in items or decision.subject != self._subject(decision.id):
                raise EqaError(
                    f"{self.decisions_path} holds a decision on question {decision.id!r}, which has since "
                    f"changed or left {self.dataset}. Restore the set, or move the decisions away."
                )
            item = items[decision.id]
            if decision.status:
                item = replace(item, status=decision.status, reason=decision.reason)
            if decision.changes:
                item = replace(item, question=_edited(item, {str(k): v for k, v in decision.changes.items()}))
            items[decision.id] = item
        return items

    def _history(self) -> tuple[_Decision, ...]:
        return read_record(self.decisions_path, _History).decisions if self.decisions_path.exists() else ()

    def _store(self, history: tuple[_Decision, ...]) -> None:
        write_atomically(
            self.decisions_path, _History(decisions=history).model_dump_json(indent=1, exclude_none=True)
        )

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with FileLock(self.decisions_path.with_name(f".{self.decisions_path.name}.lock")):
                yield
        except OSError as error:
            raise EqaError(f"Cannot write {self.decisions_path}: {error.strerror or error}.") from error


def _unreviewed_items(dataset: Path) -> Iterator[ReviewItem]:
    built: dict[str, Candidate] = {each.question.id: each for each in BuildFolder(dataset).candidates()}
    # Filters that rejected everything leave a file that no reader accepts, but plenty to review.
    nothing_passed = bool(built) and all(each.rejection for each in built.values())
    for question in [] if nothing_passed else read_questions(dataset):
        candidate = built.pop(question.id, None)
        yield ReviewItem(question, question, "pending", note=candidate.note if candidate else None)
    for each in built.values():
        if each.rejection:
            yield ReviewItem(
                each.question, each.question, "filtered", filtered=each.rejection, note=each.note
            )


def _edited(item: ReviewItem, changes: dict[str, str]) -> Question:
    provenance = "; ".join(filter(None, [item.original.provenance, "edited in review"]))
    # The other accepted answers went with the old one.
    stale = (
        {"extra_answers": ()} if changes.get("answer", item.question.answer) != item.question.answer else {}
    )
    return item.question.model_copy(update={**changes, **stale, "provenance": provenance})
