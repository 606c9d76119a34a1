"""The loop that drives an agent through one episode."""

import errno
from collections.abc import Callable

import numpy as np

from express_eqa.agents.registry import AgentSpec
from express_eqa.base.contract import Agent, Answer, PrivilegedAgent
from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.env.episode import episode_seed
from express_eqa.models.hub import ModelHub
from express_eqa.runs.clock import Clock
from express_eqa.runs.episode import RecordedEpisode
from express_eqa.runs.packing import PackedEpisode
from express_eqa.runs.settings import RunSettings
from express_eqa.world.simulator import Simulator


def run_episode(
    simulator: Simulator, question: Question, spec: AgentSpec, hub: ModelHub, settings: RunSettings
) -> PackedEpisode:
    episode = begin_episode(simulator, question, spec, settings)
    return play(episode, lambda: start_agent(episode, spec, hub, settings.seed, question.id), hub)


def begin_episode(
    simulator: Simulator,
    question: Question,
    spec: AgentSpec,
    settings: RunSettings,
    after: RecordedEpisode | None = None,
) -> RecordedEpisode:
    return RecordedEpisode(
        simulator,
        question,
        settings.protocol,
        seed=settings.seed,
        privileged=spec.privileged,
        keep_frames=settings.keep_frames == "all",
        after=after,
    )


def start_agent(
    episode: RecordedEpisode, spec: AgentSpec, hub: ModelHub, seed: int, question_id: str
) -> Agent:
    agent = spec.create(hub)
    if isinstance(agent, PrivilegedAgent):
        agent.receive_privileges(episode.privileges())
    agent.start(episode.task, episode_generator(seed, question_id))
    return agent


def play(
    episode: RecordedEpisode, get_agent: Callable[[], Agent], hub: ModelHub, clock: Clock | None = None
) -> PackedEpisode:
    """Whatever goes wrong in the agent fails this episode. An EqaError, such as a bad key, is raised."""
    clock = clock or Clock()
    with hub.recording() as calls:
        try:
            agent, observation = get_agent(), episode.observe()
            while True:
                decision = agent.act(observation) if observation.steps_left else agent.answer(observation)
                with clock.step():
                    if isinstance(decision, Answer):
                        return episode.finish(decision, calls)
                    observation = episode.move(decision, calls)
                calls.clear()
        except EqaError:
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise EqaError(f"The agent stopped the run: {error}.") from error
            with clock.lock:
                return episode.fail(error, calls)


def episode_generator(seed: int, question_id: str) -> np.random.Generator:
    return np.random.default_rng(episode_seed(seed, question_id))
