import math

import numpy as np
import pytest

from express_eqa.agents.registry import AGENT_NAMES, resolve_agent
from express_eqa.base.contract import Privileges, Task
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose
from express_eqa.env.checker import contract_breaches
from tests.support.box_world import RED, TWO_ROOMS, play
from tests.support.colour_models import ColourModels

FAIR = [name for name in AGENT_NAMES if not resolve_agent(name).privileged]
QUESTION = Task("What colour is the refrigerator?")


@pytest.mark.parametrize("name", [*FAIR, "examples.wall_avoider:WallAvoider"])
def test_agents_keep_the_contract(name):
    assert contract_breaches(lambda: resolve_agent(name).create(ColourModels())) == []


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("fine_eqa", "Did you mean 'fine-eqa'"),
        ("no_such_module:Agent", "Cannot import 'no_such_module'"),
        ("examples.wall_avoider:WallAvoid", "Did you mean 'WallAvoider'"),
        ("fractions:Fraction", "lacks start, act, answer"),
    ],
)
def test_a_wrong_agent_name_says_what_is_wrong(name, message):
    with pytest.raises(EqaError, match=message):
        resolve_agent(name)


def test_privileged_and_non_exploring_agents_are_marked():
    assert set(AGENT_NAMES) - set(FAIR) == {"socratic", "multi-frame", "goal-view"}
    assert {name for name in AGENT_NAMES if not resolve_agent(name).explores} == {
        "blind",
        "socratic",
        "multi-frame",
    }


@pytest.mark.parametrize(
    ("name", "images_shown"), [("goal-view", [1]), ("multi-frame", [4]), ("socratic", [1, 1, 1, 1, 0])]
)
def test_privileged_baselines_see_their_frames_and_never_the_reference(name, images_shown):
    models, goal = ColourModels(), Pose.facing((6, 0.1, 2), math.pi / 2)
    agent = resolve_agent(name, {"answering": "plain"}).create(models)
    agent.receive_privileges(Privileges(goal, "crimson", lambda count: [np.full((8, 8, 3), RED)] * count))
    history = play(agent, QUESTION, TWO_ROOMS, 5)
    assert [images for _, images in models.prompts] == images_shown
    assert not any("crimson" in prompt for prompt, _ in models.prompts)
    assert (history[-1][0].pose == goal) == (name == "goal-view")


def test_blind_is_shown_nothing():
    models = ColourModels()
    play(resolve_agent("blind").create(models), QUESTION, TWO_ROOMS, 5)
    assert [images for _, images in models.prompts] == [0]


def test_a_choice_is_answered_with_its_text():
    task = Task("Which?", ("The left", "The right"))
    history = play(resolve_agent("stay").create(ColourModels()), task, TWO_ROOMS, 5)
    assert history[-1][1].text == "The left"
