"""The scout across rooms, storeys and questions, under the environment's own rules."""

import numpy as np
import pytest
import trimesh

from express_eqa.agents.registry import resolve_agent
from express_eqa.agents.scout.adviser import Verdict
from express_eqa.base.contract import Answer, Task
from express_eqa.base.geometry import Box, Camera, Frame, Pose
from express_eqa.benchmarks.question import Question
from express_eqa.env.episode import Episode
from express_eqa.env.rules import EpisodeRules
from express_eqa.models.protocols import ModelFailure, ServerFailure
from express_eqa.perception import Plan, Target
from express_eqa.world.navmesh.build import build_navmesh
from tests.support.box_world import GREEN, GREY, RED, observe, room
from tests.support.colour_models import BLUE, LOOKALIKE, ColourModels, share

RULES = EpisodeRules(camera=Camera(width=96, height=96), steps=30)
ROOMS = [
    *room((-3, 8), (-3, 3)),
    ((2.9, 0, -3), (3.1, 2.6, -0.7), GREY),
    ((2.9, 0, 0.7), (3.1, 2.6, 3), GREY),
    ((2.9, 2.05, -0.7), (3.1, 2.6, 0.7), GREY),
    ((3.1, 0, -3), (8, 0.01, 3), GREEN),
]
FRIDGE = ((7.2, 0, 2.0), (8, 1.8, 3), RED)
LOOKS_LIKE_ONE = ((-3, 0, -3), (-2.2, 1.8, -2.2), LOOKALIKE)
SECOND_FRIDGE = (*LOOKS_LIKE_ONE[:2], RED)


class World:
    def __init__(self, *boxes):
        self.boxes = boxes
        mesh = trimesh.util.concatenate([trimesh.creation.box(bounds=box[:2]) for box in boxes])
        self.navmesh = build_navmesh(mesh.vertices, mesh.faces)

    def render(self, pose, camera):
        observation = observe(self.boxes, pose, camera=camera)
        return Frame(observation.rgb, observation.depth)


def scout(models=None, **settings):
    return resolve_agent("scout", settings).create(models or ColourModels())


def play(agent, world, text, start=(0, 0, 0), *, rules=RULES, evidence=FRIDGE, after=None):
    pose = Pose(world.navmesh.snap(start))
    question = Question(
        id="0", scene_id="box", trajectory_id="0", type="any", question=text, answer="", start=pose
    )
    episode = Episode(
        world, question.model_copy(update={"evidence": (Box("", *evidence[:2]),)}), rules, after=after
    )
    (agent.follow_up if after else agent.start)(Task(text), np.random.default_rng(0))
    while True:
        decision = (agent.act if episode.steps_left else agent.answer)(episode.observe())
        if isinstance(decision, Answer):
            return episode, episode.finish(decision)
        episode.step(decision)


def ends_on_red(episode):
    return share(episode.frame.rgb, RED) > 0.01


@pytest.fixture(scope="module")
def with_lookalike():
    return World(*ROOMS, FRIDGE, LOOKS_LIKE_ONE)


@pytest.fixture(scope="module")
def with_two():
    return World(*ROOMS, FRIDGE, SECOND_FRIDGE)


def test_the_colour_in_the_question_picks_one_of_two(with_lookalike):
    question = "Is the red refrigerator on?"
    assert ends_on_red(play(scout(), with_lookalike, question)[0])
    assert not ends_on_red(play(scout(**{"scout.descriptions": False}), with_lookalike, question)[0])


def test_a_total_counts_each_thing_once_however_often_it_is_seen(with_two):
    episode, answer = play(scout(), with_two, "How many refrigerators are there in the whole house?")
    assert answer.text == "2."
    assert episode.evidence_seen


@pytest.mark.parametrize(("unlike", "expected"), [("closed refrigerator", "2."), ("open refrigerator", "0.")])
def test_a_total_of_two_kinds_judges_each_thing_as_its_own_kind(with_two, unlike, expected):
    class OneCaptionFits(ColourModels):
        def embed_texts(self, texts, *, fixed=False):
            return super().embed_texts([text.replace(unlike, "door") for text in texts])

    question = "How many ovens and refrigerators are open in the whole house?"
    assert play(scout(OneCaptionFits()), with_two, question)[1].text == expected


@pytest.mark.parametrize(
    ("world", "question", "expected"),
    [
        ("with_two", "Are all the refrigerators on?", "Yes, 2 of the 2 that I found are on."),
        ("with_two", "Is any refrigerator off?", "No, 2 of the 2 that I found are on."),
        ("with_lookalike", "Are all the refrigerators on?", "No, 1 of the 2 that I found is off."),
        ("with_lookalike", "Is any refrigerator on?", "Yes, 1 of the 2 that I found is on."),
        ("with_two", "Are all the beds made?", "I found no bed."),
    ],
)
def test_a_state_of_all_or_any_looks_at_each_in_the_home(request, world, question, expected):
    assert play(scout(), request.getfixturevalue(world), question)[1].text == expected


