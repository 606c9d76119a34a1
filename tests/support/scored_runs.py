"""Stored runs with chosen outcomes, for the tests of whatever reads them."""

import numpy as np

from express_eqa.base.geometry import Box, Frame, Pose
from express_eqa.benchmarks.question import Question
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.manifest import Manifest
from express_eqa.runs.packing import pack_episode
from express_eqa.runs.records import EpisodeSteps, EpisodeSummary

ORIGIN = Pose((0, 0, 0))


def question(number, **fields):
    defaults = {
        "scene_id": "flat",
        "trajectory_id": str(number),
        "type": "attribute",
        "question": "What color is the sofa?",
        "answer": "It is blue.",
        "start": ORIGIN,
        "geodesic_distance": 4.0,
        "evidence": (Box("sofa", (0, 0, 0), (1, 1, 1)),),
    }
    return Question(id=str(number), **defaults | fields)


def write_episode(run, number, shade=0, **fields):
    """By default a right answer, grounded, by the shortest path. `shade` is the last frame's grey level."""
    defaults = {
        "ending": "answered",
        "response": "Blue.",
        "steps": 5,
        "path_length": 4.0,
        "final_pose": ORIGIN,
        "start_distance": 4.0,
        "final_distance": 1.0,
        "evidence_seen": True,
    }
    frame = Frame(np.full((16, 16, 3), shade, np.uint8), np.ones((16, 16), np.float32))
    run.write(pack_episode(EpisodeSummary(id=str(number), **defaults | fields), EpisodeSteps(), frame))


def write_run(path, episodes, questions=None, **manifest):
    """A run whose episode i has the fields `episodes[i]`."""
    questions = questions or [question(number) for number in range(len(episodes))]
    described = Manifest(**{"agent": "walker", "protocol_name": "express-eqa-1"} | manifest)
    run = RunFolder.create(path, described, questions)
    for number, fields in enumerate(episodes):
        write_episode(run, number, **fields)
    return run
