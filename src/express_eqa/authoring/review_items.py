"""A set's questions as a review's decisions leave them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from express_eqa.authoring.build_folder import BuildFolder, Rejection
from express_eqa.authoring.decisions import Decision, Subjects, digest
from express_eqa.benchmarks.question import QUESTION_TYPES, Question
from express_eqa.benchmarks.reading import read_questions

Status = Literal["pending", "accepted", "rejected", "filtered"]
"""`filtered` was rejected by an automatic filter, which a person may overrule."""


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
    lapsed: tuple[Decision, ...] = ()
    """Decisions on what had this id before the set's file changed. Empty once there is a new one."""

    @property
    def version(self) -> str:
        """Changes with anything that a decision on it may rest on."""
        shown = {name: value for name, value in self.question if name != "actions"}
        return digest(shown, self.status, self.reason)


class ReviewedSet:
    """The set as it is on disk now, with what its filters rejected."""

    def __init__(self, dataset: Path) -> None:
        self._dataset = dataset
        self._stamps = _stamps(dataset)
        self._items = {item.original.id: item for item in _unreviewed_items(dataset)}
        questions = [item.original for item in self._items.values()]
        self.subjects = Subjects(questions)
        self.types = tuple(dict.fromkeys([*QUESTION_TYPES, *(question.type for question in questions)]))

    @property
    def outdated(self) -> bool:
        return _stamps(self._dataset) != self._stamps

    def apply(self, decisions: Sequence[Decision]) -> dict[str, ReviewItem]:
        items, decided = dict(self._items), set()
        for decision in decisions:
            if identifier := self.subjects.find(decision):
                items[identifier] = _decided(items[identifier], decision)
                decided.add(identifier)
            elif (item := items.get(decision.id)) and decision.id not in decided:
                items[decision.id] = replace(item, lapsed=(*item.lapsed, decision))
        return items


def _stamps(dataset: Path) -> list[tuple[int, int, int]]:
    found = (path.stat() for path in (dataset, *BuildFolder(dataset).progress_paths()) if path.exists())
    return [(each.st_ino, each.st_size, each.st_mtime_ns) for each in found]


def _unreviewed_items(dataset: Path) -> Iterator[ReviewItem]:
    built = {each.question.id: each for each in BuildFolder(dataset).candidates()}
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


def _decided(item: ReviewItem, decision: Decision) -> ReviewItem:
    if decision.status:
        return replace(item, status=decision.status, reason=decision.reason, lapsed=())
    changes: dict[str, object] = {str(name): text for name, text in decision.changes.items()}
    changes["provenance"] = "; ".join(filter(None, [item.original.provenance, "edited in review"]))
    if changes.get("answer", item.question.answer) != item.question.answer:
        changes["extra_answers"] = ()  # The other accepted answers went with the old one.
    return replace(item, question=item.question.model_copy(update=changes), lapsed=())
