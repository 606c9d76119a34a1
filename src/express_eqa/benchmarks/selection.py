"""Choosing some of a set's questions."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath

from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.benchmarks.question import Question

_MAX_LISTED = 20


def select(
    questions: Sequence[Question],
    *,
    types: Iterable[str] | None = None,
    scenes: Iterable[str] | None = None,
    ids: Iterable[str] | None = None,
    limit: int | None = None,
) -> list[Question]:
    """The first `limit` questions that pass every filter given, in the set's order.

    A scene goes by its whole id, its folder's name, or either half of that name (`00800`, `TEEsavR23oF`).
    A name that nothing in the set has is an error, and so is an empty result.
    """
    if limit is not None and limit < 1:
        raise EqaError(f"The limit must be at least 1, not {limit}.")
    filters = [
        _matching(questions, "question type", [name.lower() for name in types or ()], lambda q: [q.type]),
        _matching(questions, "scene", list(scenes or ()), _scene_names),
        _matching(questions, "question id", list(ids or ()), lambda q: [q.id]),
    ]
    chosen = [question for question in questions if all(passes(question) for passes in filters)]
    if questions and not chosen:
        raise EqaError("No question has the chosen type, scene and id all at once.")
    return chosen[:limit]


def _scene_names(question: Question) -> list[str]:
    folder = PurePosixPath(question.scene_id).name
    return [folder, question.scene_id, *folder.split("-", 1)]


def _matching(
    questions: Sequence[Question], kind: str, asked: list[str], names_of: Callable[[Question], list[str]]
) -> Callable[[Question], bool]:
    wanted = {str(name).strip().rstrip("/") for name in asked}
    if unknown := sorted(wanted.difference(*map(names_of, questions))):
        valid = list(dict.fromkeys(names_of(question)[0] for question in questions))
        if len(valid) > _MAX_LISTED:
            valid = [*valid[:_MAX_LISTED], f"and {len(valid) - _MAX_LISTED:,} more"]
        raise unknown_name(kind, unknown[0], valid)
    return lambda question: not wanted or not wanted.isdisjoint(names_of(question))
