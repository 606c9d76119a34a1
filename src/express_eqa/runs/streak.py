"""Stopping a run in which one fault is ruining every episode."""

import re

from express_eqa.base.errors import EqaError
from express_eqa.runs.outcome import Outcome

_PARTICULARS = re.compile(r"'[^']*'|\"[^\"]*\"|\S*\d\S*")
_TELLING_WORDS = 4


class FailureStreak:
    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._failures: dict[str, set[str]] = {}
        """Since the last success: the questions or scenes that failed, by the kind of failure."""

    def add(self, outcome: Outcome) -> None:
        """Raise an EqaError if this is one too many."""
        summary = outcome.episode.summary
        cause = outcome.server_fault or summary.error
        if cause is None:
            self._failures.clear()
            return
        kind = "server" if outcome.server_fault else "scene" if outcome.scene_fault else _kind(cause)
        alike = self._failures.setdefault(kind, set())
        # One damaged scene says nothing about the others.
        alike.add(outcome.scene_fault or summary.id)
        if self._limit is None or len(alike) < self._limit:
            return
        fate = (
            "They stay unfinished. Repeat the command once the server works."
            if outcome.server_fault
            else "They are stored as failed, and --retry-failed runs them again. "
            "To go on regardless, add --set failure_streak=null."
        )
        what = "scenes" if outcome.scene_fault else "episodes"
        raise EqaError(
            f"Stopped, since {len(alike)} {what} in a row failed alike. The last was question "
            f"{summary.id!r}: {cause.rstrip('.')}. {fate}"
        )


def _kind(error: str) -> str:
    """Its type and first words, without the numbers and quotations that differ from question to question."""
    return " ".join(_PARTICULARS.sub("", error).split()[:_TELLING_WORDS])
