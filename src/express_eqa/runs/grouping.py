"""Questions by scene, since loading a scene costs more than an episode in it."""

from collections import deque
from collections.abc import Iterable

from express_eqa.benchmarks.question import Question


def by_scene(questions: Iterable[Question]) -> dict[str, deque[Question]]:
    scenes: dict[str, deque[Question]] = {}
    for question in questions:
        scenes.setdefault(question.scene_id, deque()).append(question)
    return scenes
