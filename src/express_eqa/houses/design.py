"""A whole house as decisions, before any of it is lit or written."""

from dataclasses import dataclass

import numpy as np

from express_eqa.houses.arranging.arrange import arrange
from express_eqa.houses.arranging.furnisher import Crowded
from express_eqa.houses.arranging.placed import Placed
from express_eqa.houses.finishes import Finish, choose_finish
from express_eqa.houses.plan.drafting import draft_plan
from express_eqa.houses.plan.floor_plan import PlannedRoom
from express_eqa.houses.plan.storeys import draft_two_storeys


@dataclass(frozen=True, eq=False)
class FurnishedRoom:
    plan: PlannedRoom
    finish: Finish
    contents: list[Placed]


def design_house(seed: int, storeys: int = 1) -> list[FurnishedRoom]:
    rng = np.random.default_rng(seed)
    while True:
        plan = draft_plan(rng) if storeys == 1 else draft_two_storeys(rng)
        try:
            return [
                FurnishedRoom(room, choose_finish(room.label, own), arrange(room, own))
                for room, own in zip(plan, rng.spawn(len(plan)), strict=True)
            ]
        except Crowded:
            continue
