"""`openai:MODEL`: a model on OpenAI's API, or on any server that follows it."""

from collections.abc import Sequence

from pydantic import JsonValue

from express_eqa.base.dotted import flatten
from express_eqa.models.cache import CallCache, call_key
from express_eqa.models.hosted.adapter import Adapter
from express_eqa.models.hosted.chat import HostedChat
from express_eqa.models.hosted.server import Server
from express_eqa.models.hosted.settings import ServerSettings
from express_eqa.models.lazy import Lazy
from express_eqa.models.messages import ChatRequest
from express_eqa.models.providers import Meter


class OpenAi:
    Settings = ServerSettings

    def __init__(self, model: str, settings: ServerSettings, cache: CallCache) -> None:
        self._settings = settings
        self._cache = cache
        self._name = "openai", model, settings.server_name or settings.url
        self._server = Server(model, settings)
        self._revision = Lazy(self._find_revision)
        self._adapter = Lazy(lambda: Adapter(self._server, settings, cache, self.fingerprint()))
        self._chat = Lazy(lambda: HostedChat(self._adapter(), self._server.label, settings))

    def reply(self, request: ChatRequest, meter: Meter) -> str:
        return self._chat().reply(request, meter)

    def choose(self, request: ChatRequest, options: Sequence[str], meter: Meter) -> list[float]:
        return self._chat().choose(request, options, meter)

    def check(self, meter: Meter) -> None:
        self._adapter().probe(meter)

    def fingerprint(self) -> object:
        return *self._name, self._revision(), self._settings.fields

    def identity(self) -> dict[str, JsonValue]:
        """Run folders get published, and an address may be private, so only its digest is told."""
        served = self._adapter().dialect.served
        told = {
            "server": self._settings.server_name or call_key(self._settings.url)[:16],
            "revision": self._revision(),
            "served": served and call_key(served)[:16],
        }
        fields = {
            key: call_key(value)[:16] if _may_be_secret(key) else value
            for key, value in flatten(self._settings.fields, "request.").items()
        }
        return {key: value for key, value in told.items() if value} | fields

    def _find_revision(self) -> str:
        """It is remembered, so that a run which is wholly cached goes through with the server down."""
        key = call_key("revision", self._name)
        known = (self._cache.get(key) or b"").decode()
        about = self._server.description()
        if not about:
            return known
        if (revision := call_key(about)[:16]) != known:
            self._cache.put(key, revision.encode())
        return revision


def _may_be_secret(key: str) -> bool:
    return key.lower().endswith(("key", "token", "secret", "password", "authorization", "user"))
