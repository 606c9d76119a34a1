"""SigLIP's text and image embeddings, with windows pooled from one encoding of the image."""

import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from express_eqa.base.geometry import Rgb
from express_eqa.models.cache import image_digest
from express_eqa.models.hardware import Precision
from express_eqa.models.lazy import Lazy
from express_eqa.models.local.batching import Batcher, Batching
from express_eqa.models.local.checkpoint import Checkpoint
from express_eqa.models.local.linear import make_linear
from express_eqa.models.local.recent import Recent
from express_eqa.models.local.towers import Tower, VisionTower, norm_epsilon
from express_eqa.models.local.weights import read_json
from express_eqa.models.protocols import Window

_DEFAULT_HEADS = 12
_POOLED_TOGETHER = 32
"""Windows are padded to a multiple of this, because products of only a few rows round differently."""
_MOST_POOLED = 256


def window_patches(windows: Sequence[Window], side: int) -> NDArray[np.bool_]:
    """(windows, side * side): the patches whose centres lie in each window, or else the nearest one."""
    edges = np.asarray(windows, dtype=np.float64).reshape(-1, 4)
    if not (np.isfinite(edges).all() and (edges[:, :2] <= edges[:, 2:]).all()):
        raise ValueError("a window is (left, top, right, bottom), with left <= right and top <= bottom")
    centres = (np.arange(side) + 0.5) / side
    low, high = edges[:, :2, None], edges[:, 2:, None]
    nearest = np.abs(centres - (low + high) / 2).argmin(axis=2, keepdims=True)
    inside = ((low <= centres) & (centres <= high)) | (np.arange(side) == nearest)
    patches: NDArray[np.bool_] = (inside[:, 1, :, None] & inside[:, 0, None, :]).reshape(-1, side * side)
    return patches


class _PoolingHead:
    """One learnt query attends to a set of patches."""

    def __init__(self, weights: Checkpoint, heads: int, epsilon: float) -> None:
        query, key, value = weights["attention.in_proj_weight"].chunk(3)
        query_bias, _, value_bias = weights["attention.in_proj_bias"].chunk(3)
        probe = ((query * weights["probe"].flatten()).sum(1) + query_bias).view(heads, -1, 1)
        # The query is fixed, so it folds into the keys' weights. Their bias cancels in the softmax.
        scorers = (probe * key.view(heads, -1, key.shape[1])).sum(1) / probe.shape[1] ** 0.5
        self._score = make_linear(scorers, None, "float32")
        self._value = make_linear(value, value_bias, "float32")
        self._merge = weights.linear("attention.out_proj", precision="float32")
        self._norm = weights.layer_norm("layernorm", epsilon)
        self._expand = weights.linear("mlp.fc1", gelu=True, precision="float32")
        self._contract = weights.linear("mlp.fc2", precision="float32")

    def prepare(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        """Each patch's scores (heads, 1, patches) and values (heads, patches, width)."""
        scores, values = self._score(patches).T, self._value(patches)
        return scores[:, None], values.view(len(patches), len(scores), -1).transpose(0, 1)

    def pool(self, scores: Tensor, values: Tensor, masks: Tensor) -> Tensor:
        """A vector for each of the `masks` (n, patches)."""
        padded = functional.pad(masks, (0, 0, 0, -len(masks) % _POOLED_TOGETHER), value=True)
        attention = torch.where(padded, scores, -torch.inf).softmax(-1)
        pooled = self._merge((attention @ values).transpose(0, 1).flatten(1))
        return _unit(pooled + self._contract(self._expand(self._norm(pooled))))[: len(masks)]


class _TextEncoder:
    def __init__(self, folder: Path, weights: Checkpoint) -> None:
        config = read_json(folder / "config.json").get("text_config", {})
        heads = config.get("num_attention_heads", _DEFAULT_HEADS)
        self._tower = Tower(weights, config, heads, "final_layer_norm")
        self._embeddings = weights.mapped("embeddings.token_embedding.weight")
        self._head = weights.linear("head", precision="float32")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        pad = read_json(folder / "tokenizer_config.json")["pad_token"]
        # The model was trained on lower-case text, padded to its full length.
        length = len(self._tower.positions)
        self._tokenizer.enable_truncation(length)
        self._tokenizer.enable_padding(length=length, pad_id=self._tokenizer.token_to_id(pad), pad_token=pad)

    def __call__(self, texts: Sequence[str]) -> list[Tensor]:
        ids = torch.tensor([self._tokenizer.encode(text.lower()).ids for text in texts])
        encoded = self._tower(self._embeddings[ids].to(self._tower.positions))
        return [_unit(self._head(tokens[-1:])) for tokens in encoded]


class Siglip:
    def __init__(self, folder: Path, device: str, precision: Precision) -> None:
        self._weights = Checkpoint(folder, device, precision)
        config = read_json(folder / "config.json").get("vision_config", {})
        heads = config.get("num_attention_heads", _DEFAULT_HEADS)
        preprocessing = read_json(folder / "preprocessor_config.json")
        self._vision = VisionTower(self._weights / "vision_model", config, heads, preprocessing)
        self._head = _PoolingHead(self._weights / "vision_model.head", heads, norm_epsilon(config))
        self._text = Lazy(lambda: _TextEncoder(folder, self._weights / "text_model"))
        self._images: Recent[tuple[Tensor, Tensor]] = Recent(32)
        self._texts: Recent[Tensor] = Recent(4096)
        self._lock = threading.Lock()
        self._batching = Batching.of(device, precision)
        self._in_flight = Batcher(self._embed_images, self._batching.size, self._lock)

    def embed_texts(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with self._lock, torch.inference_mode():
            vectors = self._texts.get_all(
                {text: text for text in texts}, partial(self._batching.map, self._text())
            )
            return np.asarray(torch.cat([vectors[text] for text in texts]).cpu().numpy())

    def embed_image(self, image: Rgb, windows: Sequence[Window]) -> NDArray[np.float32]:
        """Frames that other threads are waiting on are encoded in the same pass."""
        patches = window_patches([(0, 0, 1, 1), *windows], self._vision.side)
        return self._in_flight((image_digest(image), image, patches))

    def _embed_images(self, calls: list[tuple[str, Rgb, NDArray[np.bool_]]]) -> list[NDArray[np.float32]]:
        def prepare(images: list[Rgb]) -> list[tuple[Tensor, Tensor]]:
            return [self._head.prepare(patches) for patches in self._batching.map(self._vision, images)]

        with torch.inference_mode():
            prepared = self._images.get_all({digest: image for digest, image, _ in calls}, prepare)
            return [self._pool(prepared[digest], patches) for digest, _, patches in calls]

    def _pool(self, prepared: tuple[Tensor, Tensor], patches: NDArray[np.bool_]) -> NDArray[np.float32]:
        batches = torch.from_numpy(patches).to(self._weights.device).split(_MOST_POOLED)
        return np.asarray(torch.cat([self._head.pool(*prepared, masks) for masks in batches]).cpu().numpy())


def _unit(vectors: Tensor) -> Tensor:
    return functional.normalize(vectors, dim=-1)
