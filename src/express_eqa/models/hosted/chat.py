"""Asking a server until a usable reply comes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from express_eqa.models.hosted.adapter import Adapter
from express_eqa.models.hosted.dialect import NO_LOGPROBS, THINKING_ROOMS
from express_eqa.models.hosted.replies import Choice, option_probabilities
from express_eqa.models.hosted.settings import ServerSettings
from express_eqa.models.messages import ChatRequest
from express_eqa.models.options import DECORATION, named_option
from express_eqa.models.protocols import ModelFailure
from express_eqa.models.providers import Meter

_UNUSABLE_RETRIES = 3
"""Fewer than for errors, since each one is paid for."""
_RETRY_TEMPERATURE = 0.7

Result = TypeVar("Result")


class _Unusable(Exception):
    pass


class HostedChat:
    def __init__(self, adapter: Adapter, label: str, settings: ServerSettings) -> None:
        self._adapter = adapter
        self._label = label
        self._settings = settings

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
            if not choice.tokens and self._settings.fields.get("logprobs", True):
                self._adapter.warn_once(NO_LOGPROBS)
            if doubted and self._adapter.dialect.thinks is False:
                self._adapter.learn(talks=True)
            return probabilities

        return self._ask(request, True, read, meter)

    def _is_past_thinking(self, choice: Choice) -> bool:
        return choice.thought_apart or self._adapter.dialect.thinks is False

    def _chose_before_the_cut(self, choice: Choice, options: Sequence[str]) -> bool:
        """Thinking may have no opening mark, and may well begin with "Yes" or "No"."""
        said = DECORATION.sub("", choice.text)
        named = named_option(said, options)
        if not named or named[1] > 0:
            return False
        alone = said.rstrip(".* ").lower() == options[named[0]].strip().lower()
        return choice.thought_apart or (
            not self._adapter.dialect.thinks and (alone or self._adapter.dialect.talks)
        )

    def _ask(
        self, request: ChatRequest, choice: bool, read: Callable[[Choice], Result], meter: Meter
    ) -> Result:
        meter.attempts, least_room, starved = 0, 0, False
        for _ in range(1 + min(self._settings.retries, _UNUSABLE_RETRIES)):
            room = max(least_room, self._adapter.dialect.room)
            reply = self._adapter.complete(request, choice, meter, room).choices[0]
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
                if least_room > self._adapter.dialect.room and (self._adapter.dialect.thinks or starved):
                    self._adapter.learn(room=least_room)
                return result
            if reply.cut_off and reply.text and not choice and self._adapter.dialect.thinks is False:
                request = replace(request, max_tokens=4 * request.max_tokens)
            elif reply.cut_off or not (reply.text or reply.refused):
                least_room, starved = _more_room(room), not reply.text
            elif repeated and not request.temperature:
                request = replace(request, temperature=_RETRY_TEMPERATURE)
        raise ModelFailure(f"{self._label}, after {meter.attempts} attempts: {fault}")


def _more_room(room: int) -> int:
    return next((more for more in THINKING_ROOMS if more > room), room)
