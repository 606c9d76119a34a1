import gc
import math
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose
from express_eqa.base.gym_id import register_environment
from express_eqa.benchmarks.writing import write_questions
from express_eqa.training.environment import EqaEnv
from express_eqa.world.simulator import Simulator
from tests.support.run_agents import FRIDGE_VIEW, START, fridge_question
from tests.support.scenes import OBJECTS, write_flat

NOISY = {"protocol.sensors": "depth-noise,pose-noise"}
register_environment()


def make(dataset, **options):
    return gymnasium.make(
        "express_eqa:EQA-v0", dataset=dataset, scenes=dataset.parent, **{"size": 32} | options
    )


def made_of(dataset, tmp_path, *questions, **options):
    write_questions(tmp_path / "questions.json", questions)
    return EqaEnv(tmp_path, dataset.parent, **{"size": 64} | options)


@pytest.mark.parametrize("actions", ["discrete", "waypoint"])
def test_it_passes_gymnasiums_checks_without_a_warning(dataset, actions):
    environment = make(dataset, actions=actions, instances=True, settings=NOISY)
    environment.reset()
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        check_env(environment.unwrapped)


@pytest.mark.parametrize("actions", ["discrete", "waypoint"])
def test_sync_and_async_vectors_repeat_from_a_seed(dataset, actions):
    def walk(mode, seed):
        options = {
            "actions": actions,
            "size": 16,
            "settings": NOISY,
            "loaded_scenes": 1,
            "steps_per_scene": 9,
        }
        vector = gymnasium.make_vec("EQA-v0", 2, mode, dataset=dataset, scenes=dataset.parent, **options)
        vector.action_space.seed(0)
        seen = [vector.reset(seed=seed), *(vector.step(vector.action_space.sample()) for _ in range(25))]
        vector.close()
        return seen

    first = walk("sync", 3)
    assert len({name for step in first for name in step[-1].get("scene_id", ()) if name}) == 2
    assert data_equivalence(first, walk("async", 3), exact=True)
    assert not data_equivalence(first, walk("sync", 4))


def test_the_expert_earns_the_distance_and_the_success(dataset):
    environment = make(dataset, size=64)
    seen, info = environment.reset(options={"id": 2})
    assert (
        bytes(seen["question"]).rstrip(b"\0").decode() == info["question"] == "Is there a fridge, number 2?"
    )
    steps = [environment.step(action) for action in environment.unwrapped.expert_actions()]
    *_, terminated, truncated, last = steps[-1]
    assert (terminated, truncated, last["success"]) == (True, False, True)
    assert last["distance_to_goal"] < 0.16
    gained = info["distance_to_goal"] - last["distance_to_goal"]
    assert sum(step[1] for step in steps) == pytest.approx(gained - 0.01 * len(steps) + 2.5)
    with pytest.raises(gymnasium.error.ResetNeeded):
        environment.step(1)


def test_stopping_early_earns_nothing_and_the_budget_truncates(dataset):
    environment = make(dataset, settings={"protocol.max_steps": 3}, reward={"step": -1})
    environment.reset(seed=0)
    assert environment.step(0)[1:4] == (-1, True, False)
    environment.reset()
    assert [environment.step(2)[1:4] for _ in range(2)] == [(-1, False, False), (-1, False, True)]


def test_a_waypoint_is_forward_and_left_of_the_agent(dataset, tmp_path):
    facing_east = Pose.facing(START.position, -math.pi / 2)
    environment = made_of(dataset, tmp_path, fridge_question(start=facing_east), actions="waypoint")
    environment.reset()
    x, _, z, yaw = environment.step([0.4, 0.1, 0.5, 0])[0]["pose"]
    assert (x, z, yaw) == pytest.approx((3.2, 1.7, 0), abs=1e-5)
    assert not environment.step([-0.1, -1, 0, 0.6])[3]


def test_without_a_goal_each_box_is_rewarded_once(dataset, tmp_path):
    question = fridge_question(
        goal=None, evidence=(OBJECTS["sofa"], OBJECTS["table"]), start=Pose.facing((3, 0.2, 2), -1.57)
    )
    environment = made_of(dataset, tmp_path, question, reward={"step": 0})
    environment.reset()
    assert sum(environment.step(2)[1] for _ in range(24)) == 2
    assert environment.step(0)[1] == 2.5


def test_instance_labels_lie_on_their_objects(dataset, tmp_path):
    environment = made_of(dataset, tmp_path, fridge_question(start=FRIDGE_VIEW), instances=True)
    seen, _ = environment.reset()
    label = 1 + [each.category for each in environment.objects()].index("fridge")
    green = seen["rgb"][..., 1].astype(int) - seen["rgb"][..., 0] > 100
    assert set(np.unique(seen["instances"])) == {0, label}
    assert ((seen["instances"] == label) & green).sum() > 0.95 * ((seen["instances"] == label) | green).sum()


@pytest.mark.parametrize(
    ("actions", "wrong"),
    [
        *(("discrete", wrong) for wrong in (4, -1, 1.5, "move_forward", None, [1, 2], True)),
        *(("waypoint", wrong) for wrong in (1, [0, 0, 0], [2, 0, 0, 0], [math.nan] * 4, [[0], 0], "abcd")),
    ],
)
def test_an_invalid_action_is_named_and_costs_nothing(dataset, actions, wrong):
    environment = make(dataset, actions=actions, ids=["0"])
    before = environment.reset()[0]["steps_left"]
    with pytest.raises(EqaError, match=f"Invalid action .* A {actions} action is"):
        environment.step(wrong)
    assert environment.step(2 if actions == "discrete" else np.zeros(4))[0]["steps_left"] == before - 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"actions": "waypoints"}, "Did you mean 'waypoint'"),
        ({"size": 8}, "16 to 4096"),
        ({"size": (64, 64)}, "16 to 4096"),
        ({"reward": {"sucess": 1}}, "progress, step, success"),
        ({"settings": {"protocol.sensors": "fog"}}, "Unknown sensor"),
        ({"ids": ["9"]}, "Unknown question id"),
    ],
)
def test_a_wrong_argument_is_refused_at_once(dataset, options, message):
    with pytest.raises(EqaError, match=message):
        make(dataset, **options)


def test_every_scene_gets_its_turn_and_only_a_few_are_held(tmp_path):
    scenes = [write_flat(tmp_path, f"hm3d/val/0000{number}-Flat") for number in range(5)]
    write_questions(
        tmp_path / "questions.json", [fridge_question(n, scene_id=s) for n, s in enumerate(scenes)]
    )
    environment = EqaEnv(tmp_path, tmp_path, size=16, loaded_scenes=2, steps_per_scene=10)
    environment.reset(seed=0)
    assert {environment.reset()[1]["scene_id"] for _ in range(60)} == set(scenes)
    gc.collect()
    held = [
        each for each in gc.get_objects() if type(each) is Simulator and tmp_path in each.files.mesh.parents
    ]
    assert len(held) <= 2


@pytest.mark.parametrize("order", ["express_eqa, gymnasium", "gymnasium"])
def test_the_id_is_known_whichever_is_imported_first(order):
    light = "import express_eqa, sys; assert not {'gymnasium', 'numpy'} & set(sys.modules); " * ("," in order)
    code = f"{light}import {order}; gymnasium.envs.registration._find_spec('express_eqa:EQA-v0')"
    subprocess.run([sys.executable, "-c", code], check=True)
