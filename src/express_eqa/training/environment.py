"""`EQA-v0`: a question set's episodes as a Gymnasium environment, under the rules that runs keep."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

import gymnasium
from gymnasium import spaces

from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.base.geometry import Rgb
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.selection import select
from express_eqa.env.episode import Episode
from express_eqa.env.motion import stands_on
from express_eqa.runs.config import load_settings
from express_eqa.runs.question_sets import open_question_set
from express_eqa.runs.settings import RunSettings
from express_eqa.training.actions import DISCRETE_ACTIONS, discrete_decision, waypoint_decision
from express_eqa.training.observations import Arrays, as_arrays, observation_space
from express_eqa.training.reward import Reward, Rewarder
from express_eqa.training.scenes import OpenScene, Rota, ScenePool, resized
from express_eqa.world.annotations import SceneObject
from express_eqa.world.follower import follow

Info = dict[str, Any]


class EqaEnv(gymnasium.Env[Arrays, Any]):
    """The agent gets a question, moves, and stops where it would answer. docs/training.md has the details.

    `size` is the frame's width, and None the protocol's. `settings` are a run's, or a mapping of their
    dotted keys. `loaded_scenes` are held in memory, and one is replaced every `steps_per_scene` steps.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 5}  # noqa: RUF012 (Gymnasium's own attribute)

    def __init__(
        self,
        dataset: str | Path,
        scenes: str | Path,
        actions: Literal["discrete", "waypoint"] = "discrete",
        size: int | None = 128,
        *,
        instances: bool = False,
        reward: Mapping[str, float] | None = None,
        settings: RunSettings | Mapping[str, Any] | None = None,
        types: Iterable[str] | None = None,
        scene_ids: Iterable[str] | None = None,
        ids: Iterable[str] | None = None,
        loaded_scenes: int = 4,
        steps_per_scene: int = 2000,
        render_mode: str | None = None,
    ) -> None:
        if actions not in ("discrete", "waypoint"):
            raise unknown_name("kind of actions", str(actions), ("discrete", "waypoint"))
        if render_mode not in (None, "rgb_array"):
            raise unknown_name("render mode", str(render_mode), ("rgb_array",))
        if loaded_scenes < 1 or steps_per_scene < 1:
            raise EqaError("loaded_scenes and steps_per_scene must be at least 1.")
        self._weights = Reward.of(reward or {})
        given = settings if isinstance(settings, RunSettings) else load_settings(overrides=settings)
        opened = open_question_set(dataset, given)
        questions = select(opened.questions, types=types, scenes=scene_ids, ids=ids)
        rules = opened.settings.protocol
        self._rules = rules.model_copy(update={"actions": actions, "camera": resized(rules.camera, size)})
        self._rules.configured_sensors()
        self._questions = {question.id: question for question in questions}
        self._pool = ScenePool(Path(scenes), questions, opened.settings.scene, loaded_scenes)
        self._rota_shape, self._instances = (loaded_scenes, steps_per_scene), instances
        self._rota: Rota | None = None
        self._under_way: tuple[OpenScene, Episode, Rewarder] | None = None
        self._ended = False
        self.render_mode = render_mode
        self.observation_space = observation_space(self._rules.camera, instances)
        self.action_space = (
            spaces.Discrete(len(DISCRETE_ACTIONS)) if actions == "discrete" else spaces.Box(-1, 1, (4,))
        )

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Arrays, Info]:
        """Begin a random question, or that of `options["id"]`."""
        super().reset(seed=seed)
        if seed is not None or self._rota is None:
            self._rota = Rota(self._pool, *self._rota_shape, self.np_random)
        question = self._chosen(options) if options else self._rota.draw()
        # The last scene must go before the next is loaded.
        self._under_way = None
        scene = self._pool.open(question.scene_id)
        if not stands_on(scene.simulator.navmesh, question.start.position):
            raise EqaError(
                f"The start of question {question.id!r} is off the navmesh of {question.scene_id}."
            )
        episode = Episode(scene.simulator, question, self._rules, seed=int(self.np_random.integers(2**63)))
        self._under_way, self._ended = (scene, episode, Rewarder(episode, self._weights)), False
        return self._observe(), self._info() | self._about()

    def step(self, action: Any) -> tuple[Arrays, float, bool, bool, Info]:
        """Stopping terminates the episode, and the budget's last observation truncates it."""
        _, episode, rewarder = self._present()
        if self._ended:
            raise gymnasium.error.ResetNeeded("The episode has ended. Call reset() before step().")
        decision = (
            discrete_decision(action)
            if self._rules.actions == "discrete"
            else waypoint_decision(action, episode.sensed.pose)
        )
        if decision is not None and episode.steps_left:
            episode.step(decision)
        stopped = decision is None
        self._ended = stopped or not episode.steps_left
        reward = rewarder.after_step(stopped)
        info = self._info() | self._about() if self._ended else self._info()
        return self._observe(), reward, stopped, self._ended and not stopped, info

    def render(self) -> Rgb | None:
        return self._present()[1].frame.rgb.copy() if self.render_mode else None

    def close(self) -> None:
        self._under_way = None
        self._pool.close()

    def expert_actions(self) -> list[int]:
        """The discrete actions from here along the shortest path to the goal, ending with the stop."""
        scene, episode, _ = self._present()
        if (goal := episode.question.goal) is None:
            raise EqaError(f"Question {episode.question.id!r} has no goal for an expert to walk to.")
        steps = follow(scene.simulator.navmesh, episode.pose, goal.position, goal.yaw)
        return [DISCRETE_ACTIONS.index(name) for name, _ in steps] + [0]

    def objects(self) -> tuple[SceneObject, ...]:
        """Those of the present scene. Instance label n is number n - 1 of them."""
        return self._present()[0].objects

    def _present(self) -> tuple[OpenScene, Episode, Rewarder]:
        if self._under_way is None:
            raise gymnasium.error.ResetNeeded("There is no episode yet. Call reset() first.")
        return self._under_way

    def _chosen(self, options: Info) -> Question:
        if unknown := [key for key in options if key != "id"]:
            raise unknown_name("option of reset", str(unknown[0]), ["id"])
        name = str(options["id"])
        return self._questions.get(name) or select(list(self._questions.values()), ids=[name])[0]

    def _observe(self) -> Arrays:
        scene, episode, _ = self._present()
        if self._rota is not None:
            self._rota.steps += 1
        arrays = as_arrays(episode.task, episode.observe())
        if arrays["depth"].shape != episode.frame.depth.shape:
            raise EqaError("A sensor changed the frame's size, which the observation space fixes. Set size.")
        if self._instances:
            arrays["instances"] = scene.labeller.labels(episode.frame.depth, episode.pose, self._rules.camera)
        return arrays

    def _info(self) -> Info:
        _, episode, rewarder = self._present()
        info: Info = {"path_length": episode.path_length}
        if rewarder.distance is not None:
            info["distance_to_goal"] = rewarder.distance
        if self._ended and rewarder.success is not None:
            info["success"] = rewarder.success
        return info

    def _about(self) -> Info:
        """Given only first and last, since a vector environment pays for every key of every step."""
        episode = self._present()[1]
        question, asked = episode.question, episode.task.question
        return {
            "id": question.id,
            "scene_id": question.scene_id,
            "question": asked,
            "answer": question.answer,
        }
