import numpy as np
import pytest

from express_eqa.authoring import filters
from express_eqa.authoring.authors import ModelAuthor, Numbering
from express_eqa.authoring.model_filters import ModelFilters
from express_eqa.authoring.model_writer import ModelWriter, Sighting
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose
from express_eqa.benchmarks.question import Question
from express_eqa.models.protocols import ModelFailure, ServerFailure
from express_eqa.scoring.judges.marks import Mark
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator
from tests.support.scenes import write_flat

GOAL, ELSEWHERE = Pose((2.0, 0.2, 3.0)), Pose((7.0, 0.2, 3.0))


def asked(question="What color is the sofa?", answer="Red.", kind="attribute"):
    return Question(
        id="7", scene_id="s", trajectory_id="0", type=kind, question=question, answer=answer, start=GOAL
    )


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        (asked("The sofa is red."), "not a question"),
        (asked(answer="..."), "no answer"),
        (asked("What color is the sofa in this image?"), "speaks of the picture"),
        (asked("How many chairs are there?", "Several.", "counting"), "no number"),
        (asked("Is there a lamp?", "A table.", "existence"), "neither yes nor no"),
        (asked(answer="Yes."), "answered yes or no"),
    ],
)
def test_malformed(question, reason):
    assert reason in filters.malformed(question).reason


def test_a_sound_question_passes():
    assert filters.malformed(asked()) is None
    assert filters.gives_itself_away(asked()) is None
    assert filters.duplicate(asked(), [asked("What color is the bed?")]) is None


def test_a_rewording_is_a_duplicate():
    assert "question 7" in filters.duplicate(asked(), [asked("What is the color of the couch?")]).reason


def test_an_answer_within_its_question_needs_no_look():
    assert filters.gives_itself_away(asked("What color is the red sofa?", "The sofa is red."))


class ScriptedModel:
    """Sees the red sofa, or else answers as told."""

    def __init__(self, blind="Grey.", at_goal="Red.", elsewhere="Red.", shown=1.0):
        self.blind, self.at_goal, self.elsewhere, self.shown = blind, at_goal, elsewhere, shown

    def generate(self, prompt, images=(), **_):
        if not images:
            return self.blind
        red, green, _ = images[0][400, 256]
        return self.at_goal if red > green else self.elsewhere

    def choose(self, prompt, options, images=()):
        return [self.shown, 1 - self.shown]


class LiteralJudge:
    def mark(self, question, response, frame):
        return Mark(5 if response == question.answer else 2, "")


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    root = tmp_path_factory.mktemp("flat")
    simulator = Simulator.open(locate_scene(root, write_flat(root)))

    def apply(question, other_room="kitchen", **script):
        sightings = {GOAL: Sighting("living room", ("sofa",)), ELSEWHERE: Sighting(other_room, ("sofa",))}
        return ModelFilters(
            simulator, ScriptedModel(**script), LiteralJudge(), list(sightings), sightings.get
        ).apply(question, GOAL, "sofa")

    return apply


@pytest.mark.parametrize(
    ("script", "name", "reason"),
    [
        ({"shown": 0.1}, "not answerable", "shows no sofa"),
        ({"at_goal": "Blue."}, "not answerable", "'Blue.'"),
        ({"blind": "Red."}, "answerable without looking", "'Red.'"),
        ({"elsewhere": "Green.", "other_room": "living room"}, "ambiguous", "'Green.'"),
    ],
)
def test_a_model_filter_records_its_reason(screen, script, name, reason):
    rejection = screen(asked(), **script).rejection
    assert rejection.filter == name
    assert reason in rejection.reason


def test_the_room_is_named_only_where_that_is_needed(screen):
    assert screen(asked()).question == asked()
    fixed = screen(asked(), elsewhere="Green.")
    assert (fixed.question.question, fixed.rejection) == ("What color is the sofa in the living room?", None)


def test_a_lucky_guess_at_yes_or_no_is_not_held_against_a_question(screen):
    question = asked("Is the sofa tidy?", "Yes.", "state")
    assert screen(question, at_goal="Yes.", elsewhere="Yes.", shown=0.7).rejection is None
    assert screen(question, at_goal="Yes.", shown=0.95).rejection.filter == "answerable without looking"


@pytest.mark.parametrize("echo", ["in this picture", "in the image"])
def test_the_writer_drops_an_echo_of_its_prompt(echo):
    writer = ModelWriter(ScriptedModel(at_goal=f"Is the door {echo} open?"))
    view = np.full((512, 512, 3), (255, 0, 0), np.uint8)
    assert writer.write("state", "door", view, np.random.default_rng(0))[0] == "Is the door open?"


class FailingModel:
    def __init__(self, failure):
        self.failure = failure

    def chat(self, role):
        return self

    def generate(self, prompt, images=(), **_):
        if "largest objects" in prompt:
            return "A sofa."
        if "Write one question" in prompt:
            raise self.failure
        return "A living room."

    def choose(self, prompt, options, images=()):
        return [1.0, 0.0]


def test_an_outage_stops_a_build_where_a_useless_reply_costs_one_question(tmp_path):
    simulator = Simulator.open(locate_scene(tmp_path, write_flat(tmp_path)))
    models = FailingModel(ModelFailure("refused"))
    author = ModelAuthor(simulator, models, LiteralJudge(), "scripted", 1, [0])
    trajectory, numbering = next(author.trajectories()), Numbering("flat", 0, 0)
    (candidate,) = author.candidates(trajectory, numbering, [])
    assert candidate.rejection.filter == "malformed"
    models.failure = ServerFailure("503")
    with pytest.raises(EqaError, match="resumes the build: 503"):
        author.candidates(trajectory, numbering, [])
