"""A person's decisions about a set's questions, each stored the moment it is made."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from express_eqa.authoring.decisions import Decision, History
from express_eqa.authoring.exports import Digests, Exports
from express_eqa.authoring.origin import Origin, origin_of
from express_eqa.authoring.regions import with_region
from express_eqa.authoring.review_items import ReviewedSet, ReviewItem
from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.base.files import write_atomically
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.reading import questions_file
from express_eqa.benchmarks.row import Row
from express_eqa.runs.folder import read_record


class Review:
    """The review of any set, built here or not. The set's own file is never changed.

    Threads and processes may share the decisions: each change is made under a lock, to what is on disk.
    A decision may give `seen`, the `ReviewItem.version` that the person looked at, and is refused if that is
    out of date. It may name its `client`, for `undo`.
    """

    def __init__(
        self,
        dataset: str | Path,
        decisions: Path | None = None,
        export: Path | None = None,
        origin: Origin | None = None,
    ) -> None:
        """Unless given, the files are `<dataset>.review.json` and, beside it, `<dataset>.accepted.json`."""
        self.dataset = questions_file(Path(dataset))
        self.decisions_path = decisions or self.dataset.with_suffix(".review.json")
        self._usual_export = self.decisions_path.with_name(f"{self.dataset.stem}.accepted.json")
        self.export_path = self._spare(export or self._usual_export)
        self.origin = origin or origin_of(self.dataset)
        self._exports = Exports(self.decisions_path.parent, self.export_path, self.origin)
        self._set = ReviewedSet(self.dataset)
        self._history()  # Refuses a damaged file of decisions now.

    @property
    def types(self) -> tuple[str, ...]:
        return self._current().types

    def items(self) -> list[ReviewItem]:
        """The set's questions in order, then those that its filters rejected."""
        return list(self._current().apply(self._history().decisions).values())

    def item(self, identifier: str) -> ReviewItem:
        return self._pick(self._current().apply(self._history().decisions), identifier, None)

    def accept(self, identifier: str, *, seen: str | None = None, client: str | None = None) -> ReviewItem:
        def accepted(item: ReviewItem) -> dict[str, Any]:
            if not (item.question.question and item.question.answer):
                raise EqaError(f"Question {identifier} lacks its wording or its answer. Edit it first.")
            return {"status": "accepted"}

        return self._decide(identifier, accepted, seen, client)

    def reject(
        self,
        identifier: str,
        reason: str | None = None,
        *,
        seen: str | None = None,
        client: str | None = None,
    ) -> ReviewItem:
        reason = Row({"reason": reason}, f"Question {identifier}").optional_text("reason")
        return self._decide(identifier, lambda _: {"status": "rejected", "reason": reason}, seen, client)

    def edit(
        self,
        identifier: str,
        *,
        question: str | None = None,
        answer: str | None = None,
        type: str | None = None,
        seen: str | None = None,
        client: str | None = None,
    ) -> ReviewItem:
        """Change the fields given. The status stays as it is."""
        given = {"question": question, "answer": answer, "type": type}
        fields = Row(given, f"Question {identifier}")
        changes = {name: fields.text(name) for name, value in given.items() if value is not None}
        if "type" in changes and changes["type"] not in self.types:
            raise unknown_name("question type", changes["type"], self.types)

        def edited(item: ReviewItem) -> dict[str, Any]:
            choices = item.original.choices
            if choices and "answer" in changes and changes["answer"] not in choices:
                raise unknown_name("choice", changes["answer"], choices)
            return {"changes": changes}

        return self._decide(identifier, edited, seen, client)

    def add_region(
        self, identifier: str, region: str, *, seen: str | None = None, client: str | None = None
    ) -> ReviewItem:
        """Name a room in the wording: one of `regions.ROOM_NAMES`, or any other, such as "blue bedroom"."""
        region = Row({"region": region}, f"Question {identifier}").text("region")

        def reworded(item: ReviewItem) -> dict[str, Any]:
            return {"changes": {"question": with_region(item.question.question, region)}}

        return self._decide(identifier, reworded, seen, client)

    def undo(self, client: str | None = None, since: float = 0.0) -> ReviewItem | None:
        """Take back the latest decision, and return its item. None when there is none.

        A `client` takes back only its own decisions, and then those made before the time `since`.
        """
        with self._locked() as (questions, history):
            later: set[str] = set()
            for index, decision in reversed(list(enumerate(history.decisions))):
                if (identifier := questions.subjects.find(decision)) is None:
                    continue
                if client is not None and decision.client != client and decision.made >= since:
                    later.add(identifier)
                    continue
                if identifier in later:
                    raise EqaError(
                        f"Question {identifier} has been decided on in another tab since, so nothing was "
                        "taken back."
                    )
                remaining = history.decisions[:index] + history.decisions[index + 1 :]
                return self._store(questions, history, remaining)[identifier]
            return None

    def export(self, path: Path | None = None) -> tuple[Path, int]:
        """Write the accepted questions in the official format. Returns the file and their number.

        From then on the file follows the decisions, and is removed while no question is accepted.
        """
        path = self._spare(path or self.export_path)
        with self._locked() as (questions, history):
            count = len(_accepted(questions.apply(history.decisions)))
            # With nothing to write, only a file that is known to be an export may be removed.
            self._store(
                questions, history, history.decisions, path if count or path == self._usual_export else None
            )
        if not count:
            raise EqaError("No question has been accepted yet, so there is nothing to export.")
        return path, count

    def refresh_exports(self) -> None:
        """For when the set itself may have changed."""
        if self.decisions_path.exists():
            with self._locked() as (questions, history):
                self._store(questions, history, history.decisions)

    def _spare(self, path: Path) -> Path:
        if path.resolve() in (self.dataset.resolve(), self.decisions_path.resolve()):
            raise EqaError(f"Exporting would overwrite {path}, which the review needs. Choose another file.")
        if path.is_dir():
            raise EqaError(f"{path} is a folder. Name the file to export to.")
        return path

    def _pick(self, items: dict[str, ReviewItem], identifier: str, seen: str | None) -> ReviewItem:
        item = items.get(identifier)
        if seen is not None and (item is None or item.version != seen):
            raise EqaError(
                f"Question {identifier} was changed in another tab or in {self.dataset.name}, so nothing was "
                "done. Look at it again."
            )
        if item is None:
            raise EqaError(f"{self.dataset} has no question with the id {identifier!r}.")
        return item

    def _decide(
        self,
        identifier: str,
        fields: Callable[[ReviewItem], dict[str, Any]],
        seen: str | None,
        client: str | None,
    ) -> ReviewItem:
        with self._locked() as (questions, history):
            decided = fields(self._pick(questions.apply(history.decisions), identifier, seen))
            source = questions.subjects.reference(identifier) | {"client": client, "made": time.time()}
            decision = Decision.model_validate(source | decided)
            return self._store(questions, history, (*history.decisions, decision))[identifier]

    def _store(
        self,
        questions: ReviewedSet,
        history: History,
        decisions: Sequence[Decision],
        claim: Path | None = None,
    ) -> dict[str, ReviewItem]:
        def remember(exports: Digests) -> None:
            stored = History(decisions=tuple(decisions), exports=exports)
            write_atomically(self.decisions_path, stored.model_dump_json(indent=1, exclude_none=True))

        before, after = questions.apply(history.decisions), questions.apply(decisions)
        self._exports.update(history.exports, _accepted(before), _accepted(after), remember, claim)
        return after

    def _current(self) -> ReviewedSet:
        if self._set.outdated:
            self._set = ReviewedSet(self.dataset)
        return self._set

    def _history(self) -> History:
        return read_record(self.decisions_path, History) if self.decisions_path.exists() else History()

    @contextmanager
    def _locked(self) -> Iterator[tuple[ReviewedSet, History]]:
        try:
            with FileLock(self.decisions_path.with_name(f".{self.decisions_path.name}.lock")):
                yield self._current(), self._history()
        except OSError as error:
            path = error.filename or self.decisions_path
            raise EqaError(f"Cannot write {path}: {error.strerror or error}.") from error


def unreviewed_notice(dataset: Path) -> str | None:
    """What to tell someone who is about to use a set that has a review beside it."""
    decisions, export = dataset.with_suffix(".review.json"), dataset.with_suffix(".accepted.json")
    if not decisions.exists():
        return None
    remedy = (
        f"The accepted questions are in {export}"
        if export.exists()
        else "`eqa review` exports the accepted questions"
    )
    return f"{dataset} has been reviewed, but is used as it is, without the review's decisions. {remedy}."


def _accepted(items: dict[str, ReviewItem]) -> list[Question]:
    return [item.question for item in items.values() if item.status == "accepted"]
