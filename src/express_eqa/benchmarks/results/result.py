"""One episode's result, whichever layout it came in, and finding the question that it answers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from express_eqa.base.geometry import Pose, Vec3
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.row import Row, plain_id

MAX_RESPONSE_LENGTH = 100_000
_SAME_LENGTH = 1e-3
_OTHER_SET = "Are these results for another question set?"


@dataclass(frozen=True)
class Result:
    """Whatever the file does not say is None."""

    question: Question
    place: str = field(compare=False)
    """The file and record, for messages."""
    response: str = ""
    error: str | None = None
    """Why the episode failed."""
    out_of_steps: bool = False
    steps: int | None = None
    budget: int | None = None
    path_length: float | None = None
    final_pose: Pose | None = None
    """Of the view to judge."""
    final_position: Vec3 | None = None
    """Where the agent ended, which some code bases put one move after that view."""
    final_distance: float | None = None
    """To the goal, as its authors measured it."""
    waypoints: tuple[Vec3, ...] | None = None
    """The positions visited, to measure the path by."""
    trail: tuple[Vec3, ...] = ()
    """The same, only to draw."""
    mark: str | None = None
    """Its authors' judge's reply."""
    explores: bool = True
    privileged: bool = False


class QuestionIndex:
    """A set's questions by id, place and wording. A record that fits none is an EqaError."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self._questions = questions
        self._by_id = {plain_id(q.id): q for q in questions} | {q.id: q for q in questions}
        self._by_text: dict[str, list[Question]] = defaultdict(list)
        self._taken_by: dict[str, object] = {}
        for question in questions:
            self._by_text[_plain(question.question)].append(question)

    def get(self, written: str) -> Question | None:
        return self._by_id.get(written) or self._by_id.get(plain_id(written))

    def by_id(self, row: Row, name: str, check_wording: bool = True) -> Question:
        question = self.get(row.text(name))
        if question is None:
            raise row.error(f"the dataset has no question with the id {row.text(name)!r}. {_OTHER_SET}")
        if check_wording and not _fits(row, question):
            raise _mismatch(row, question)
        return question

    def by_place_or_wording(self, row: Row) -> Question:
        """For code bases that number the questions themselves, and perhaps only a part of the set."""
        guess = None
        if "question_ind" in row:
            place = row.count("question_ind")
            guess = self._questions[place] if place < len(self._questions) else None
        elif name := row.first_of("sample_id", "question_id", "episode_id", "id"):
            guess = self.get(row.text(name))
        if guess and _fits(row, guess) and _in_scene(row, guess):
            return guess
        fitting = [q for q in self._by_text.get(_plain(_asked(row)), ()) if _in_scene(row, q)]
        if not fitting and guess and not _fits(row, guess):
            raise _mismatch(row, guess)
        if not fitting:
            scene = f" in {row.text('scene')}" if "scene" in row else ""
            what = (
                f"question {_asked(row)!r}{scene}" if "question" in row else "question with its number or id"
            )
            raise row.error(f"the dataset has no {what}. {_OTHER_SET}")
        return self._told_apart(row, fitting) if fitting[1:] else fitting[0]

    def _told_apart(self, row: Row, twins: list[Question]) -> Question:
        """EXPRESS-Bench asks some questions twice in one scene."""
        if "answer" in row:
            twins = [q for q in twins if _plain(q.answer) == _plain(row.text("answer"))] or twins
        if name := row.first_of("geodesic_distance", "shortest_length"):
            twins = [
                q for q in twins if abs((q.geodesic_distance or 0) - row.number(name)) < _SAME_LENGTH
            ] or twins
        if len({(q.answer, q.start, q.goal) for q in twins}) > 1:
            raise row.error(f"it fits questions {twins[0].id!r} and {twins[1].id!r} alike")
        # Those that are left score the same, so each record takes one that no other has.
        own = row.get("sample_id"), row.get("question_ind")
        return next((q for q in twins if self._taken_by.setdefault(q.id, own) == own), twins[0])


def response_in(row: Row, name: str) -> str:
    """Agents that run code answer with numbers, truth values and lists too."""
    if not row.mentions(name):
        raise row.error(f"{name} is missing")
    value = row.get(name)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return ", ".join(row.spoken(name, MAX_RESPONSE_LENGTH))


def metres_in(row: Row, name: str) -> float | None:
    """None also for infinity or NaN, which Habitat gives where it finds no route."""
    value = row.get(name)
    return (
        None
        if value is None or (isinstance(value, float) and not math.isfinite(value))
        else row.distance(name)
    )


def _plain(text: str) -> str:
    return "".join(character for character in text.casefold() if character.isalnum())


def _asked(row: Row) -> str:
    """Without the lettered choices that some code bases put after it."""
    return (row.optional_text("question") or "").partition("\nA. ")[0]


def _fits(row: Row, question: Question) -> bool:
    return "question" not in row or _plain(_asked(row)).startswith(_plain(question.question))


def _in_scene(row: Row, question: Question) -> bool:
    """A scene may be given as the path of its mesh."""
    return "scene" not in row or PurePosixPath(question.scene_id).name.rpartition("-")[2] in row.text("scene")


def _mismatch(row: Row, question: Question) -> Exception:
    return row.error(
        f"it answers {_asked(row)!r}, but question {question.id!r} of the dataset is "
        f"{question.question!r}. {_OTHER_SET}"
    )
