"""The models as callers see them: each call goes to the cache first, and is recorded."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Rgb
from express_eqa.models.cache import CallCache, call_key, image_digest
from express_eqa.models.calls import ModelCall
from express_eqa.models.instance import ModelInstance
from express_eqa.models.messages import (
    ChatRequest,
    Check,
    Parsed,
    Prompt,
    conversation,
    read_json,
    transcript,
)
from express_eqa.models.options import all_on_the_named
from express_eqa.models.protocols import ModelFailure, Sampling, ServerFailure, Window
from express_eqa.models.providers import Meter
from express_eqa.models.thinking import answer_in

_CHOICE_TOKENS = 16


@dataclass(frozen=True)
class _CachedModel:
    role: str
    model: ModelInstance
    cache: CallCache
    fixed_cache: CallCache
    """On even when `cache` is off."""
    record: Callable[[ModelCall], None]

    @contextmanager
    def _recorded(self, **fields: Any) -> Iterator[tuple[dict[str, Any], Meter]]:
        """Records the call, with the fields that the body sets, even if it fails."""
        started, meter = time.perf_counter(), Meter()
        try:
            yield fields, meter
        except Exception as error:
            at_fault = isinstance(error, ServerFailure)
            fields |= {"error": str(error), "reply": meter.last_text, "server_fault": at_fault}
            fields["stop"] = error if isinstance(error, EqaError) else None
            raise
        finally:
            self.record(
                ModelCall(
                    role=self.role,
                    model=self.model.endpoint.model,
                    attempts=meter.attempts,
                    input_tokens=meter.input_tokens,
                    output_tokens=meter.output_tokens,
                    cost=self.model.cost(meter),
                    seconds=round(time.perf_counter() - started, 4),
                    **fields,
                )
            )

    def _rows(self, kind: str, items: Sequence[Any], method: str, cache: CallCache) -> NDArray[np.float32]:
        """A row for each item. Each is cached by itself, since it does not depend on the others."""
        with self._recorded() as (call, _):
            fingerprint = self.model.fingerprint()
            keys = [call_key(fingerprint, kind, item) for item in items]
            stored = {key: cache.get(key) for key in keys}
            rows = {key: np.frombuffer(content, "<f4") for key, content in stored.items() if content}
            missing = {key: item for key, item in zip(keys, items, strict=True) if key not in rows}
            call["cached"] = not missing
            if missing:
                computed = getattr(self.model.provider(), method)(list(missing.values()))
                for key, row in zip(missing, np.asarray(computed, "<f4"), strict=True):
                    rows[key] = row
                    cache.put(key, row.tobytes())
        return np.array([rows[key] for key in keys], dtype=np.float32)


class CachedChat(_CachedModel):
    def reply(self, messages: Prompt, *, check: Check | None = None, **sampling: Unpack[Sampling]) -> str:
        return self._text(_request(messages, check, **sampling))

    def parse(self, messages: Prompt, kind: type[Parsed], **sampling: Unpack[Sampling]) -> Parsed:
        return read_json(self._text(_request(messages, None, **sampling).asking_for(kind)), kind)

    def generate(
        self, prompt: str, images: Sequence[Rgb] = (), *, max_tokens: int = 48, check: Check | None = None
    ) -> str:
        return self._text(ChatRequest(conversation(prompt, images), max_tokens, check=check))

    def choose(self, prompt: Prompt, options: Sequence[str], images: Sequence[Rgb] = ()) -> list[float]:
        if len({option.strip().lower() for option in options} - {""}) != len(options) or not options:
            raise ValueError(f"options must be distinct and not blank: {list(options)}")
        request = ChatRequest(conversation(prompt, images), _CHOICE_TOKENS)
        with self._recorded(**_described(request)) as (call, meter):
            key = self._key(request, list(options))
            probabilities: list[float] = json.loads(self.cache.get(key) or "[]")
            call["cached"] = bool(probabilities)
            if not probabilities:
                probabilities = self._choose(request, options, meter)
                self.cache.put(key, json.dumps(probabilities).encode())
            call["probabilities"] = dict(zip(options, probabilities, strict=True))
            call["reply"] = options[int(np.argmax(probabilities))]
        return probabilities

    def _text(self, request: ChatRequest) -> str:
        with self._recorded(**_described(request)) as (call, meter):
            key = self._key(request, None)
            text: str = json.loads(self.cache.get(key) or '""')
            call["cached"] = request.fault_in(text) is None
            if not call["cached"]:
                text = self._ask(request, meter)
                self.cache.put(key, json.dumps(text).encode())
            call["reply"] = text
        return text

    def _ask(self, request: ChatRequest, meter: Meter) -> str:
        with self.model.metered(meter) as provider:
            meter.last_text = request.until_stop(answer_in(provider.reply(request, meter), request.text))
        if fault := request.fault_in(meter.last_text):
            raise ModelFailure(f"{self.model.endpoint.model}: {fault}")
        return meter.last_text

    def _choose(self, request: ChatRequest, options: Sequence[str], meter: Meter) -> list[float]:
        if hasattr(self.model.provider(), "choose"):
            with self.model.metered(meter) as provider:
                return [float(chance) for chance in provider.choose(request, options, meter)]
        text = self._ask(request, meter)
        if (probabilities := all_on_the_named(text, options)) is None:
            name = self.model.endpoint.model
            raise ModelFailure(f"{name}: the reply {text[:200]!r} is none of {list(options)}")
        return probabilities

    def _key(self, request: ChatRequest, options: list[str] | None) -> str:
        messages = [
            [
                message.role,
                *(part if isinstance(part, str) else [image_digest(part)] for part in message.parts),
            ]
            for message in request.messages
        ]
        sampling = request.max_tokens, float(request.temperature), float(request.top_p), request.seed
        return call_key(self.model.fingerprint(), messages, sampling, request.stop, request.schema, options)


def _request(messages: Prompt, check: Check | None, **sampling: Any) -> ChatRequest:
    stop, seed = sampling.pop("stop", None) or (), sampling.pop("seed", None)
    return ChatRequest(
        conversation(messages),
        check=check,
        stop=(stop,) if isinstance(stop, str) else tuple(stop),
        seed=None if seed is None else int(seed),
        **sampling,
    )


def _described(request: ChatRequest) -> dict[str, Any]:
    # Copies, since an agent may go on to draw on its arrays.
    pictures = tuple(image.copy() for image in request.images)
    return {"prompt": transcript(request.messages), "images": len(pictures), "pictures": pictures}


class CachedEmbedding(_CachedModel):
    def embed_texts(self, texts: Sequence[str], *, fixed: bool = False) -> NDArray[np.float32]:
        if not texts:
            return self.embed_texts([""], fixed=True)[:0]
        return self._rows("text", texts, "embed_texts", self.fixed_cache if fixed else self.cache)

    def embed_image(
        self, image: Rgb, windows: Sequence[Window] = (), *, rounded: bool = False
    ) -> NDArray[np.float32]:
        edges = np.asarray(windows, dtype=np.float64).tolist()
        kind, stored = ("rounded image", "<f2") if rounded else ("image", "<f4")
        with self._recorded(images=1) as (call, _):
            key = call_key(self.model.fingerprint(), kind, image_digest(image), edges)
            content = self.cache.get(key)
            call["cached"] = content is not None
            if content is None:
                content = np.asarray(self.model.provider().embed_image(image, windows), stored).tobytes()
                self.cache.put(key, content)
        return np.frombuffer(content, stored).astype(np.float32).reshape(1 + len(edges), -1)


class CachedEntailment(_CachedModel):
    def infer(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        return self._rows("pair", pairs, "infer", self.cache).reshape(len(pairs), 3)
