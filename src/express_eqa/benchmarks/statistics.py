"""The figures by which the paper describes a question set."""

import statistics
from collections import Counter
from collections.abc import Sequence

from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Question


class Spread(Record):
    minimum: float
    median: float
    mean: float
    maximum: float


class DatasetStatistics(Record):
    """A figure that the set cannot give is None."""

    benchmark: str
    questions: int
    trajectories: int
    scenes: int
    types: dict[str, int]
    """Questions of each type, commonest first."""
    with_evidence: int
    path_length: Spread | None
    """Metres from start to goal, over questions."""
    steps: Spread | None
    """Recorded actions, over questions."""
    question_words: Spread | None
    answer_words: Spread | None


def measurements(questions: Sequence[Question]) -> dict[str, list[float]]:
    """The values behind each spread, by its name."""
    return {
        "path_length": [q.geodesic_distance for q in questions if q.geodesic_distance is not None],
        "steps": [len(q.actions) for q in questions if q.actions],
        "question_words": [len(q.question.split()) for q in questions],
        "answer_words": [len(q.answer.split()) for q in questions],
    }


def describe(questions: Sequence[Question]) -> DatasetStatistics:
    return DatasetStatistics(
        benchmark=", ".join(sorted({question.benchmark for question in questions})),
        questions=len(questions),
        trajectories=len({(question.scene_id, question.trajectory_id) for question in questions}),
        scenes=len({question.scene_id for question in questions}),
        types=dict(Counter(question.type for question in questions).most_common()),
        with_evidence=sum(bool(question.evidence) for question in questions),
        **{name: _spread(values) for name, values in measurements(questions).items()},
    )


def _spread(values: list[float]) -> Spread | None:
    if not values:
        return None
    return Spread(
        minimum=min(values),
        median=statistics.median(values),
        mean=statistics.fmean(values),
        maximum=max(values),
    )
