"""SmolVLM without transformers: it starts sooner, and reads a frame only once for all its prompts."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer
from torch import Tensor

from express_eqa.base.geometry import Rgb
from express_eqa.models.cache import image_digest
from express_eqa.models.hardware import Precision
from express_eqa.models.local.checkpoint import Checkpoint
from express_eqa.models.local.decoding import Completion, Pick, for_template, require_room
from express_eqa.models.local.llama import Llama
from express_eqa.models.local.recent import Recent
from express_eqa.models.local.towers import VisionTower
from express_eqa.models.local.weights import read_json
from express_eqa.models.messages import Message

_IMAGE = "<image>"
_TEXT_PIECE = 64
"""A prompt is always read in the same pieces, so that reusing one cannot change a result."""


def is_smolvlm(config: dict[str, Any]) -> bool:
    """Whether this module can run the model."""
    text = config.get("text_config") or {}
    rope = text.get("rope_parameters") or text.get("rope_scaling") or {}
    return (
        config.get("model_type") in ("smolvlm", "idefics3")
        and text.get("model_type") == "llama"
        and rope.get("rope_type", "default") == "default"
        and "quantization_config" not in config
    )


class SmolVlm:
    def __init__(self, folder: Path, device: str, precision: Precision) -> None:
        config = read_json(folder / "config.json")
        weights = Checkpoint(folder, device, precision)
        vision = config["vision_config"]
        self._vision = VisionTower(
            weights / "model.vision_model",
            vision,
            vision.get("num_attention_heads", 16),
            read_json(folder / "preprocessor_config.json"),
        )
        self._merged = config.get("scale_factor", 2)
        self._connect = weights.linear("model.connector.modality_projection.proj")
        self._llama = Llama(weights / "model.text_model", weights, config["text_config"])
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        jinja = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        self._template = jinja.from_string(_chat_template(folder))
        [self._image_token] = self.encode(_IMAGE)
        ends = map(self._tokenizer.token_to_id, ("<end_of_utterance>", "<|im_end|>"))
        self.ends = [end for end in ends if end is not None]
        added = self._tokenizer.get_added_tokens_decoder().values()
        self._specials = [token.content for token in added if token.special]
        self._features: Recent[Tensor] = Recent(128)
        self._pieces: Recent[tuple[Tensor, Tensor]] = Recent(48)

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens)))

    def tokenizer_json(self) -> str:
        return str(self._tokenizer.to_str())

    def complete(self, messages: Sequence[Message], max_tokens: int, pick: Pick) -> Completion:
        state, memory, length = self._read_prompt(messages, max_tokens)
        reply: list[int] = []
        while (token := pick(self._llama.logits(state))) not in self.ends:
            reply.append(token)
            if len(reply) >= max_tokens:
                break
            state = self._llama.read(self._llama.embed([token]), memory, length + len(reply) - 1)
        return Completion(self.decode(reply), length, len(reply))

    def next_logits(self, messages: Sequence[Message], begun: Sequence[int]) -> tuple[Tensor, int]:
        state, memory, length = self._read_prompt(messages, len(begun))
        if begun:
            state = self._llama.read(self._llama.embed(begun), memory, length)
        return self._llama.logits(state), length

    def _read_prompt(self, messages: Sequence[Message], spare: int) -> tuple[Tensor, Tensor, int]:
        """The last token's state, the memory with `spare` free places, and the prompt's length."""
        images = [image for message in messages for image in message.images]
        pieces = self._split(self._tokens(messages), images)
        length = sum(len(tokens) for tokens, _ in pieces)
        require_room(length + spare, self._llama.max_length)
        memory = self._llama.new_memory(length + spare)
        so_far: tuple[object, ...] = ()
        start = 0
        for tokens, image in pieces:
            so_far += (tuple(tokens), None if image is None else image_digest(image))
            state, written = self._pieces.get(so_far, partial(self._read_piece, tokens, image, memory, start))
            memory[:, :, :, start : start + len(tokens)] = written
            start += len(tokens)
        return state, memory, length

    def _tokens(self, messages: Sequence[Message]) -> list[int]:
        text = self._template.render(
            messages=for_template(messages, self._specials), add_generation_prompt=True
        )
        slots = _IMAGE * (self._vision.side // self._merged) ** 2
        border = "<fake_token_around_image>"
        return self.encode(text.replace(_IMAGE, f"{border}<global-img>{slots}{border}"))

    def _split(self, tokens: list[int], images: Sequence[Rgb]) -> list[tuple[list[int], Rgb | None]]:
        """A piece up to the end of each image, then the text in pieces."""
        pieces: list[tuple[list[int], Rgb | None]] = []
        for image in images:
            end = tokens.index(self._image_token) + (self._vision.side // self._merged) ** 2 + 1
            pieces.append((tokens[:end], image))
            tokens = tokens[end:]
        return pieces + [(tokens[at : at + _TEXT_PIECE], None) for at in range(0, len(tokens), _TEXT_PIECE)]

    def _read_piece(
        self, tokens: list[int], image: Rgb | None, memory: Tensor, start: int
    ) -> tuple[Tensor, Tensor]:
        embedded = self._llama.embed(tokens)
        if image is not None:
            features = self._features.get(image_digest(image), partial(self._see, image))
            embedded[torch.tensor(tokens) == self._image_token] = features
        state = self._llama.read(embedded, memory, start)
        return state, memory[:, :, :, start : start + len(tokens)].clone()

    def _see(self, image: Rgb) -> Tensor:
        """A token for each square of patches."""
        side = self._vision.side // self._merged
        squares = self._vision([image]).view(side, self._merged, side, -1).transpose(1, 2)
        return self._connect(squares.reshape(side * side, -1)).float()


def _chat_template(folder: Path) -> str:
    if (folder / "chat_template.jinja").is_file():
        return (folder / "chat_template.jinja").read_text(encoding="utf-8")
    return str(read_json(folder / "chat_template.json")["chat_template"])
