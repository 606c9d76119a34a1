"""Storing episodes as they end, until all have or the run must stop."""

import logging
from collections.abc import Generator
from contextlib import closing

from express_eqa.models.hub import ModelHub
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.identity import with_models
from express_eqa.runs.outcome import Outcome
from express_eqa.runs.progress import episode_progress
from express_eqa.runs.streak import FailureStreak

_log = logging.getLogger(__name__)


def collect(
    folder: RunFolder,
    outcomes: Generator[Outcome, None, None],
    hub: ModelHub,
    streak: FailureStreak,
    pending: int,
    total: int,
) -> int:
    """Gives the number of episodes that a server's fault left unfinished."""
    done, unfinished = total - pending, 0
    _log.info(
        "Running %s: %d of %d episodes to go, in %s", folder.manifest.agent, pending, total, folder.path
    )
    try:
        with episode_progress(done, total) as advance, closing(outcomes):
            for outcome in outcomes:
                summary = outcome.episode.summary
                if outcome.server_fault:
                    unfinished += 1
                else:
                    if new_roles := summary.usage.keys() - folder.manifest.models.keys():
                        folder.rewrite_manifest(with_models(folder.manifest, hub, new_roles))
                    folder.write(outcome.episode)
                    done += 1
                advance(summary, outcome.server_fault)
                streak.add(outcome)
    finally:
        if done < total:
            _log.warning(
                "Stopped with %d of %d episodes stored. The same command goes on from there.", done, total
            )
    return unfinished
