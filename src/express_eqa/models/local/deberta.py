"""DeBERTa-v3 as an entailment classifier.

transformers projects the table of relative positions anew in every call, which costs more than a short pair
does. Here it is projected once.
"""

import math
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor

from express_eqa.models.hardware import Precision
from express_eqa.models.local.checkpoint import Checkpoint
from express_eqa.models.local.weights import read_json

_V3 = {
    "model_type": "deberta-v2", "relative_attention": True, "share_att_key": True, "hidden_act": "gelu",
    "position_biased_input": False, "type_vocab_size": 0, "norm_rel_ebd": "layer_norm",
    "position_buckets": 256, "max_position_embeddings": 512,
}  # fmt: skip
_BUCKETS, _LONGEST = 256, 512


def is_deberta_v3(folder: Path) -> bool:
    config = read_json(folder / "config.json")
    same = all(config.get(key) == value for key, value in _V3.items())
    return same and not config.get("conv_kernel_size") and (folder / "tokenizer.json").is_file()


class _Layer:
    def __init__(self, weights: Checkpoint, config: dict[str, Any], distances: Tensor) -> None:
        self._heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self._project = (weights / "attention.self").linear("query_proj", "key_proj", "value_proj")
        self._merge = weights.linear("attention.output.dense")
        self._after_attention = weights.layer_norm("attention.output.LayerNorm", epsilon)
        self._expand = weights.linear("intermediate.dense", gelu=True)
        self._contract = weights.linear("output.dense")
        self._after_mlp = weights.layer_norm("output.LayerNorm", epsilon)
        self._distance_queries, self._distance_keys = self._split(distances)[:2].contiguous()

    def __call__(self, tokens: Tensor, buckets: Tensor, used: slice) -> Tensor:
        """`buckets` (n, n) says which of the `used` distances lies between each two tokens."""
        queries, keys, values = self._split(tokens)
        buckets = buckets.expand(self._heads, -1, -1)
        scores = (
            queries @ keys.mT
            + (queries @ self._distance_keys[:, used].mT).gather(2, buckets)
            + (self._distance_queries[:, used] @ keys.mT).gather(1, buckets)
        )
        attended = (scores / math.sqrt(3 * keys.shape[-1])).softmax(-1) @ values
        tokens = self._after_attention(tokens + self._merge(attended.transpose(0, 1).flatten(1)))
        return self._after_mlp(tokens + self._contract(self._expand(tokens)))

    def _split(self, rows: Tensor) -> Tensor:
        """Queries, keys and values: (3, heads, rows, width)."""
        return self._project(rows).float().view(len(rows), 3, self._heads, -1).permute(1, 2, 0, 3)


class Deberta:
    def __init__(self, folder: Path, device: str, precision: Precision, label_order: list[int]) -> None:
        config, weights = read_json(folder / "config.json"), Checkpoint(folder, device, precision)
        encoder, epsilon = weights / "deberta.encoder", config["layer_norm_eps"]
        distances = encoder.layer_norm("LayerNorm", epsilon)(encoder["rel_embeddings.weight"])
        self._embeddings = weights.mapped("deberta.embeddings.word_embeddings.weight")
        self._norm = weights.layer_norm("deberta.embeddings.LayerNorm", epsilon)
        self._layers = [
            _Layer(encoder / f"layer.{index}", config, distances)
            for index in range(config["num_hidden_layers"])
        ]
        self._pool = weights.linear("pooler.dense", gelu=True, precision="float32")
        self._classify = weights.linear("classifier", precision="float32")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST)
        # "[SEP]" in a response is text.
        self._tokenizer.encode_special_tokens = True
        self._device = device
        self._label_order = label_order
        self._lock = threading.Lock()

    def infer(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        with self._lock, torch.inference_mode():
            return np.array([self._infer(*pair) for pair in pairs], dtype=np.float32)

    def _infer(self, premise: str, hypothesis: str) -> list[float]:
        ids = self._tokenizer.encode(premise, hypothesis).ids
        tokens = self._norm(self._embeddings[ids].to(self._device, torch.float32))
        buckets = _buckets(len(ids)).to(self._device)
        used = slice(int(buckets.min()), int(buckets.max()) + 1)
        for layer in self._layers:
            tokens = layer(tokens, buckets - used.start, used)
        logits = self._classify(self._pool(tokens[:1]))[0]
        return list(logits[self._label_order].softmax(0).tolist())


def _buckets(count: int) -> Tensor:
    """Near distances have a row of the table each. Far ones share rows, on a logarithmic scale."""
    distances = torch.arange(count)[:, None] - torch.arange(count)
    near = _BUCKETS // 2
    share = (distances.abs().clamp(min=near) / near).log() / math.log((_LONGEST - 1) / near)
    far = distances.sign() * ((share * (near - 1)).ceil().long() + near)
    return (torch.where(distances.abs() <= near, distances, far) + _BUCKETS).clamp(0, 2 * _BUCKETS - 1)
