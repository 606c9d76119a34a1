import math
from dataclasses import replace

import numpy as np
import pytest
from pydantic import BaseModel

from express_eqa.base.contract import Action, Move, Task
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Pose
from express_eqa.env.decisions import ContractError
from express_eqa.env.episode import Episode
from express_eqa.env.rules import EpisodeRules
from express_eqa.world.follower import follow
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator
from tests.support.run_agents import FRIDGE_VIEW, START, fridge_question
from tests.support.scenes import OBJECTS, write_flat

CAMERA = Camera(width=96, height=96)
EAST = -math.pi / 2


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    root = tmp_path_factory.mktemp("scenes")
    return Simulator.open(locate_scene(root, write_flat(root)))


def rules(**settings):
    return EpisodeRules(camera=CAMERA, **settings)


class Tinted:
    class Settings(BaseModel):
        level: int = 7

    def __init__(self, settings):
        self.level = settings.level

    def sense(self, observation, rng):
        observation.rgb[:], observation.depth[:] = self.level, 0
        return replace(observation, steps_left=99)


def test_budgets_and_names():
    bounds = (-1, 0, 2), (9, 30, 22)
    assert EpisodeRules(actions="discrete").budget(bounds) == 42 * 12
    assert EpisodeRules(steps=50).budget(bounds) == EpisodeRules(steps=60, max_steps=50).budget(bounds) == 50
    assert EpisodeRules(actions="discrete").name == "express-eqa-discrete-1"
    assert EpisodeRules(sensors="depth-noise").name == EpisodeRules(max_move=3).name == "custom"


def test_the_agent_is_told_what_the_benchmark_presents(flat):
    presented = Task("Look round, then say: is there a fridge?", ("Yes.", "No."))
    assert Episode(flat, fridge_question(presented=presented), rules()).task == presented


def test_the_experts_actions_reach_the_evidence_within_the_discrete_budget(flat):
    episode = Episode(flat, fridge_question(), rules(actions="discrete"))
    steps = follow(flat.navmesh, START, FRIDGE_VIEW.position, FRIDGE_VIEW.yaw)
    assert len(steps) > EpisodeRules().budget(flat.navmesh.bounds)
    for name, pose in steps:
        episode.step(Action(name))
        assert episode.pose == pose
    assert episode.evidence_seen
    assert episode.path_length == pytest.approx(
        0.25 * sum(name == "move_forward" for name, _ in steps), abs=0.05
    )


def test_a_step_into_a_wall_is_reported_and_charged_what_it_went(flat):
    episode = Episode(flat, fridge_question(start=Pose.facing((0.5, 0.2, 2.0), math.pi / 2)), rules())
    outcomes = [(episode.step(Action("move_forward")), episode.observe().move_succeeded)[1] for _ in range(3)]
    assert outcomes == [True, False, False]
    assert episode.path_length == pytest.approx(0.5 - episode.pose.position[0], abs=0.03)


@pytest.mark.parametrize(
    ("decision", "cause"), [(Move(START.position, 0), "not a Move"), (Action("jump"), "one of move_forward")]
)
def test_what_is_not_allowed_changes_nothing(flat, decision, cause):
    episode = Episode(flat, fridge_question(), rules(actions="discrete"))
    with pytest.raises(ContractError, match=cause):
        episode.step(decision)
    assert (episode.pose, episode.steps_left) == (START, episode.budget - 1)


def test_a_long_walk_stops_at_the_longest_move(flat):
    start = Pose(flat.navmesh.snap((3.4, 0, 3.5)))
    episode = Episode(flat, fridge_question(start=start), rules(max_move=1.5), privileged=True)
    whole = flat.navmesh.distance(start.position, target := flat.navmesh.snap((4.6, 0, 3.5)))
    episode.step(Move(target, 0))
    assert episode.path_length == pytest.approx(1.5)
    assert flat.navmesh.distance(episode.pose.position, target) == pytest.approx(whole - 1.5, abs=0.01)


def test_without_a_goal_view_each_box_counts_at_whichever_step_shows_it(flat):
    question = fridge_question(goal=None, evidence=(OBJECTS["fridge"], OBJECTS["sofa"]), start=FRIDGE_VIEW)
    episode = Episode(flat, question, rules(), privileged=True)
    assert (episode.evidence_seen, episode.evidence_steps) == (False, [0, None])
    episode.step(Move((2.0, 0.2, 3.0), 0.0))
    episode.step(Move((2.0, 0.2, 3.0), math.pi))
    assert (episode.evidence_seen, episode.evidence_steps) == (True, [0, 1])


def test_a_sliver_of_a_large_thing_is_no_sight_of_it(flat):
    glimpse = Pose.facing(FRIDGE_VIEW.position, math.radians(56))
    episode = Episode(flat, fridge_question(goal=None, start=glimpse), rules())
    red, green, _ = np.moveaxis(episode.frame.rgb.astype(int), 2, 0)
    assert (green > red + 100).mean() > 0.001
    assert episode.evidence_seen is False


