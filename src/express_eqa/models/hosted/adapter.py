"""Sending requests in the form that a server accepts, which is learnt by trial and remembered."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from express_eqa.base.errors import EqaError
from express_eqa.models.cache import CallCache, call_key
from express_eqa.models.hosted.dialect import THINKING_ROOMS, Dialect, negotiate
from express_eqa.models.hosted.faults import Refused, no_images
from express_eqa.models.hosted.replies import Completion
from express_eqa.models.hosted.retries import Retrying
from express_eqa.models.hosted.server import Server
from express_eqa.models.hosted.settings import ServerSettings
from express_eqa.models.messages import ChatRequest, Message
from express_eqa.models.protocols import ModelFailure
from express_eqa.models.providers import Meter

_log = logging.getLogger(__name__)

_PROBE = ChatRequest((Message("user", "Reply with the one word Yes."),), max_tokens=16)
_PROBE_HOLDS_FOR = 24 * 3600
_GREY = np.full((64, 64, 3), 128, np.uint8)


class Adapter:
    def __init__(self, server: Server, settings: ServerSettings, cache: CallCache, name: object) -> None:
        self._server = server
        self._fields = settings.fields
        self._sender = Retrying(server, settings)
        self._cache, self._key = cache, call_key("dialect", name)
        self.dialect = Dialect()
        with suppress(ValidationError):
            self.dialect = Dialect.model_validate_json(cache.get(self._key) or b"")
        self._warned: set[str] = set()
        self._lock = threading.RLock()

    def probe(self, meter: Meter) -> None:
        """Find out what the server accepts and whether its model thinks, unless that is known. Say which."""
        self._server.check()
        if time.time() - self.dialect.probed > _PROBE_HOLDS_FOR:
            known, self.dialect = self.dialect, Dialect()
            try:
                self._probe(meter)
            except (EqaError, ModelFailure) as error:
                self.dialect = known
                if not known.probed:
                    raise
                # The cache may hold every reply that is needed.
                self.warn_once(f"did not answer the probe ({error})")
        self._announce()

    def _probe(self, meter: Meter) -> None:
        completion = self.complete(_PROBE, True, meter)
        first = completion.choices[0]
        if first.cut_off or not first.text:
            with suppress(ModelFailure):
                second = self.complete(_PROBE, True, meter, THINKING_ROOMS[0]).choices[0]
                if second.text and not first.text:
                    self.learn(room=max(self.dialect.room, THINKING_ROOMS[0]))
        self.learn(served=completion.model or "", probed=time.time())

    def complete(self, request: ChatRequest, choice: bool, meter: Meter, least_room: int = 0) -> Completion:
        while True:
            known = self.dialect
            dialect = known.but(room=max(known.room, least_room))
            try:
                return self._send(dialect, request, choice, meter)
            except Refused as error:
                refusal = error
            if refusal.too_long or not self._adapt(known, request, choice, meter, refusal):
                return self._with_another_limit(dialect, request, choice, meter, refusal)

    def _adapt(
        self, known: Dialect, request: ChatRequest, choice: bool, meter: Meter, refusal: Refused
    ) -> bool:
        """Whether the refusal was of the request's form, which is now changed, and not of what it says."""
        tiny = _stand_in(request, 0)

        def accepts(dialect: Dialect, trial: ChatRequest = tiny) -> bool:
            nonlocal refusal
            try:
                self._send(dialect, trial, choice, meter)
            except Refused as error:
                refusal = error
                return False
            return True

        def body(dialect: Dialect) -> object:
            return dialect.body(tiny, choice, self._fields)

        with self._lock:
            if body(self.dialect) != body(known):
                return True
            if accepts(known):
                if request.images and not accepts(known, _stand_in(request, len(request.images))):
                    raise no_images(self._server.label, refusal)
                return False
            if (found := negotiate(known, body, accepts)) is None:
                own = ", ".join(name for name, value in self._fields.items() if value is not None)
                advice = "the key, the account and the model's name" + f", and the fields {own}" * bool(own)
                raise EqaError(
                    f"{self._server.label} refuses to serve any request. Check {advice}. {refusal}"
                )
            changes = {name: value for name, value in found if value != getattr(known, name)}
            self.learn(**changes)
            return bool(changes)

    def _with_another_limit(
        self, dialect: Dialect, request: ChatRequest, choice: bool, meter: Meter, refusal: Refused
    ) -> Completion:
        """A limit that thinking used up, or that overflows the context, is refused like a bad prompt."""
        larger = [] if refusal.too_long else [room for room in THINKING_ROOMS if room > dialect.room]
        trials = [dialect.but(room=room) for room in larger] + [dialect.but(limit=None)] * (dialect.room > 0)
        for trial in trials if dialect.limit else ():
            with suppress(Refused):
                completion = self._send(trial, request, choice, meter)
                self.learn(room=max(trial.room if trial.limit else 0, self.dialect.room))
                return completion
        raise ModelFailure(f"{self._server.label} refused this request. {refusal}")

    def _send(self, dialect: Dialect, request: ChatRequest, choice: bool, meter: Meter) -> Completion:
        completion = self._sender.complete(dialect.body(request, choice, self._fields), meter)
        if completion.usage is None:
            self.warn_once("does not count tokens, so its cost is unknown and no cap can hold")
        reply = completion.choices[0]
        reply.asked = request.text
        if completion.thought and not self.dialect.thinks:
            self.learn(thinks=True, room=max(self.dialect.room, THINKING_ROOMS[0]))
        elif self.dialect.thinks is None and reply.text and not reply.cut_off:
            self.learn(thinks=False)
        return completion

    def learn(self, **changes: Any) -> None:
        with self._lock:
            before, self.dialect = self.dialect, self.dialect.but(**changes)
            if self.dialect.probed:
                self._cache.put(self._key, self.dialect.model_dump_json().encode())
            self._announce(but=before.losses())

    def _announce(self, but: Sequence[str] = ()) -> None:
        for loss in self.dialect.losses():
            if loss not in but:
                self.warn_once(loss)

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            _log.warning("Warning: %s %s.", self._server.label, message)


def _stand_in(request: ChatRequest, images: int) -> ChatRequest:
    """A tiny request with the fields of `request`, and nothing of what it says."""
    system = [Message("system", "Be brief.")] * any(each.role == "system" for each in request.messages)
    text = _PROBE.messages[0].text + " Use JSON." * bool(request.schema)
    messages = (*system, Message("user", [*[_GREY] * images, text]))
    return replace(request, messages=messages, max_tokens=min(request.max_tokens, _PROBE.max_tokens))
