"""The loop that drives an agent through one episode."""

import errno
import hashlib

import numpy as np

from express_eqa.agents.registry import AgentSpec
from express_eqa.base.contract import Move, PrivilegedAgent
from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.models.hub import ModelHub
from express_eqa.runs.episode import Episode
from express_eqa.runs.packing import PackedEpisode
from express_eqa.runs.settings import RunSettings
from express_eqa.world.simulator import Simulator


def run_episode(
    simulator: Simulator, question: Question, spec: AgentSpec, hub: ModelHub, settings: RunSettings
) -> PackedEpisode:
    """Whatever goes wrong in the agent fails this episode. An EqaError, such as a bad key, is raised."""
    keep_frames = settings.keep_frames == "all"
    episode = Episode(
        simulator, question, settings.protocol, privileged=spec.privileged, keep_frames=keep_frames
    )
    with hub.recording() as calls:
        try:
            agent = spec.create(hub)
            if isinstance(agent, PrivilegedAgent):
                agent.receive_privileges(episode.privileges())
            agent.start(episode.task, episode_generator(settings.seed, question.id))
            observation = episode.observe()
            while isinstance(
                decision := agent.act(observation) if observation.steps_left else agent.answer(observation),
                Move,
            ):
                observation = episode.move(decision, calls)
                calls.clear()
            return episode.finish(decision, calls)
        except EqaError:
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise EqaError(f"Question {question.id!r} stopped the run: {error}.") from error
            return episode.fail(error, calls)


def episode_generator(seed: int, question_id: str) -> np.random.Generator:
    """The same for a question whatever runs before it or beside it."""
    return np.random.default_rng([seed, int.from_bytes(hashlib.sha256(question_id.encode()).digest()[:16])])
