"""Asking a server until a usable reply comes, and learning what it accepts on the way."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from pydantic import ValidationError

from express_eqa.base.errors import EqaError
from express_eqa.models.cache import CallCache, call_key
from express_eqa.models.hosted.dialect import NO_LOGPROBS, THINKING_ROOMS, Dialect, negotiate
from express_eqa.models.hosted.faults import Refused, no_images
from express_eqa.models.hosted.replies import Choice, Completion, option_probabilities
from express_eqa.models.hosted.retries import Retrying
from express_eqa.models.hosted.server import Server
from express_eqa.models.hosted.settings import ServerSettings
from express_eqa.models.messages import ChatRequest, Message
from express_eqa.models.options import DECORATION, named_option
from express_eqa.models.protocols import ModelFailure
from express_eqa.models.providers import Meter

_log = logging.getLogger(__name__)

_UNUSABLE_RETRIES = 3
"""Fewer than for errors, since each one is paid for."""
_RETRY_TEMPERATURE = 0.7
_PROBE = ChatRequest((Message("user", "Reply with the one word Yes."),), max_tokens=16)
_PROBE_HOLDS_FOR = 24 * 3600
_GREY = np.full((64, 64, 3), 128, np.uint8)

Result = TypeVar("Result")


class _Unusable(Exception):
    pass


class HostedChat:
    def __init__(self, server: Server, settings: ServerSettings, cache: CallCache, name: object) -> None:
        self._server = server
        self._settings = settings
        self._fields = settings.fields
        self._sender = Retrying(server, settings)
        self._cache, self._key = cache, call_key("dialect", name)
        self._dialect = Dialect()
        with suppress(ValidationError):
            self._dialect = Dialect.model_validate_json(cache.get(self._key) or b"")
        self._warned: set[str] = set()
        self._lock = threading.RLock()

    @property
    def served(self) -> str:
        return self._dialect.served

    def probe(self, meter: Meter) -> None:
        """Find out what the server accepts and whether its model thinks, unless that is known. Say which."""
        self._server.check()
        if time.time() - self._dialect.probed > _PROBE_HOLDS_FOR:
            known, self._dialect = self._dialect, Dialect()
            try:
                self._probe(meter)
            except (EqaError, ModelFailure) as error:
                self._dialect = known
                if not known.probed:
                    raise
                # The cache may hold every reply that is needed.
                self._warn_once(f"did not answer the probe ({error})")
        self._announce()

    def reply(self, request: ChatRequest, meter: Meter) -> str:
        def read(choice: Choice) -> str:
            stopped = self._is_past_thinking(choice) and any(stop in choice.text for stop in request.stop)
            if choice.cut_off and not stopped:
                raise _Unusable("the reply was cut off")
            if fault := request.fault_in(request.until_stop(choice.text)):
                raise _Unusable(fault)
            return choice.text

        return self._ask(request, False, read, meter)

    def choose(self, request: ChatRequest, options: Sequence[str], meter: Meter) -> list[float]:
        doubted = False

        def read(choice: Choice) -> list[float]:
            nonlocal doubted
            if choice.cut_off and not self._chose_before_the_cut(choice, options):
                doubted = bool(choice.text)
                raise _Unusable("the reply was cut off")
            if (probabilities := option_probabilities(choice, options)) is None:
                raise _Unusable(f"the reply {choice.text[:200]!r} is none of {list(options)}")
            if not choice.tokens and self._fields.get("logprobs", True):
                self._warn_once(NO_LOGPROBS)
            if doubted and self._dialect.thinks is False:
                self._learn(talks=True)
            return probabilities

        return self._ask(request, True, read, meter)

    def _is_past_thinking(self, choice: Choice) -> bool:
        return choice.thought_apart or self._dialect.thinks is False

    def _chose_before_the_cut(self, choice: Choice, options: Sequence[str]) -> bool:
        """Thinking may have no opening mark, and may well begin with "Yes" or "No"."""
        said = DECORATION.sub("", choice.text)
        named = named_option(said, options)
        if not named or named[1] > 0:
            return False
        alone = said.rstrip(".* ").lower() == options[named[0]].strip().lower()
        return choice.thought_apart or (not self._dialect.thinks and (alone or self._dialect.talks))

    def _probe(self, meter: Meter) -> None:
        completion = self._complete(_PROBE, True, meter)
        first = completion.choices[0]
        if first.cut_off or not first.text:
            with suppress(ModelFailure):
                second = self._complete(_PROBE, True, meter, THINKING_ROOMS[0]).choices[0]
                if second.text and not first.text:
                    self._learn(room=max(self._dialect.room, THINKING_ROOMS[0]))
        self._learn(served=completion.model or "", probed=time.time())

    def _ask(
        self, request: ChatRequest, choice: bool, read: Callable[[Choice], Result], meter: Meter
    ) -> Result:
        meter.attempts, least_room, starved = 0, 0, False
        for _ in range(1 + min(self._settings.retries, _UNUSABLE_RETRIES)):
            room = max(least_room, self._dialect.room)
            reply = self._complete(request, choice, meter, room).choices[0]
            repeated = reply.text and reply.text == meter.last_text
            meter.last_text = reply.message.refusal or reply.text
            try:
                if reply.refused:
                    raise _Unusable(f"the model refused: {meter.last_text[:200]!r}")
                result = read(reply)
            except _Unusable as unusable:
                fault = str(unusable)
            else:
                # Or every call would be paid for twice.
                if least_room > self._dialect.room and (self._dialect.thinks or starved):
                    self._learn(room=least_room)
                return result
            if reply.cut_off and reply.text and not choice and self._dialect.thinks is False:
                request = replace(request, max_tokens=4 * request.max_tokens)
            elif reply.cut_off or not (reply.text or reply.refused):
                least_room, starved = _more_room(room), not reply.text
            elif repeated and not request.temperature:
                request = replace(request, temperature=_RETRY_TEMPERATURE)
        raise ModelFailure(f"{self._server.label}, after {meter.attempts} attempts: {fault}")

    def _complete(self, request: ChatRequest, choice: bool, meter: Meter, least_room: int = 0) -> Completion:
        while True:
            known = self._dialect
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
            if body(self._dialect) != body(known):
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
            self._learn(**changes)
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
                self._learn(room=max(trial.room if trial.limit else 0, self._dialect.room))
                return completion
        raise ModelFailure(f"{self._server.label} refused this request. {refusal}")

    def _send(self, dialect: Dialect, request: ChatRequest, choice: bool, meter: Meter) -> Completion:
        completion = self._sender.complete(dialect.body(request, choice, self._fields), meter)
        if completion.usage is None:
            self._warn_once("does not count tokens, so its cost is unknown and no cap can hold")
        reply = completion.choices[0]
        reply.asked = request.text
        if completion.thought and not self._dialect.thinks:
            self._learn(thinks=True, room=max(self._dialect.room, THINKING_ROOMS[0]))
        elif self._dialect.thinks is None and reply.text and not reply.cut_off:
            self._learn(thinks=False)
        return completion

    def _learn(self, **changes: Any) -> None:
        with self._lock:
            before, self._dialect = self._dialect, self._dialect.but(**changes)
            if self._dialect.probed:
                self._cache.put(self._key, self._dialect.model_dump_json().encode())
            self._announce(but=before.losses())

    def _announce(self, but: Sequence[str] = ()) -> None:
        for loss in self._dialect.losses():
            if loss not in but:
                self._warn_once(loss)

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            _log.warning("Warning: %s %s.", self._server.label, message)


def _more_room(room: int) -> int:
    return next((more for more in THINKING_ROOMS if more > room), room)


def _stand_in(request: ChatRequest, images: int) -> ChatRequest:
    """A tiny request with the fields of `request`, and nothing of what it says."""
    system = [Message("system", "Be brief.")] * any(each.role == "system" for each in request.messages)
    text = _PROBE.messages[0].text + " Use JSON." * bool(request.schema)
    messages = (*system, Message("user", [*[_GREY] * images, text]))
    return replace(request, messages=messages, max_tokens=min(request.max_tokens, _PROBE.max_tokens))
