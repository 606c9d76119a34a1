import errno
import math
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.scripted_agent import Wanderer
from express_eqa.base.contract import Action, Answer, MapLayers, Marker, Move, Trace
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Pose
from express_eqa.benchmarks.question import RecordedAction
from express_eqa.env.rules import EpisodeRules
from express_eqa.models.calls import ModelCall
from express_eqa.models.hub import ModelHub
from express_eqa.models.protocols import ModelFailure
from express_eqa.runs.episode import RecordedEpisode
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.identity import new_manifest
from express_eqa.runs.loop import run_episode
from express_eqa.runs.packing import read_rgb
from express_eqa.runs.settings import RunSettings
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator
from tests.support.run_agents import FRIDGE_VIEW, START, fridge_question
from tests.support.scenes import write_flat

CAMERA = Camera(width=96, height=96)
PROTOCOL = EpisodeRules(camera=CAMERA)
EAST = -math.pi / 2


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    root = tmp_path_factory.mktemp("scenes")
    return Simulator.open(locate_scene(root, write_flat(root)))


def stored(path, packed, question=None):
    run = RunFolder.create(path, new_manifest("test", RunSettings(), ""), [question or fridge_question()])
    run.write(packed)
    return run


def drive(flat, agent_class, question=None, seed=0, max_steps=4):
    settings = RunSettings(seed=seed, protocol=EpisodeRules(camera=CAMERA, max_steps=max_steps))
    return run_episode(
        flat, question or fridge_question(), settings.resolve_agent(agent_class), ModelHub(), settings
    )


def test_the_budget_follows_the_plan_area_and_the_cap():
    bounds = (-1, 0, 2), (9, 30, 22)
    assert EpisodeRules().budget(bounds) == 42
    assert EpisodeRules(max_steps=5).budget(bounds) == 5
    assert EpisodeRules(max_steps=500).budget(bounds) == 42
    assert EpisodeRules().budget(((0, 0, 0), (0.1, 1, 0.1))) == 1
    assert (EpisodeRules().name, EpisodeRules(max_steps=5).name) == ("express-eqa-1", "custom")


def test_a_walk_round_a_wall_is_charged_its_geodesic_length(flat):
    start, end = flat.navmesh.snap((3.4, 0, 3.5)), flat.navmesh.snap((4.6, 0, 3.5))
    episode = RecordedEpisode(flat, fridge_question(start=Pose(start)), PROTOCOL, privileged=True)
    seen = episode.move(Move((4.6, 1.0, 3.5), 1.0))
    assert seen.move_succeeded
    assert seen.pose.position == pytest.approx(end)
    assert seen.pose.yaw == pytest.approx(1.0)
    assert episode.path_length == pytest.approx(flat.navmesh.distance(start, end))
    assert episode.path_length > 2 * math.hypot(0.6, 0.9)


def test_ground_must_be_seen_before_it_is_walked_to(flat, tmp_path):
    episode = RecordedEpisode(flat, fridge_question(), PROTOCOL)
    refused = episode.move(Move((7.0, 0.0, 2.0), EAST))
    assert not refused.move_succeeded
    assert refused.pose == Pose.facing(START.position, EAST)
    assert episode.path_length == 0
    allowed = episode.move(Move((7.0, 0.0, 2.0), 0.0))
    assert allowed.move_succeeded
    assert episode.path_length == pytest.approx(5.0, abs=0.01)
    run = stored(tmp_path, episode.finish(Answer("Yes.")))
    assert [step.refusal for step in run.steps("0").steps] == ["unseen", None, None]
    assert run.summary("0").refused_moves == 1


@pytest.mark.parametrize(("behind", "allowed"), [(0.9, True), (1.1, False)])
def test_a_move_may_end_a_metre_beyond_known_ground(flat, behind, allowed):
    facing_a_wall = Pose.facing((0.5, 0.2, 2.0), math.pi / 2)
    episode = RecordedEpisode(flat, fridge_question(start=facing_a_wall), PROTOCOL)
    assert episode.move(Move((0.5 + behind, 0.0, 2.0), 0.0)).move_succeeded is allowed


def test_ground_that_was_walked_is_known(flat):
    episode = RecordedEpisode(
        flat, fridge_question(), EpisodeRules(camera=Camera(width=16, height=16, hfov_degrees=1))
    )
    episode.move(Move(START.position, EAST))
    assert episode.move(Move((7.6, 0.0, 2.0), EAST)).move_succeeded
    assert episode.move(Move((5.0, 0.0, 2.0), EAST)).move_succeeded


def test_a_place_outside_the_house_is_unreachable(flat, tmp_path):
    episode = RecordedEpisode(flat, fridge_question(), PROTOCOL, privileged=True)
    assert not episode.move(Move((50.0, 0.0, 50.0), 0.0)).move_succeeded
    assert stored(tmp_path, episode.finish(Answer(""))).steps("0").steps[0].refusal == "unreachable"


