"""Any image-text or text-only model that transformers can run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from jinja2 import TemplateError
from PIL import Image
from torch import Tensor

from express_eqa.base.errors import EqaError
from express_eqa.models.hardware import Precision, has_native_bfloat16
from express_eqa.models.local.decoding import Completion, Pick, for_template, require_room
from express_eqa.models.messages import Message, without_system_role
from express_eqa.models.thinking import closing_for, empty_thought


def load_pretrained(loader: Any, folder: Path, device: str, precision: Precision) -> Any:
    """The model that the transformers class `loader` makes of `folder`."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # Only the models on which it was measured run in int8. The others take the fastest floating type.
    halved = precision == "bfloat16" or (precision == "int8" and has_native_bfloat16())
    dtype = torch.bfloat16 if halved else torch.float32
    return loader.from_pretrained(folder, dtype=dtype).to(device).eval()


def _load_processor(folder: Path, config: Any) -> Any:
    try:
        return transformers.AutoProcessor.from_pretrained(folder)
    except (ImportError, ValueError):
        # Many processors want torchvision only for video, which they are never shown here.
        whole = transformers.PROCESSOR_MAPPING[type(config)]
        parts = [part for part in whole.get_attributes() if part != "video_processor"]
        stills = type(whole.__name__, (whole,), {"get_attributes": staticmethod(lambda: parts)})
        return stills.from_pretrained(folder)  # type: ignore[attr-defined]


class TransformersDecoder:
    def __init__(self, name: str, folder: Path, device: str, precision: Precision) -> None:
        self._name = name
        config = transformers.AutoConfig.from_pretrained(folder)
        self._sees = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        if self._sees:
            loader = transformers.AutoModelForImageTextToText
            self._processor = _load_processor(folder, config)
        else:
            seq2seq = config.is_encoder_decoder
            loader = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
            self._processor = transformers.AutoTokenizer.from_pretrained(folder)
        self._tokenizer = getattr(self._processor, "tokenizer", self._processor)
        # Cutting a frame into tiles makes a call many times slower.
        if hasattr(getattr(self._processor, "image_processor", None), "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = False
        self._model = load_pretrained(loader, folder, device, precision)
        self._max_length = getattr(config.get_text_config(), "max_position_embeddings", None)
        ends = self._model.generation_config.eos_token_id or self._tokenizer.eos_token_id or []
        self.ends: list[int] = [ends] if isinstance(ends, int) else list(ends)
        self._specials = [
            each.content for each in self._tokenizer.added_tokens_decoder.values() if each.special
        ]
        self._reply_opening = ""
        if empty_thought(f"{self._template} {self._tokenizer.get_added_vocab()}"):
            # Some models open a thought by themselves, whatever their template is told.
            output, _ = self._generate(
                [Message("user", "Is snow white?")], 8, lambda logits: int(logits.argmax())
            )
            self._reply_opening = empty_thought(
                self._tokenizer.decode(output.sequences[0, -len(output.logits) :])
            )

    @property
    def _template(self) -> Any:
        return getattr(self._processor, "chat_template", None)

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True))

    def tokenizer_json(self) -> str:
        return str(self._tokenizer.backend_tokenizer.to_str())

    def complete(self, messages: Sequence[Message], max_tokens: int, pick: Pick) -> Completion:
        output, length = self._generate(messages, max_tokens, pick)
        reply = output.sequences[0, -len(output.logits) :].tolist()
        return Completion(self.decode(reply), length, len(reply))

    def next_logits(self, messages: Sequence[Message], begun: Sequence[int]) -> tuple[Tensor, int]:
        # Forcing the first tokens through `generate` works for every architecture; editing inputs does not.
        forced = iter(begun)
        output, length = self._generate(messages, len(begun) + 1, lambda _: next(forced, 0))
        return output.logits[-1][0].float(), length

    def _generate(self, messages: Sequence[Message], tokens: int, pick: Pick) -> tuple[Any, int]:
        def only_the_picked(_: Tensor, scores: Tensor) -> Tensor:
            only = torch.full_like(scores, -torch.inf)
            only[:, pick(scores[0])] = 0
            return only

        inputs = self._inputs(messages).to(self._model.device)
        length = inputs["input_ids"].shape[1]
        if self._max_length:
            require_room(length + tokens, self._max_length)
        output = self._model.generate(
            **inputs,
            max_new_tokens=tokens,
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,
            use_cache=True,
            output_logits=True,
            return_dict_in_generate=True,
            logits_processor=transformers.LogitsProcessorList([only_the_picked]),
        )
        return output, length

    def _inputs(self, messages: Sequence[Message]) -> Any:
        images = [Image.fromarray(image) for message in messages for image in message.images]
        if images and not self._sees:
            raise EqaError(f"hf:{self._name} reads only text, and was given a role that needs images.")
        try:
            prompt = self._prompt(messages)
        except TemplateError:
            prompt = self._prompt(without_system_role(messages))
        pictures = {"images": [images]} if images else {}
        has_start = bool(self._tokenizer.bos_token) and prompt.startswith(self._tokenizer.bos_token)
        special = not has_start and (self._sees or not self._template)
        inputs = self._processor(text=[prompt], **pictures, add_special_tokens=special, return_tensors="pt")
        return inputs.to(self._model.dtype) if images else inputs

    def _prompt(self, messages: Sequence[Message]) -> str:
        """It ends where the answer begins, so that a choice is never read from a thought's first token."""
        if not self._template:
            return "\n\n".join(message.text for message in messages)
        prompt: str = self._processor.apply_chat_template(
            for_template(messages, self._specials, parts=self._sees),
            add_generation_prompt=True,
            tokenize=False,
            enable_thinking=False,
        )
        return prompt + closing_for(prompt) + self._reply_opening
