"""Sentence embeddings: the mean of a text encoder's tokens."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from express_eqa.models.local.checkpoint import Checkpoint
from express_eqa.models.local.recent import Recent
from express_eqa.models.local.weights import read_json

_LONGEST = 256


class _BertLayer:
    def __init__(self, weights: Checkpoint, heads: int, epsilon: float) -> None:
        self._heads = heads
        self._project = (weights / "attention.self").linear("query", "key", "value")
        self._merge = weights.linear("attention.output.dense")
        self._after_attention = weights.layer_norm("attention.output.LayerNorm", epsilon)
        self._expand = weights.linear("intermediate.dense")
        self._contract = weights.linear("output.dense")
        self._after_mlp = weights.layer_norm("output.LayerNorm", epsilon)

    def __call__(self, tokens: Tensor) -> Tensor:
        parts = self._project(tokens).view(1, len(tokens), 3, self._heads, -1).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(*parts)[0].transpose(0, 1).flatten(1)
        tokens = self._after_attention(tokens + self._merge(attended))
        return self._after_mlp(tokens + self._contract(functional.gelu(self._expand(tokens))))


class _Bert:
    """Importing transformers would take longer than all of an episode's texts do."""

    def __init__(self, weights: Checkpoint, config: dict[str, Any]) -> None:
        epsilon, heads = config["layer_norm_eps"], config["num_attention_heads"]
        self._words = weights.mapped("embeddings.word_embeddings.weight")
        first_segment = weights["embeddings.token_type_embeddings.weight"][0]
        self._places = weights["embeddings.position_embeddings.weight"] + first_segment
        self._norm = weights.layer_norm("embeddings.LayerNorm", epsilon)
        layers = (weights / f"encoder.layer.{index}" for index in range(config["num_hidden_layers"]))
        self._layers = [_BertLayer(layer, heads, epsilon) for layer in layers]

    def __call__(self, ids: list[int]) -> Tensor:
        tokens = self._norm(self._words[ids].to(self._places) + self._places[: len(ids)])
        for layer in self._layers:
            tokens = layer(tokens)
        return tokens


def _encoder(folder: Path, device: str) -> Callable[[list[int]], Tensor]:
    config, weights = read_json(folder / "config.json"), Checkpoint(folder, device, "float32")
    is_bert = (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu")
    if is_bert and "embeddings.LayerNorm.weight" in weights:
        return _Bert(weights, config)
    import transformers

    from express_eqa.models.local.generic import load_pretrained

    model = load_pretrained(transformers.AutoModel, folder, device, "float32")
    return lambda ids: model(torch.tensor([ids], device=device)).last_hidden_state[0]


class SentenceEncoder:
    """Always in float32, since these models are small."""

    def __init__(self, folder: Path, device: str) -> None:
        self._encode = _encoder(folder, device)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST)
        self._texts: Recent[Tensor] = Recent(8192)
        self._lock = threading.Lock()

    def embed_texts(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with self._lock, torch.inference_mode():
            vectors = [self._texts.get(text, partial(self._embed, text)) for text in texts]
            return np.asarray(torch.stack(vectors).cpu().numpy())

    def _embed(self, text: str) -> Tensor:
        """One text at a time: padding would let a text's company change its result."""
        return functional.normalize(self._encode(self._tokenizer.encode(text).ids).mean(0), dim=0)