def test_a_turn_costs_a_step_but_no_distance_even_off_the_surface(flat):
    floating = Pose((2.0, 0.45, 2.0))
    episode = RecordedEpisode(flat, fridge_question(start=floating), PROTOCOL)
    before = episode.observe().steps_left
    turned = episode.move(Move(floating.position, 2.0))
    assert (turned.move_succeeded, turned.pose.position) == (True, floating.position)
    assert (turned.steps_left, episode.path_length) == (before - 1, 0)


def test_the_last_frame_is_stored_as_rendered_whatever_the_agent_draws_on_it(flat, tmp_path):
    episode = RecordedEpisode(flat, fridge_question(), PROTOCOL, privileged=True)
    seen = episode.move(Move(FRIDGE_VIEW.position, 0.0))
    seen.rgb[:], seen.depth[:] = 0, 0
    run = stored(tmp_path, episode.finish(Answer("Yes.", confidence=np.float32(0.5))))
    rendered, kept, summary = flat.render(seen.pose, CAMERA), run.last_frame("0"), run.summary("0")
    assert np.array_equal(kept.rgb, rendered.rgb)
    assert np.array_equal(kept.depth, rendered.depth)
    assert [step.evidence_seen for step in run.steps("0").steps] == [False, True]
    assert (summary.ending, summary.steps, summary.evidence_seen) == ("answered", 2, True)
    assert summary.goal_pixels[0] > 100
    assert summary.final_distance == pytest.approx(0, abs=0.01)
    assert summary.start_distance == pytest.approx(summary.path_length, abs=0.01)


def test_evidence_that_was_seen_and_left_does_not_ground(flat):
    episode = RecordedEpisode(flat, fridge_question(start=FRIDGE_VIEW), PROTOCOL)
    episode.move(Move(FRIDGE_VIEW.position, math.pi))
    summary = episode.finish(Answer("Yes.")).summary
    assert (summary.evidence_seen, summary.evidence_ever_seen) == (False, True)


def test_a_question_needs_no_goal(flat):
    question = fridge_question(goal=None, evidence=(), answer="")
    summary = RecordedEpisode(flat, question, PROTOCOL).finish(Answer("No.")).summary
    assert (summary.final_distance, summary.evidence_seen, summary.evidence_ever_seen) == (None, None, None)


@pytest.mark.parametrize("keep_frames", [True, False])
def test_traces_are_stored_and_frames_as_asked(flat, tmp_path, keep_frames):
    layers = {
        "free": np.eye(4, dtype=bool),
        "value": np.full((4, 4), 0.25),
        "../odd name": np.eye(4, dtype="i1"),
    }
    marker = Marker("A", (np.float32(1), np.int64(2)), np.array([1.0, 0.0, 2.0]), np.float32(0.5))
    trace = Trace("frontier", "Why not.", (marker,), ((1, 2, 3),), MapLayers((1.0, 2.0), 0.1, layers))
    episode = RecordedEpisode(flat, fridge_question(), PROTOCOL, keep_frames=keep_frames)
    episode.move(Move(START.position, 0.0, trace))
    run = stored(tmp_path, episode.finish(Answer("half a pair: \ud800", trace)))
    first, last = run.steps("0").steps
    assert (first.mode, first.markers) == ("frontier", (Marker("A", (1.0, 2.0), (1.0, 0.0, 2.0), 0.5),))
    assert (run.frame_path("0", 0) is not None, first.maps is not None) == (keep_frames, keep_frames)
    assert run.frame_path("0", 1)
    assert run.goal_view_path("0")
    assert run.floor(run.steps("0").floor)[0].is_file()
    np.testing.assert_equal(run.maps("0", 1, last.maps).layers, layers)


def test_the_last_observation_goes_to_answer(flat):
    calls = []

    class Counting(Wanderer):
        def act(self, observation):
            calls.append(("act", observation.steps_left))
            return super().act(observation)

        def answer(self, observation):
            calls.append(("answer", observation.steps_left))
            return Answer("At last.")

    summary = drive(flat, Counting, max_steps=3).summary
    assert calls == [("act", 2), ("act", 1), ("answer", 0)]
    assert (summary.ending, summary.steps, summary.response) == ("out_of_steps", 3, "At last.")


def test_randomness_comes_from_the_seed_and_the_id_alone(flat):
    def ending(number, seed):
        return drive(flat, Wanderer, fridge_question(number), seed).summary.final_pose

    assert ending(0, 0) == ending(0, 0)
    assert len({ending(0, 0), ending(1, 0), ending(0, 1)}) == 3


def agent_that(outcome):
    class Faulty(Wanderer):
        def answer(self, observation):
            if isinstance(outcome, BaseException):
                raise outcome
            return outcome

    return Faulty


