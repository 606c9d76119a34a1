"""The models as callers see them: each call goes to the cache first, and is recorded."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.geometry import Rgb
from express_eqa.models.backend import ChatBackend, Check, Meter, fault_in
from express_eqa.models.cache import CallCache, call_key, image_digest
from express_eqa.models.calls import ModelCall
from express_eqa.models.protocols import EmbeddingModel, EntailmentModel, Window

Model = TypeVar("Model")


class Lazy(Generic[Model]):
    """A value that is made once, by the first thread to need it."""

    def __init__(self, make: Callable[[], Model]) -> None:
        self._make = make
        self._made: list[Model] = []
        self._lock = threading.Lock()

    def __call__(self) -> Model:
        with self._lock:
            if not self._made:
                self._made.append(self._make())
            return self._made[0]


@dataclass(frozen=True)
class _CachedModel(Generic[Model]):
    role: str
    name: str
    fingerprint: Callable[[], object]
    """Everything about the model that affects its results."""
    model: Callable[[], Model]
    cache: CallCache
    record: Callable[[ModelCall], None]

    @contextmanager
    def _recorded(self, **fields: Any) -> Iterator[tuple[dict[str, Any], Meter]]:
        """Records the call, with the fields that the body sets, even if it fails."""
        started, meter = time.perf_counter(), Meter()
        try:
            yield fields, meter
        except Exception as error:
            fields |= {"error": str(error), "reply": meter.last_text}
            raise
        finally:
            self.record(
                ModelCall(
                    role=self.role,
                    model=self.name,
                    attempts=meter.attempts,
                    input_tokens=meter.input_tokens,
                    output_tokens=meter.output_tokens,
                    cost=meter.cost,
                    seconds=round(time.perf_counter() - started, 4),
                    **fields,
                )
            )

    def _rows(
        self, kind: str, items: Sequence[Any], compute: Callable[[list[Any]], NDArray[np.float32]]
    ) -> NDArray[np.float32]:
        """A row for each item. Each is cached by itself, since it does not depend on the others."""
        keys = [call_key(self.fingerprint(), kind, item) for item in items]
        with self._recorded() as (call, _):
            stored = {key: self.cache.get(key) for key in keys}
            rows = {key: np.frombuffer(content, "<f4") for key, content in stored.items() if content}
            missing = {key: item for key, item in zip(keys, items, strict=True) if key not in rows}
            call["cached"] = not missing
            if missing:
                for key, row in zip(missing, compute(list(missing.values())), strict=True):
                    rows[key] = row
                    self.cache.put(key, row.astype("<f4").tobytes())
        return np.array([rows[key] for key in keys], dtype=np.float32)


class CachedChat(_CachedModel[ChatBackend]):
    def generate(
        self, prompt: str, images: Sequence[Rgb] = (), *, max_tokens: int = 48, check: Check | None = None
    ) -> str:
        key = call_key(self.fingerprint(), "generate", prompt, list(map(image_digest, images)), max_tokens)
        with self._recorded(prompt=prompt, images=len(images)) as (call, meter):
            text: str = json.loads(self.cache.get(key) or '""')
            call["cached"] = fault_in(text, check) is None
            if not call["cached"]:
                text = self.model().generate(prompt, images, max_tokens, check, meter)
                self.cache.put(key, json.dumps(text).encode())
            call["reply"] = text
        return text

    def choose(self, prompt: str, options: Sequence[str], images: Sequence[Rgb] = ()) -> list[float]:
        if len({option.strip().lower() for option in options} - {""}) != len(options) or not options:
            raise ValueError(f"options must be distinct and not blank: {list(options)}")
        key = call_key(self.fingerprint(), "choose", prompt, list(map(image_digest, images)), list(options))
        with self._recorded(prompt=prompt, images=len(images)) as (call, meter):
            probabilities: list[float] = json.loads(self.cache.get(key) or "[]")
            call["cached"] = bool(probabilities)
            if not probabilities:
                probabilities = self.model().choose(prompt, options, images, meter)
                self.cache.put(key, json.dumps(probabilities).encode())
            call["probabilities"] = dict(zip(options, probabilities, strict=True))
            call["reply"] = options[int(np.argmax(probabilities))]
        return probabilities


class CachedEmbedding(_CachedModel[EmbeddingModel]):
    def embed_texts(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if not texts:
            return self.embed_texts([""])[:0]
        return self._rows("text", texts, lambda missing: self.model().embed_texts(missing))

    def embed_image(
        self, image: Rgb, windows: Sequence[Window] = (), *, rounded: bool = False
    ) -> NDArray[np.float32]:
        edges = np.asarray(windows, dtype=np.float64).tolist()
        kind, stored = ("rounded image", "<f2") if rounded else ("image", "<f4")
        key = call_key(self.fingerprint(), kind, image_digest(image), edges)
        with self._recorded(images=1) as (call, _):
            content = self.cache.get(key)
            call["cached"] = content is not None
            if content is None:
                content = self.model().embed_image(image, windows, rounded=rounded).astype(stored).tobytes()
                self.cache.put(key, content)
        return np.frombuffer(content, stored).astype(np.float32).reshape(1 + len(edges), -1)


class CachedEntailment(_CachedModel[EntailmentModel]):
    def infer(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        return self._rows("pair", pairs, lambda missing: self.model().infer(missing)).reshape(len(pairs), 3)
