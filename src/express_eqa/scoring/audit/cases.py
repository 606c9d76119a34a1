"""Labelled responses crossed with labelled views."""

from collections.abc import Iterator, Sequence
from itertools import cycle, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from express_eqa.benchmarks.question import Question
from express_eqa.runs.preflight import open_scene
from express_eqa.scoring.audit.responses import Response, labelled_responses
from express_eqa.scoring.audit.views import View, labelled_views
from express_eqa.world.locate import locate_scene


class Case(NamedTuple):
    question: Question
    response: Response
    view: View


def cases_by_scene(questions: Sequence[Question], scenes: Path, seed: int) -> Iterator[list[Case]]:
    """Each question's responses, dealt at random over its views. A scene at a time, to bound the memory."""
    rng = np.random.default_rng(seed)
    for scene_id, group in groupby(sorted(questions, key=lambda q: q.scene_id), lambda q: q.scene_id):
        asked = list(group)
        scene = open_scene(locate_scene(scenes, scene_id), asked)
        cases = []
        for question in asked:
            views = labelled_views(question, question.goal, scene, rng) if question.goal else []
            responses = labelled_responses(question, rng)
            shuffled = [responses[index] for index in rng.permutation(len(responses))]
            dealt = cycle(views[index] for index in rng.permutation(len(views)))
            cases += [Case(question, response, view) for response, view in zip(shuffled, dealt, strict=False)]
        yield cases
