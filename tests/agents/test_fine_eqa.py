import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from express_eqa.agents.registry import resolve_agent
from express_eqa.base.contract import Answer, Task
from express_eqa.base.geometry import Pose, wrap_angle
from tests.support.box_world import GREEN, RED, TWO_ROOMS, observe, play, room
from tests.support.colour_models import ColourModels, share

FRIDGE = Task("What colour is the refrigerator in the kitchen?")
BARE_KITCHEN = room((-5, 5), (-5, 5), GREEN)


def agent(name, **settings):
    return resolve_agent(name, settings).create(ColourModels())


def modes(history):
    return [action.trace.mode for _, action in history]


@pytest.mark.parametrize("perception", ["embedding", "vlm"])
@pytest.mark.parametrize("seed", range(3))
def test_it_finds_what_is_hidden_in_the_next_room(perception, seed):
    history = play(agent("fine-eqa", perception=perception), FRIDGE, TWO_ROOMS, 60, seed)
    observation, answer = history[-1]
    assert answer.text == "Red."
    assert answer.confidence >= 0.5
    assert share(observation.rgb, RED) > 0.02
    assert observation.steps_left > 0


def test_a_region_gets_three_visits_with_a_full_look_round_and_no_more():
    history = play(agent("fine-eqa"), FRIDGE, BARE_KITCHEN, 24)
    assert modes(history) == ["goal-oriented", "look", "look", "look"] * 3 + ["frontier"] * 11 + ["answer"]
    headings = [observation.pose.yaw for observation, _ in history[1:5]]
    assert [wrap_angle(b - a) for a, b in itertools.pairwise(headings)] == pytest.approx([math.pi / 2] * 3)
    places = [action.position for _, action in history[:12:4]]
    assert min(math.dist(a, b) for a, b in itertools.combinations(places, 2)) >= 0.5
    assert history[-1][1].confidence < 0.5


def test_the_limit_is_a_setting():
    history = play(agent("fine-eqa", visits={"per_region": 1, "looks": 2}), FRIDGE, BARE_KITCHEN, 5)
    assert modes(history) == ["goal-oriented", "look", "frontier", "frontier", "answer"]


def test_a_refused_visit_is_not_looked_round_or_tried_again():
    explorer, view = agent("fine-eqa"), observe(BARE_KITCHEN, Pose((0, 0.1, 0)))
    explorer.start(FRIDGE, np.random.default_rng(0))
    first, second = explorer.act(view), explorer.act(replace(view, move_succeeded=False))
    assert second.trace.mode == "goal-oriented"
    assert math.dist(first.position, second.position) >= 0.5


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("frontier", {"frontier"}),
        ("goal-oriented", {"goal-oriented", "look", "random"}),
        ("random", {"random"}),
    ],
)
def test_each_baseline_leaves_a_part_out(name, expected):
    history = play(agent(name), FRIDGE, BARE_KITCHEN, 16)
    assert set(modes(history[:-1])) == expected
    assert all(max(abs(value) for value in action.position) < 5 for _, action in history[:-1])


def test_frontier_moves_are_short_and_explore_the_house():
    history = play(agent("frontier"), FRIDGE, TWO_ROOMS[:-1], 30)
    assert max(math.dist(seen.pose.position, move.position) for seen, move in history[:-1]) < 4.3
    maps = history[-2][1].trace.maps
    assert (maps.layers["explored"] & maps.layers["free"]).sum() * maps.cell_size**2 > 0.85 * 72


def test_spin_never_walks_and_ends_on_its_best_view():
    world = [*BARE_KITCHEN, ((-0.3, 0, 4.9), (0.3, 1, 5), RED)]
    history = play(agent("spin", stop={"max_distance": 3}), FRIDGE, world, 40)
    assert {observation.pose.position for observation, _ in history} == {(0, 0.1, 0)}
    assert len(history) == 13
    assert isinstance(history[-1][1], Answer)
    assert share(history[-1][0].rgb, RED) > 0
