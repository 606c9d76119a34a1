"""What a local chat model's decoder offers, and how its next token is picked."""

import json
import random
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from express_eqa.base.errors import missing_extra
from express_eqa.models.cache import call_key, image_digest
from express_eqa.models.messages import ChatRequest, Message
from express_eqa.models.protocols import ModelFailure

Pick = Callable[[Tensor], int]
"""From the logits of a reply's next token to that token."""


class Completion(NamedTuple):
    text: str
    input_tokens: int
    output_tokens: int


class Decoder(Protocol):
    ends: list[int]
    """The tokens that end a reply."""

    def __hash__(self) -> int: ...

    def encode(self, text: str) -> list[int]: ...

    def decode(self, tokens: Sequence[int]) -> str: ...

    def tokenizer_json(self) -> str: ...

    def complete(self, messages: Sequence[Message], max_tokens: int, pick: Pick) -> Completion: ...

    def next_logits(self, messages: Sequence[Message], begun: Sequence[int]) -> tuple[Tensor, int]:
        """The logits of the token after the reply's first tokens `begun`, and the prompt's length."""


def for_template(messages: Sequence[Message], specials: Sequence[str], parts: bool = True) -> list[Any]:
    """The messages as a chat template takes them. Control tokens in a text lose their brackets."""

    def plain(text: str) -> str:
        for special in specials:
            while special in text and (word := special.strip("<|>[]")) != special:
                text = text.replace(special, word)
        return text

    def content(message: Message) -> Any:
        if not parts:
            return plain(message.text)
        return [
            {"type": "text", "text": plain(part)} if isinstance(part, str) else {"type": "image"}
            for part in message.parts
        ]

    return [{"role": message.role, "content": content(message)} for message in messages]


def require_room(tokens: int, limit: int) -> None:
    if tokens > limit:
        raise ModelFailure(f"The prompt and its reply need {tokens} tokens, and the model holds {limit}.")


class TokenPicker:
    """Picks one reply's tokens: within its schema, at its temperature, and up to its stop."""

    def __init__(self, decoder: Decoder, request: ChatRequest) -> None:
        self._decoder = decoder
        self._request = request
        self._picked: list[int] = []
        self._matcher: Any = None
        if request.temperature:
            # With the prompt in the seed, calls that share a seed do not share their luck.
            texts = [message.text for message in request.messages]
            self._random = random.Random(
                call_key(request.seed, texts, list(map(image_digest, request.images)))
            )

    def __call__(self, logits: Tensor) -> int:
        request = self._request
        if self._decoder.ends and any(stop in self._decoder.decode(self._picked) for stop in request.stop):
            return self._decoder.ends[0]
        if request.schema:
            logits = self._within_schema(logits, request.schema)
        self._picked.append(self._draw(logits) if request.temperature else int(logits.argmax()))
        return self._picked[-1]

    def _draw(self, logits: Tensor) -> int:
        chances, tokens = (
            (logits.cpu().double() / self._request.temperature).softmax(0).sort(descending=True, stable=True)
        )
        running = chances.cumsum(0)
        kept = running[running - chances < self._request.top_p]
        return int(tokens[torch.searchsorted(kept, self._random.random() * kept[-1])])

    def _within_schema(self, logits: Tensor, schema: dict[str, Any]) -> Tensor:
        """Small models seldom write valid JSON unaided."""
        if self._matcher is None:
            self._matcher = _matcher(self._decoder, len(logits), schema)
        else:
            self._matcher.consume_token(self._picked[-1])
        allowed = np.frombuffer(self._matcher.compute_logit_bias(), np.uint8)[: len(logits)] > 0
        if self._matcher.is_error():
            raise ModelFailure(f"The reply cannot be held to its schema: {self._matcher.get_error()[:300]}")
        return logits.masked_fill(torch.from_numpy(~allowed).to(logits.device), -torch.inf)


def _matcher(decoder: Decoder, size: int, schema: dict[str, Any]) -> Any:
    try:
        from llguidance import LLMatcher
    except ImportError:
        raise missing_extra("local", "Parsing an hf: model's reply") from None
    # Free white space would let a model fill its reply with it. What is lenient here, pydantic checks later.
    options: Any = {
        "whitespace_flexible": False,
        "item_separator": ", ",
        "key_separator": ": ",
        "lenient": True,
    }
    grammar = LLMatcher.grammar_from_json_schema(json.dumps(_closed(schema)), defaults=options)
    return LLMatcher(_vocabulary(decoder, size), grammar, log_level=0)


def _closed(schema: Any) -> Any:
    """JSON Schema lets an object have further keys by default, and a model would make some up."""
    if not isinstance(schema, dict):
        return schema
    closed = (
        {"additionalProperties": False} if schema.get("type") == "object" and "properties" in schema else {}
    )
    return closed | {key: _closed(value) for key, value in schema.items()}


@lru_cache(maxsize=2)
def _vocabulary(decoder: Decoder, size: int) -> Any:
    from llguidance import LLTokenizer

    try:
        return LLTokenizer(decoder.tokenizer_json(), n_vocab=size, eos_token=decoder.ends or None)
    except (ValueError, AttributeError) as error:
        raise ModelFailure(f"This model's tokenizer cannot be held to a schema: {error}") from None
