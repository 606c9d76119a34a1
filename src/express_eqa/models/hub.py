"""The configured models of one process."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import JsonValue

from express_eqa.base.errors import EqaError, MissingExtra
from express_eqa.models.cache import GIGABYTE, CallCache, calls_folder
from express_eqa.models.cached import CachedChat, CachedEmbedding, CachedEntailment
from express_eqa.models.calls import ModelCall
from express_eqa.models.instance import ModelInstance
from express_eqa.models.lazy import MAKING
from express_eqa.models.protocols import (
    OTHER_ROLES,
    ChatModel,
    EmbeddingModel,
    EntailmentModel,
    ModelFailure,
    SentenceModel,
)
from express_eqa.models.providers import Meter
from express_eqa.models.settings import ModelSettings
from express_eqa.models.spending import Account, Ledger

_Cached = TypeVar("_Cached", CachedChat, CachedEmbedding, CachedEntailment)


class ModelHub:
    """Hands out models by role. Threads may share it, and a model loads at its first uncached call.

    Hubs that are given the same `ledger`, a file or an account, count towards one spending cap.
    """

    def __init__(self, settings: ModelSettings | None = None, ledger: Path | Account | None = None) -> None:
        self.settings = settings or ModelSettings()
        self._fixed_cache = CallCache(calls_folder(), self.settings.cache_limit * GIGABYTE)
        self._cache = self._fixed_cache if self.settings.cache else CallCache(None)
        self._account = Ledger(ledger) if ledger is None or isinstance(ledger, Path) else ledger
        self._by_role: dict[str, ModelInstance] = {}
        self._lock = threading.Lock()
        self._thread = threading.local()

    def chat(self, role: str) -> ChatModel:
        if role in OTHER_ROLES:
            raise EqaError(f"The role {role} is not a chat model's. Give yours another name.")
        return self._cached(CachedChat, role)

    def embedding(self) -> EmbeddingModel:
        return self._cached(CachedEmbedding, "embedding")

    def sentences(self) -> SentenceModel:
        return self._cached(CachedEmbedding, "sentence")

    def entailment(self) -> EntailmentModel:
        return self._cached(CachedEntailment, "entailment")

    def check(self, roles: Iterable[str], *, probe: bool = True) -> None:
        """Raise EqaError now if a role cannot work. Missing weights download, but none load.

        With `probe`, a server gets a few tiny calls that find out what it accepts.
        """
        models = {role: self._model(role) for role in roles}
        if models and probe:
            self._cache.check()
        # Nothing is paid for until all that is free has been checked.
        for role, model in models.items():
            with self._naming(role):
                if hasattr(model.provider(), "check") and model.endpoint.is_local:
                    model.provider().check(Meter())
        for role, model in models.items():
            if probe and hasattr(model.provider(), "check") and not model.endpoint.is_local:
                meter = Meter()
                with self._naming(role), model.metered(meter) as provider:
                    provider.check(meter)

    def identity(self, roles: Iterable[str]) -> dict[str, JsonValue]:
        """All that affects the results of `roles`, by dotted key. It holds no address and no secret."""
        identity: dict[str, JsonValue] = {}
        for role in sorted(set(roles)):
            with self._naming(role):
                identity |= self.settings.identity([role])
                identity |= {f"{role}.{key}": value for key, value in self._model(role).identity().items()}
        return identity

    def spent(self) -> float:
        """The dollars in its ledger, which is kept while there is a spending cap."""
        return self._account.add(0.0)

    def seconds_loading(self) -> float:
        """The wall time that this process has spent downloading and loading models, up to this moment."""
        return MAKING.seconds()

    @contextmanager
    def recording(self) -> Iterator[list[ModelCall]]:
        """A list that gains each call which this thread makes. Recordings may nest."""
        calls: list[ModelCall] = []
        outer = getattr(self._thread, "recordings", ())
        self._thread.recordings = (*outer, calls)
        try:
            yield calls
        finally:
            self._thread.recordings = outer

    def _record(self, call: ModelCall) -> None:
        for calls in getattr(self._thread, "recordings", ()):
            calls.append(call)

    def _cached(self, kind: type[_Cached], role: str) -> _Cached:
        return kind(role, self._model(role), self._cache, self._fixed_cache, self._record)

    def _model(self, role: str) -> ModelInstance:
        with self._lock:
            if role not in self._by_role:
                endpoint = self.settings.endpoint(role)
                same = next((each for each in self._by_role.values() if each.endpoint == endpoint), None)
                cap = self.settings.spending_cap
                self._by_role[role] = same or ModelInstance(endpoint, self._cache, self._account, cap)
            return self._by_role[role]

    @contextmanager
    def _naming(self, role: str) -> Iterator[None]:
        """Before the first episode any failure stops the command, with the role that it concerns."""
        try:
            yield
        except MissingExtra as error:
            raise self.settings.lacking(error.extra, role) from None
        except ModelFailure as failure:
            raise EqaError(f"The model of the role {role!r} does not work: {failure}") from None
