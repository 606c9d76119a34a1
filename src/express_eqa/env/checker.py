"""Puts an agent through a few made-up episodes, to find breaches of the contract before a long run does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from express_eqa.base.contract import Agent, Answer, Task
from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Frame, Pose, Vec3
from express_eqa.benchmarks.question import Question
from express_eqa.env.decisions import ContractError
from express_eqa.env.episode import Episode
from express_eqa.env.motion import Walk
from express_eqa.env.rules import EpisodeRules
from express_eqa.world.navmesh.build import build_navmesh
from express_eqa.world.navmesh.mesh import NavMesh

_ROOM_LOW, _ROOM_HIGH = np.array([-3.0, 0.0, -4.0]), np.array([3.0, 2.6, 4.0])
_WALL_COLOURS = np.array([(205, 195, 175), (150, 115, 80), (170, 190, 200)], np.uint8)


@cache
def _floor() -> NavMesh:
    corners = [(x, 0, z) for x in (_ROOM_LOW[0], _ROOM_HIGH[0]) for z in (_ROOM_LOW[2], _ROOM_HIGH[2])]
    return build_navmesh(corners, [(0, 1, 3), (0, 3, 2)])


@dataclass(frozen=True)
class _EmptyRoom:
    blank: bool = False

    @property
    def navmesh(self) -> NavMesh:
        return _floor()

    def render(self, pose: Pose, camera: Camera) -> Frame:
        eye = camera.placement(pose)[1]
        rays = camera.unproject(pose, np.ones((camera.height, camera.width), np.float32)) - eye
        with np.errstate(divide="ignore"):
            hits = np.abs((np.where(rays > 0, _ROOM_HIGH, _ROOM_LOW) - eye) / rays)
        rgb, depth = _WALL_COLOURS[hits.argmin(axis=2)], hits.min(axis=2).astype(np.float32)
        return Frame(rgb * (not self.blank), depth * (not self.blank))


class _Refusing(Episode):
    def _plan(self, target: Vec3) -> Walk:
        return Walk(refusal="unreachable")


@dataclass(frozen=True)
class _Situation:
    name: str
    task: Task = Task("What colour is the sofa in the living room?")  # noqa: RUF009 (it is frozen)
    steps: int = 4
    episode: type[Episode] = Episode
    room: _EmptyRoom = _EmptyRoom()


_SITUATIONS = (
    _Situation("In an empty room"),
    _Situation("With a single step", steps=1),
    _Situation("When every move is refused", episode=_Refusing),
    _Situation("When the frames are blank", room=_EmptyRoom(blank=True)),
    _Situation("On a multiple-choice question", Task("Is the lamp on?", ("Yes", "No"))),
)


def contract_breaches(make_agent: Callable[[], Agent], rules: EpisodeRules | None = None) -> list[str]:
    """A sentence for each situation in which the agent breaks the contract, as a run would find it."""
    breaches, rules = [], rules or EpisodeRules()
    for situation in _SITUATIONS:
        try:
            if list(_play(make_agent(), situation, rules)) != list(_play(make_agent(), situation, rules)):
                raise ContractError(
                    "two episodes with one seed differed; draw only from the `rng` of `start`"
                )
        except ContractError as breach:
            breaches.append(f"{situation.name}: {breach}.")
        except EqaError:
            raise
        except (Exception, SystemExit) as error:
            breaches.append(f"{situation.name}: it raised {type(error).__name__}: {error}")
    return breaches


def _play(agent: Agent, situation: _Situation, rules: EpisodeRules) -> Iterator[Pose | str]:
    task, start = situation.task, Pose(_floor().snap((0, 0, 0)) or (0, 0, 0))
    asked = {"question": task.question, "choices": task.choices, "answer": "", "start": start}
    question = Question.model_validate(
        dict.fromkeys(("id", "scene_id", "trajectory_id", "type"), "0") | asked
    )
    rules = rules.model_copy(update={"steps": situation.steps, "max_steps": None})
    episode = situation.episode(situation.room, question, rules)
    agent.start(episode.task, np.random.default_rng(0))
    while not isinstance(
        decision := (agent.act if episode.steps_left else agent.answer)(episode.observe()), Answer
    ):
        episode.step(decision)
        yield episode.pose
    text = episode.finish(decision).text
    if task.choices and text not in task.choices:
        raise ContractError(f"the answer {text!r} is not one of the choices")
    yield text