@pytest.mark.parametrize(
    ("outcome", "cause"),
    [
        (None, "must return a Move or an Answer, not None"),
        ("Yes.", "must return a Move or an Answer"),
        (Move((1, 0, 1), 0), "must answer on its last step"),
        (Move((math.nan, 0, 1), 0), "3 finite numbers"),
        (Move((1, 0, 1), math.inf), "yaw must be finite"),
        (Answer(None), "text must be a string"),
        (Answer("Yes.", confidence=math.nan), "confidence must be from 0 to 1"),
        (Answer("Yes.", trace="because"), "Answer is invalid"),
        (
            Answer("Yes.", Trace(maps=MapLayers((0, 0), 1, {"a": np.array([[object()]])}))),
            "arrays of numbers",
        ),
        (KeyError("lost"), "KeyError: 'lost'"),
        (ModelFailure("no reply"), "no reply"),
        (SystemExit(1), "SystemExit"),
    ],
)
def test_a_faulty_agent_fails_its_episode_and_keeps_its_steps(flat, tmp_path, outcome, cause):
    run = stored(tmp_path, drive(flat, agent_that(outcome), max_steps=2))
    summary = run.summary("0")
    assert (summary.failed, summary.response, summary.steps) == (True, "", 2)
    assert cause in summary.error
    assert summary.path_length > 0
    assert "/" not in run.steps("0").traceback.splitlines()[0]


@pytest.mark.parametrize("error", [EqaError("The key is wrong."), OSError(errno.ENOSPC, "No space left")])
def test_a_bad_key_or_a_full_disk_stops_the_run(flat, error):
    with pytest.raises(EqaError, match=r"key is wrong|No space left"):
        drive(flat, agent_that(error))


def test_a_privileged_agents_recorded_frames_end_at_the_goal(flat):
    got = SimpleNamespace()

    class Privileged(Wanderer):
        def receive_privileges(self, privileges):
            got.privileges = privileges

    def view(pose):
        return flat.render(pose, CAMERA).rgb

    drive(flat, Privileged)
    assert (got.privileges.goal, got.privileges.reference_answer) == (FRIDGE_VIEW, "Yes.")
    first, _, last = got.privileges.recorded_frames(3)
    np.testing.assert_equal([first, last], [view(START), view(FRIDGE_VIEW)])
    np.testing.assert_equal(got.privileges.recorded_frames(1), [last])

    turned = Pose.facing(START.position, 0.0)
    drive(flat, Privileged, fridge_question(actions=(RecordedAction(action="turn_right", pose=turned),)))
    np.testing.assert_equal(got.privileges.recorded_frames(8), [view(START), view(turned)])


@pytest.mark.parametrize("keep_frames", [True, False])
def test_pictures_of_traces_and_calls_are_stored_once_each(flat, tmp_path, keep_frames):
    episode = RecordedEpisode(flat, fridge_question(), PROTOCOL, keep_frames=keep_frames)
    first, crop = episode.observe().rgb, np.full((8, 12, 3), 200, np.uint8)
    trace = Trace(pictures={"../a crop": crop}, numbers={"best": np.float32(0.5)})
    call = ModelCall(role="answer", model="m", images=2, pictures=(first, crop))
    episode.move(Move(START.position, 0.0, trace), [call])
    run = stored(tmp_path, episode.finish(Answer("Yes.", trace), [call, call]))
    early, last = run.steps("0").steps
    assert early.numbers == last.numbers == {"best": 0.5}
    assert (bool(early.pictures), bool(early.calls[0].picture_files)) == (keep_frames, keep_frames)
    shown, cropped = last.calls[1].picture_files
    assert (shown == "000.jpg", last.pictures) == (keep_frames, {"../a crop": cropped})
    assert np.abs(read_rgb(run.picture_path("0", shown)).astype(int) - first).mean() < 3
    assert np.array_equal(read_rgb(run.picture_path("0", cropped)), crop)
    assert len(list(run.episode_path("0").glob("picture-*"))) == 2 - keep_frames
    assert run.floor(last.floor)[0].is_file()


def test_a_map_of_distances_keeps_its_detail_beside_endless_ones(flat, tmp_path):
    distances = np.linspace(100_000, 100_010, 64).reshape(8, 8)
    distances[0, 0] = np.inf
    trace = Trace(maps=MapLayers((0, 0), 1, {"distance": distances}))
    run = stored(tmp_path, RecordedEpisode(flat, fridge_question(), PROTOCOL).finish(Answer("", trace)))
    kept = run.maps("0", 0, run.steps("0").steps[0].maps).layers["distance"]
    np.testing.assert_allclose(kept, np.where(np.isinf(distances), np.nan, distances), atol=0.1, rtol=0)


def test_evidence_without_a_goal_view_is_kept_under_its_own_rule(flat):
    episode = RecordedEpisode(flat, fridge_question(start=FRIDGE_VIEW, goal=None), PROTOCOL)
    episode.move(Action("turn_left"))
    episode.move(Move(FRIDGE_VIEW.position, math.pi))
    summary = episode.finish(Answer("Yes.")).summary
    assert (summary.evidence_rule, summary.evidence_seen, summary.evidence_steps) == ("any-step", True, (0,))