def test_a_later_question_starts_where_the_last_ended_and_knows_its_ground(flat):
    first = Episode(flat, fridge_question(), rules())
    first.step(Move(START.position, EAST))
    first.step(Move((2.5, 0.2, 2.0), -EAST))
    later = Episode(flat, fridge_question(1), rules(), after=first)
    fresh = Episode(flat, fridge_question(1, start=first.pose), rules())
    assert (later.pose, later.path_length, later.steps_left) == (first.pose, 0, later.budget - 1)
    assert [each.step(Move((7.0, 0.2, 2.0), 0)).walk.refusal for each in (later, fresh)] == [None, "unseen"]


def test_depth_noise_has_the_stated_size_and_follows_the_seed(flat):
    noisy = rules(sensors="depth-noise", sensor={"depth-noise.std": "0.01", "depth-noise.dropout": 0.2})
    question = fridge_question(start=Pose.facing(START.position, EAST))
    episode, again, other = (Episode(flat, question, noisy, seed=seed) for seed in (1, 1, 2))
    true, seen = episode.frame.depth, episode.observe().depth
    assert np.array_equal(true, flat.render(question.start, CAMERA).depth)
    assert (seen == 0).mean() == pytest.approx(0.2, abs=0.02)
    assert ((seen - true) / true**2)[seen > 0].std() == pytest.approx(0.01, rel=0.05)
    assert np.array_equal(seen, episode.observe().depth)
    assert np.array_equal(seen, again.observe().depth)
    assert not np.array_equal(seen, other.observe().depth)


def test_under_pose_noise_a_move_goes_where_the_agent_saw_it(flat):
    noisy = rules(sensors=["pose-noise"], sensor={"pose-noise": {"std": 0.5, "yaw_std_degrees": 20}})
    episode = Episode(flat, fridge_question(start=Pose.facing(START.position, EAST)), noisy)
    seen = episode.observe()
    assert math.dist(seen.pose.position, START.position) > 0.1
    believed, true = (CAMERA.unproject(pose, seen.depth)[70, 48] for pose in (seen.pose, episode.pose))
    episode.step(Move(believed, seen.pose.yaw + 0.5))
    assert episode.pose.position[::2] == pytest.approx(true[::2], abs=1e-3)
    assert episode.pose.yaw == pytest.approx(EAST + 0.5)
    assert episode.step(Move(episode.observe().pose.position, 0)).walk.route == ()


def test_a_users_sensor_changes_what_the_agent_gets_and_not_the_books(flat):
    name = f"{__name__}:Tinted"
    tinted = rules(sensors=[Tinted], sensor={f"{name}.level": "9"})
    episode, plain = (Episode(flat, fridge_question(start=FRIDGE_VIEW), each) for each in (tinted, rules()))
    assert (episode.observe().rgb == 9).all()
    assert episode.observe().steps_left == plain.steps_left
    assert np.array_equal(episode.frame.rgb, plain.frame.rgb)
    assert episode.evidence_seen
    assert episode.step(Move((7.0, 0.2, 1.2), 0)).walk.refusal is None
    assert tinted.sensor_records()[name].code
    stored = EpisodeRules.model_validate_json(tinted.spelled_out().model_dump_json())
    assert (stored.sensors, stored.sensor) == ((name,), {f"{name}.level": 9})


def test_rules_are_the_same_however_their_sensors_were_written():
    typed = EpisodeRules(sensors="depth-noise, pose-noise", sensor={"pose-noise.std": "0.02"})
    assert typed.spelled_out() == EpisodeRules(sensors=["depth-noise", "pose-noise"]).spelled_out()


class Broken:
    def __init__(self, change=None):
        self.change = change

    def sense(self, observation, rng):
        return self.change(observation)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sensors": "depth_noise"}, "Did you mean 'depth-noise'"),
        ({"sensors": "fractions:Fraction"}, "lacks sense"),
        ({"sensors": "pose-noise,pose-noise"}, "twice"),
        ({"sensors": "pose-noise", "sensor": {"pose-noise.sd": 1}}, "protocol.sensor.pose-noise.std"),
        ({"sensors": "pose-noise", "sensor": {"pose-noise.std": -1}}, "greater than or equal to 0"),
        ({"sensor": {"pose-noise.std": 1}}, "belongs to no sensor in use"),
        ({"sensors": Broken(lambda seen: seen.depth)}, "must return an Observation"),
        ({"sensors": Broken(lambda seen: replace(seen, rgb=seen.rgb / 255))}, "uint8"),
        ({"sensors": Broken(lambda seen: replace(seen, depth=seen.depth * np.nan))}, "not finite"),
        ({"sensors": Broken(lambda seen: 1 / 0)}, "failed: ZeroDivisionError"),
    ],
)
def test_a_bad_sensor_is_named(flat, settings, message):
    with pytest.raises(EqaError, match=message):
        Episode(flat, fridge_question(), rules(**settings))
