import math
import random

import pytest

from express_eqa.base.contract import Action, Answer, Move, Trace
from express_eqa.env.checker import contract_breaches
from express_eqa.env.rules import EpisodeRules

SMALL = {"width": 32, "height": 24}


class Careless:
    def __init__(self, act=lambda _: Answer("Yes"), answer=lambda _: Answer("Yes")):
        self.act, self.answer = act, answer

    def start(self, task, rng):
        pass


@pytest.mark.parametrize(
    ("methods", "complaint"),
    [
        ({"act": lambda _: "Yes"}, "must return a Move or an Answer, not 'Yes'"),
        ({"answer": lambda _: Move((0, 0, 0), 0)}, "single step: the agent must answer on its last step"),
        ({"act": lambda _: Move((0, math.nan, 0), 0)}, "finite"),
        ({"act": lambda _: Move((0, 0, 0), random.random())}, "one seed differed"),
        ({"act": lambda _: Answer("A")}, "not one of the choices"),
        ({"act": lambda _: Answer("Yes", Trace(pictures={"crop": [[0.5]]}))}, "picture 'crop' must be uint8"),
        ({"act": lambda seen: Move((1 / int(seen.depth.max()), 0, 0), 0)}, "blank: it raised ZeroDivision"),
        ({"act": lambda seen: Move((0, 0, -1), 1 / seen.move_succeeded)}, "refused: it raised ZeroDivision"),
    ],
)
def test_the_checker_names_each_breach(methods, complaint):
    assert complaint in "\n".join(contract_breaches(lambda: Careless(**methods), EpisodeRules(camera=SMALL)))


def test_the_checker_holds_an_agent_to_the_protocol_that_is_set():
    rules = EpisodeRules(camera=SMALL, actions="discrete", sensors="pose-noise")
    assert contract_breaches(lambda: Careless(lambda _: Action("move_forward")), rules) == []
    assert "not a Move" in contract_breaches(lambda: Careless(lambda _: Move((0, 0, 0), 0)), rules)[0]
