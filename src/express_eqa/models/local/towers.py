"""SigLIP's transformer encoder, which is also SmolVLM's eye."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from express_eqa.base.geometry import Rgb
from express_eqa.models.hardware import has_native_bfloat16
from express_eqa.models.local.checkpoint import Checkpoint

_SCORES_AT_ONCE = 2**20
"""About as many as stay in the processor's cache."""


def norm_epsilon(config: dict[str, Any]) -> float:
    return float(config.get("layer_norm_eps", 1e-6))


class _Layer:
    def __init__(self, weights: Checkpoint, heads: int, epsilon: float) -> None:
        self._heads = heads
        self._halved = weights.device == "cpu" and weights.precision != "float32" and has_native_bfloat16()
        self._before_attention = weights.layer_norm("layer_norm1", epsilon)
        self._project = (weights / "self_attn").linear("q_proj", "k_proj", "v_proj")
        self._merge = weights.linear("self_attn.out_proj")
        self._before_mlp = weights.layer_norm("layer_norm2", epsilon)
        self._expand = weights.linear("mlp.fc1", gelu=True)
        self._contract = weights.linear("mlp.fc2")

    def __call__(self, tokens: Tensor, length: int) -> Tensor:
        """`tokens` (batch * length, d) holds one input after another."""
        projected = self._project(self._before_attention(tokens)).view(len(tokens), 3, self._heads, -1)
        parts = projected.unflatten(0, (-1, length)).permute(0, 2, 3, 1, 4)
        if self._halved:
            attended = torch.stack([_attend_in_bfloat16(*part) for part in parts])
        else:
            # On a CPU the batch's size could change how the threads share the sums.
            groups = parts.split(1 if parts.is_cpu else len(parts))
            attended = torch.cat(
                [functional.scaled_dot_product_attention(*each.unbind(1)) for each in groups]
            )
        tokens = tokens + self._merge(attended.transpose(1, 2).reshape(len(tokens), -1))
        return tokens + self._contract(self._expand(self._before_mlp(tokens)))


def _attend_in_bfloat16(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """All are (heads, tokens, width), on a CPU."""
    # torch's fused attention gains nothing from bfloat16 here, and plain products do. Centring the keys
    # leaves the softmax as it is, and keeps the scores small, where bfloat16 is finer.
    queries = (queries * queries.shape[-1] ** -0.5).bfloat16().contiguous()
    keys = (keys - keys.mean(1, keepdim=True)).bfloat16().contiguous()
    together = max(1, _SCORES_AT_ONCE // queries.shape[1] ** 2)
    groups = zip(
        *(part.split(together) for part in (queries, keys, values.bfloat16().contiguous())), strict=True
    )
    return torch.cat([(query @ key.mT).softmax(-1) @ value for query, key, value in groups])


class Tower:
    """Embedded tokens (batch, n, d) in, encoded tokens (batch, n, d) out."""

    def __init__(self, weights: Checkpoint, config: dict[str, Any], heads: int, last_norm: str) -> None:
        if config.get("hidden_act", "gelu_pytorch_tanh") != "gelu_pytorch_tanh":
            raise ValueError(f"its activation {config['hidden_act']} is not SigLIP's")
        self.positions = weights["embeddings.position_embedding.weight"]
        self._layers = [
            _Layer(layer, heads, norm_epsilon(config)) for layer in (weights / "encoder").layers()
        ]
        self._last_norm = weights.layer_norm(last_norm, norm_epsilon(config))

    def __call__(self, tokens: Tensor) -> Tensor:
        rows = (tokens + self.positions).flatten(0, 1)
        for layer in self._layers:
            rows = layer(rows, len(self.positions))
        return self._last_norm(rows).view(tokens.shape)


class VisionTower:
    """Images in, their patches (images, side * side, d) out, row by row. Each is stretched to a square."""

    def __init__(
        self, weights: Checkpoint, config: dict[str, Any], heads: int, preprocessing: dict[str, Any]
    ) -> None:
        self._tower = Tower(weights, config, heads, "post_layernorm")
        self._embed = weights.linear("embeddings.patch_embedding", precision="float32")
        self._patch = weights.mapped("embeddings.patch_embedding.weight").shape[-1]
        self._device = weights.device
        self._resample = Image.Resampling(preprocessing["resample"])
        self._mean = torch.tensor(preprocessing["image_mean"], device=self._device)
        self._deviation = torch.tensor(preprocessing["image_std"], device=self._device)
        self.side = round(len(self._tower.positions) ** 0.5)

    def __call__(self, images: Sequence[Rgb]) -> Tensor:
        return self._tower(torch.stack([self._patches(image) for image in images]))

    def _patches(self, image: Rgb) -> Tensor:
        size = self.side * self._patch
        resized = np.array(Image.fromarray(image).resize((size, size), self._resample))
        pixels = (torch.from_numpy(resized).to(self._device) / 255 - self._mean) / self._deviation
        patches = pixels.view(self.side, self._patch, self.side, self._patch, 3).permute(0, 2, 4, 1, 3)
        return self._embed(patches.reshape(self.side**2, -1))
