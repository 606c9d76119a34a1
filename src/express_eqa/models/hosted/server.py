"""One request to a server, within the time allowed and with its secrets kept."""

import asyncio
import json
import os
import re
import threading
from collections.abc import Coroutine, Mapping
from functools import cache
from string import Template
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from express_eqa.base.errors import EqaError
from express_eqa.models.hosted.faults import Refused, Transient, fault_of
from express_eqa.models.hosted.replies import Completion
from express_eqa.models.hosted.settings import ServerSettings
from express_eqa.models.lazy import Lazy

_SHORTEST_SECRET = 8
"""Shorter keys are placeholders, such as `ollama`, which may well occur in a reply."""
_SECONDS_TO_LIST = 10.0
_OF_THE_WEIGHTS = ("root", "meta", "digest")
"""What vLLM, llama.cpp and others tell in their list of models. Dates there change at every start."""


class Server:
    def __init__(self, model: str, settings: ServerSettings) -> None:
        self.label = f"openai:{model} at {settings.url}"
        self._model = model
        self._settings = settings
        self._secrets: list[str] = []
        self._options: dict[str, Any] = {}
        self._client = Lazy(self._connect)

    def check(self) -> None:
        """Raise EqaError if a key or a header is missing."""
        self._client()

    def complete(self, request: Mapping[str, Any]) -> Completion:
        call = self._client().post(
            "/chat/completions", body={"model": self._model, **request}, cast_to=str, options=self._options
        )
        body = self._send(call, self._settings.timeout)
        try:
            completion = Completion.model_validate_json(body)
        except ValidationError:
            # Gateways pass on the error of the server behind them under a 200.
            if wrapped := re.search(r'"error".*?"(?:code|status)":\s*"?([45]\d\d)\b', body, re.DOTALL):
                raise self._fault(int(wrapped[1]), body, {}) from None
            raise Transient(f"the reply is not a chat completion: {body[:120]!r}") from None
        if completion.choices[0].broken_off:
            raise Transient("the server broke off its reply")
        return completion

    def description(self) -> dict[str, Any]:
        """What the server says of the model's weights, which costs nothing. Many say nothing."""
        try:
            call = self._client().get("/models", cast_to=str, options=self._options)
            models = json.loads(self._send(call, min(self._settings.timeout, _SECONDS_TO_LIST)))["data"]
            # A server of one model may answer to any name.
            [about] = [each for each in models if each["id"] == self._model or len(models) == 1]
            told = {name: about[name] for name in _OF_THE_WEIGHTS if about.get(name)}
        except (EqaError, Refused, Transient, ValueError, LookupError, TypeError):
            return {}
        if isinstance(meta := told.get("meta"), dict):
            told["meta"] = {name: value for name, value in meta.items() if name != "n_ctx"}
        return told if about["id"] == self._model else told | {"id": about["id"]}

    def _connect(self) -> Any:
        import openai

        settings = self._settings
        key = self._secret(self._key_variable)
        if not key and (settings.key_variable or urlsplit(settings.url).hostname == "api.openai.com"):
            raise EqaError(f"{self.label} needs a key: set the environment variable {self._key_variable}.")
        self._options["headers"] = {
            "Authorization" if name.lower() == "authorization" else name: (
                openai.Omit() if value is None else self._header(name, value)
            )
            for name, value in settings.headers.items()
        }
        return openai.AsyncOpenAI(api_key=key or "none", base_url=settings.url, timeout=None, max_retries=0)

    @property
    def _key_variable(self) -> str:
        return self._settings.key_variable or "OPENAI_API_KEY"

    def _header(self, name: str, value: str) -> str:
        values = {variable: self._secret(variable) for variable in Template(value).get_identifiers()}
        if unset := [variable for variable, found in values.items() if not found]:
            raise EqaError(f"The header {name} for {self.label} needs the environment variable {unset[0]}.")
        if not (re.fullmatch(r"[\w-]+", name, re.ASCII) and value.isascii() and value.isprintable()):
            raise EqaError(f"The header {name!r} holds characters that cannot be part of a header.")
        if re.search("key|token|secret|auth", name, re.IGNORECASE):
            self._secrets += value.split()[-1:]
        return Template(value.strip()).safe_substitute(values)

    def _secret(self, variable: str) -> str:
        value = os.environ.get(variable, "").strip()
        if not (value.isascii() and value.isprintable()):
            raise EqaError(f"{variable} holds characters that cannot be part of a key.")
        self._secrets.append(value)
        return value

    def _send(self, call: Coroutine[Any, Any, str], seconds: float) -> str:
        """A blocking client's time-out starts anew with every byte. A task can be cancelled outright."""
        import openai

        running = asyncio.run_coroutine_threadsafe(asyncio.wait_for(call, seconds), _event_loop(os.getpid()))
        # Each error is raised without its cause, whose text may quote the key.
        try:
            return self._without_secrets(running.result())
        except openai.APIStatusError as error:
            body = self._without_secrets(error.response.text)
            raise self._fault(error.status_code, body, error.response.headers) from None
        except TimeoutError:
            raise Transient(f"no whole reply came within the timeout of {seconds:g} s") from None
        except openai.APIConnectionError as error:
            # By name, since the SDK's versions differ in their HTTP library.
            kind = type(error.__cause__).__name__
            cause = f"the connection failed ({self._without_secrets(str(error.__cause__ or '')) or kind})"
            raise Transient(cause, unreachable=kind == "ConnectError") from None
        finally:
            running.cancel()

    def _fault(self, status: int, body: str, headers: Mapping[str, str]) -> Exception:
        if status == 401:
            fault = "refused the key in" if os.environ.get(self._key_variable) else "needs a key: set"
            return EqaError(f"{self.label} {fault} the environment variable {self._key_variable} (HTTP 401).")
        return fault_of(self.label, status, body, headers)

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[key]")
        return text


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a fork does not inherit the thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=f"requests-{process}", daemon=True).start()
    return loop
