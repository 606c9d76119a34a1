"""A stored run in the flat with one episode of each kind, walked by script and marked by table."""

import numpy as np

from express_eqa.base.contract import Answer, MapLayers, Marker, Move, Trace
from express_eqa.base.geometry import Camera
from express_eqa.base.regions import REGIONS
from express_eqa.env.rules import EpisodeRules
from express_eqa.models.calls import ModelCall
from express_eqa.runs.episode import RecordedEpisode
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.manifest import Manifest
from express_eqa.runs.packing import pack_failure
from express_eqa.scoring.judges.marks import JudgeIdentity
from express_eqa.scoring.judgments import Judgment, Scoring, add_judgments, fingerprint, note_scoring
from tests.support.run_agents import FRIDGE_VIEW, START, fridge_question

MARKUP = """</script></title>"'><marquee>x</marquee><img src=x onerror=alert(1)>&amp;"""
PROTOCOL = EpisodeRules(camera=Camera(width=128, height=128))
TO_THE_FRIDGE = [(START.position, -1.57), ((5.0, 0.2, 2.0), -2.6), (FRIDGE_VIEW.position, 0.0)]
WALKS = {
    "right": (TO_THE_FRIDGE, 5),
    "ungrounded": ([], 5),
    "misread": (TO_THE_FRIDGE, 1),
    "walked-on": ([*TO_THE_FRIDGE, (START.position, 1.57)], 1),
    "never-saw": ([(START.position, 2.0)], 1),
    "unjudged": ([], None),
}
"""The stops and the correctness, by the question's id, which is also the outcome to expect."""


def walk(simulator, question, stops, keep_frames=True, error=None):
    episode = RecordedEpisode(simulator, question, PROTOCOL, privileged=True, keep_frames=keep_frames)
    call = ModelCall(role="stop", model=f"fake {MARKUP}", prompt=f"prompt {MARKUP}", reply=f"reply {MARKUP}")
    for number, (position, yaw) in enumerate(stops, 1):
        episode.move(Move(position, yaw, _trace("frontier", f"move {number} {MARKUP}")), [call])
    if error:
        return episode.fail(error)
    return episode.finish(Answer(f"{question.id} response {MARKUP}", _trace("answer", "enough")), [call])


def _trace(mode, reason):
    """Its maps cover the flat in cells of 0.5 m, and know only the living room."""
    living_room = np.zeros((8, 16), bool)
    living_room[:, :8] = True
    layers = {
        "free": living_room,
        "explored": living_room,
        "value": living_room * 0.5,
        "regions": np.where(living_room, REGIONS.index("living room"), -1).astype(np.int8),
    }
    marker = Marker("A", (64, 100), (3.0, 0.2, 2.0), 0.5)
    return Trace(mode, reason, (marker,), ((4.0, 0.2, 2.0),), MapLayers((0.0, 0.0), 0.5, layers))


def new_run(path, questions, **manifest):
    usual = {"agent": "walker", "protocol_name": "custom", "protocol": PROTOCOL}
    return RunFolder.create(path, Manifest(**usual | manifest), questions)


def mark(run, correctness):
    """Store a correctness for each id given, with grounding by evidence."""
    judge = JudgeIdentity(name="table", revision=1)
    judgments = {
        question.id: Judgment(
            fingerprint=fingerprint(question, summary), correctness=value, reason=f"reason {MARKUP}"
        )
        for question, summary in run.episodes()
        if (value := correctness.get(question.id))
    }
    add_judgments(run, judge, judgments)
    note_scoring(run, Scoring(judge=judge, grounding="evidence"))


def write_walks(path, simulator):
    """The `WALKS`, then `failed` on the way, `crashed` with no step stored, and `unfinished`."""
    questions = {
        name: fridge_question(
            name,
            question=f"{name} question {MARKUP}",
            answer=f"reference {MARKUP}",
            type="existence" if number % 2 else f"type {MARKUP}",
        )
        for number, name in enumerate([*WALKS, "failed", "crashed", "unfinished"])
    }
    run = new_run(path, list(questions.values()), agent=f"walker {MARKUP}", models={"stop": MARKUP})
    for name, (stops, _) in WALKS.items():
        run.write(walk(simulator, questions[name], stops))
    run.write(walk(simulator, questions["failed"], TO_THE_FRIDGE[:1], error=ValueError(f"error {MARKUP}")))
    run.write(pack_failure(questions["crashed"], "the worker died"))
    mark(run, {name: correctness for name, (_, correctness) in WALKS.items()})
    return run
