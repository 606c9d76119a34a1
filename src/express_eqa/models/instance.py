"""One configured model, which every role that names it shares."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from pydantic import JsonValue

from express_eqa.base.errors import EqaError
from express_eqa.models.cache import CallCache, call_key
from express_eqa.models.lazy import Lazy
from express_eqa.models.providers import Meter
from express_eqa.models.settings import Endpoint
from express_eqa.models.spending import Account, Budget


class ModelInstance:
    def __init__(self, endpoint: Endpoint, cache: CallCache, account: Account, cap: float | None) -> None:
        self.endpoint = endpoint
        self.provider: Lazy[Any] = Lazy(lambda: self._create(cache))
        self.fingerprint = Lazy(self._fingerprint)
        self._budget = Budget(account, cap) if cap and not endpoint.is_local else None

    def identity(self) -> dict[str, JsonValue]:
        """All besides its name that affects its results."""
        own = self.provider().identity() if hasattr(self.provider(), "identity") else None
        return self._code(with_settings=own is None) | dict(own or {})

    def cost(self, meter: Meter) -> float:
        if (price := self.endpoint.price) is None or self.endpoint.is_local:
            return 0.0
        return (meter.input_tokens * price.input + meter.output_tokens * price.output) / 1e6

    @contextmanager
    def metered(self, meter: Meter) -> Iterator[Any]:
        """The provider, for one call that the spending cap allows."""
        provider = self.provider()
        with self._budget.call(lambda: self.cost(meter)) if self._budget else nullcontext():
            yield provider

    def _create(self, cache: CallCache) -> Any:
        endpoint = self.endpoint
        if self._budget and endpoint.price is None and endpoint.task == "chat":
            raise EqaError(
                f"A spending cap needs the price of {endpoint.model}. "
                "Set its price.input and price.output, in dollars for a million tokens."
            )
        return endpoint.provider.create(
            endpoint.settings, model=endpoint.name, task=endpoint.task, cache=cache
        )

    def _fingerprint(self) -> object:
        if not hasattr(self.provider(), "fingerprint"):
            return self.endpoint.model, self.identity()
        own, code = self.provider().fingerprint(), self._code(with_settings=False)
        return (own, code) if code else own

    def _code(self, with_settings: bool) -> dict[str, JsonValue]:
        if self.endpoint.provider.built_in:
            return {}
        record = self.endpoint.provider.record(self.endpoint.settings)
        # Only the provider knows which of its settings are secret.
        settings = {"settings": call_key(record.settings)[:16]} if with_settings else {}
        return {"provider.version": record.version, "provider.code": record.code, **settings}