@pytest.mark.parametrize(("world", "expected"), [("with_two", "Yes"), ("with_lookalike", "No")])
def test_a_comparison_looks_at_both_things(request, world, expected):
    _, answer = play(scout(), request.getfixturevalue(world), "Are both refrigerators the same colour?")
    assert answer.text.startswith(expected)
    assert len(answer.trace.pictures) == 2


def test_a_follow_up_walks_only_if_memory_does_not_suffice(with_lookalike):
    agent = scout()
    first, _ = play(agent, with_lookalike, "Is the purple refrigerator on?")
    second, _ = play(agent, with_lookalike, "Is the red refrigerator on?", after=first)
    third, answer = play(agent, with_lookalike, "What colour is the purple refrigerator?", after=second)
    assert second.path_length > 3
    assert (third.path_length, third.steps_left, answer.text) == (0, third.budget - 1, "Purple.")


def test_it_works_with_a_wide_tilted_camera_and_walks_that_are_cut_short(with_lookalike):
    camera = Camera(width=128, height=96, hfov_degrees=120, tilt_degrees=-30)
    rules = EpisodeRules(camera=camera, steps=30, max_move=3)
    episode, answer = play(
        scout(), with_lookalike, "What colour is the refrigerator in the kitchen?", rules=rules
    )
    assert answer.text == "Red."
    assert episode.pose.position[0] > 3


@pytest.mark.parametrize(("start", "floor"), [(0, 2.8), (2.8, 0)])
def test_it_takes_the_stairs_when_this_storey_has_nothing(start, floor):
    walls = [
        (low, (high[0], 5.4 if high[1] > 2 else high[1], high[2]), GREY)
        for low, high, _ in room((-3, 4), (-3, 3))
    ]
    steps = [((-1.5 + 0.27 * n, 0, -3), (2.9, 0.175 * (n + 1), -1.8), BLUE) for n in range(16)]
    upper = [((-3, 2.6, -1.8), (4, 2.8, 3), GREY), ((2.8, 2.6, -3), (4, 2.8, -1.8), GREY)]
    fridge = ((-3, floor, 2.2), (-2.2, floor + 1.8, 3), RED)
    world = World(*walls, *steps, *upper, fridge)
    episode, answer = play(scout(), world, "What colour is the refrigerator?", (0, start, 1), evidence=fridge)
    assert episode.pose.position[1] == pytest.approx(floor, abs=0.3)
    assert answer.text == "Red."


class StandIn(ColourModels):
    """A capable model, which knows the world's annotations: only what is red is a refrigerator.

    Every `fault_every`-th call is spoilt: in turn, a wrong reply and an unusable one.
    """

    def __init__(self, fault_every=None, first_fault=0):
        super().__init__()
        self.calls, self.faults = [], 0
        self._fault_every, self._first_fault = fault_every, first_fault

    def parse(self, messages, kind, **options):
        self.calls.append(kind)
        pictures = [part for part in messages[0].content if not isinstance(part, str)]
        wrong = bool(self._fault_every) and len(self.calls) % self._fault_every == self._first_fault
        self.faults += wrong
        if wrong and (self.faults % 2 == 0 or kind is Plan):
            raise ModelFailure("rubbish")
        if kind is Plan:
            return Plan(
                action="colour", targets=(Target(name="refrigerator"),), question="What colour is it?"
            )
        is_red = (share(pictures[0], RED) > share(pictures[0], LOOKALIKE)) != wrong
        if kind is Verdict:
            return Verdict(is_right=is_red)
        greenest = np.argmax([share(picture, GREEN) for picture in pictures[1:]])
        return kind(enough=is_red and wrong, picture=99 if wrong else int(greenest) + 1)


QUESTION = "What colour is the refrigerator?"


def test_a_capable_model_rejects_the_lookalike_that_the_small_one_settles_for(with_lookalike):
    assert play(scout(), with_lookalike, QUESTION)[1].text == "Purple."
    for question in (QUESTION, "Welche Farbe hat der Kühlschrank?"):
        episode, answer = play(scout(StandIn(), answering="plain"), with_lookalike, question)
        assert (answer.text, ends_on_red(episode)) == ("Red.", True)


def test_a_model_that_fails_a_fifth_of_the_time_still_beats_the_small_one(with_lookalike):
    models = [StandIn(5, first) for first in range(5)]
    answers = [play(scout(model, answering="plain"), with_lookalike, QUESTION)[1].text for model in models]
    assert sum(model.faults for model in models) >= 3
    assert answers.count("Red.") >= 4


def test_the_budget_of_calls_holds(with_lookalike):
    model = StandIn()
    play(scout(model, **{"answering": "plain", "scout.calls": 1}), with_lookalike, QUESTION)
    assert model.calls == [Plan, Verdict]


def test_a_servers_own_fault_is_not_swallowed(with_lookalike):
    class Down(StandIn):
        def parse(self, *arguments, **options):
            raise ServerFailure("down")

    with pytest.raises(ServerFailure):
        play(scout(Down(), answering="plain"), with_lookalike, QUESTION)
