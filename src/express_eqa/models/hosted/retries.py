"""Sending a request again until the server answers it."""

import logging
import random
import time
from collections.abc import Mapping
from typing import Any

from express_eqa.base.errors import EqaError
from express_eqa.models.hosted.faults import LONGEST_WAIT, Transient
from express_eqa.models.hosted.replies import Completion
from express_eqa.models.hosted.server import Server
from express_eqa.models.hosted.settings import ServerSettings
from express_eqa.models.protocols import ServerFailure
from express_eqa.models.providers import Meter

_log = logging.getLogger(__name__)

_RETRIES_BEFORE_FIRST_CONTACT = 2
_LONGEST_BACKOFF = 60.0
_LONG_WAIT = 5.0
_CALLS_LOST_IN_A_ROW = 8
"""After this many the server counts as down, and whatever command is calling it stops."""


class Retrying:
    def __init__(self, server: Server, settings: ServerSettings) -> None:
        self._server = server
        self._settings = settings
        self._contacted = False
        self._lost = 0
        self._announced_until = 0.0

    def complete(self, body: Mapping[str, Any], meter: Meter) -> Completion:
        """Errors leave the request as it is, so they cannot change a result."""
        failures, asked_to_wait = 0, 0.0
        while True:
            meter.attempts += 1
            try:
                completion = self._server.complete(body)
            except Transient as error:
                asked_to_wait += error.retry_after
                self._wait_or_give_up(error, failures, asked_to_wait > LONGEST_WAIT)
                failures += 1
            else:
                self._contacted, self._lost = True, 0
                meter.input_tokens += completion.input_tokens
                meter.output_tokens += completion.output_tokens
                return completion

    def _wait_or_give_up(self, error: Transient, failures: int, waited_enough: bool) -> None:
        label, retries = self._server.label, self._settings.retries
        if error.unreachable and not self._contacted:
            retries = min(retries, _RETRIES_BEFORE_FIRST_CONTACT)
        if failures >= retries or waited_enough:
            self._lost += 1
            if error.unreachable:
                raise EqaError(f"Cannot reach {label}: {error}. Is the server running?") from None
            if self._lost >= _CALLS_LOST_IN_A_ROW:
                raise EqaError(f"{label} has failed {self._lost} calls in a row: {error}") from None
            raise ServerFailure(f"{label}, after {failures + 1} attempts: {error}") from None
        backoff = min(self._settings.backoff * 2 ** min(failures, 30), _LONGEST_BACKOFF)
        # Jitter keeps the episodes in flight from all coming back at once.
        wait, now = max(error.retry_after, backoff * random.uniform(0.5, 1)), time.monotonic()
        if wait >= _LONG_WAIT and now + wait > self._announced_until + _LONG_WAIT:
            self._announced_until = now + wait
            _log.warning("Waiting %.0f s before asking %s again: %s", wait, label, error)
        time.sleep(wait)
