"""What is said to a chat model."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import BaseModel

from express_eqa.base.geometry import Rgb

Check = Callable[[str], object]
"""Raises ValueError for a reply that is unusable."""
Parsed = TypeVar("Parsed", bound=BaseModel)


@dataclass(frozen=True, eq=False)
class Message:
    """One turn of a conversation: a text, or texts and uint8 (height, width, 3) images in reading order."""

    role: Literal["system", "user", "assistant"]
    content: str | Sequence[str | Rgb]

    def __post_init__(self) -> None:
        if self.role not in ("system", "user", "assistant"):
            raise ValueError(f"a message's role is system, user or assistant, not {self.role!r}")
        if not self.parts:
            raise ValueError("a message needs a text or an image")
        for image in self.images:
            require_image(image)
        if self.images and self.role != "user":
            raise ValueError(f"only the user's messages hold images, not the {self.role}'s")

    @property
    def parts(self) -> tuple[str | Rgb, ...]:
        content: Any = self.content
        return (content,) if isinstance(content, str | np.ndarray) else tuple(content)

    @property
    def images(self) -> list[Rgb]:
        return [part for part in self.parts if not isinstance(part, str)]

    @property
    def text(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))


Prompt = str | Sequence[Message]
"""A text stands for one message from the user."""


@dataclass(frozen=True)
class ChatRequest:
    """One call, as a provider gets it."""

    messages: tuple[Message, ...]
    max_tokens: int = 256
    temperature: float = 0.0
    top_p: float = 1.0
    seed: int | None = None
    stop: tuple[str, ...] = ()
    schema: dict[str, Any] | None = None
    """The JSON schema that the reply must fit. The last message already asks for it."""
    check: Check | None = None

    def __post_init__(self) -> None:
        if self.max_tokens < 1 or not self.temperature >= 0 or not 0 < self.top_p <= 1 or "" in self.stop:
            raise ValueError("a call needs max_tokens >= 1, temperature >= 0, 0 < top_p <= 1, no empty stop")

    @property
    def images(self) -> list[Rgb]:
        return [image for message in self.messages for image in message.images]

    @property
    def text(self) -> str:
        return "\n\n".join(message.text for message in self.messages)

    def until_stop(self, text: str) -> str:
        return text[: min((text.index(stop) for stop in self.stop if stop in text), default=None)].strip()

    def fault_in(self, text: str) -> str | None:
        """Why the reply `text` is unusable, or None."""
        if not text.strip():
            return "the reply is empty"
        try:
            if self.check:
                self.check(text)
        except ValueError as error:
            return f"the reply {text[:200]!r} is unusable: {error}"
        return None

    def asking_for(self, kind: type[BaseModel]) -> "ChatRequest":
        schema, last = kind.model_json_schema(), self.messages[-1]
        demand = f"\n\nReply with JSON alone, fitting this schema: {json.dumps(schema, ensure_ascii=False)}"
        messages = (*self.messages[:-1], Message("user", [*last.parts, demand]))
        return replace(self, messages=messages, schema=schema, check=lambda text: read_json(text, kind))


def require_image(image: object) -> None:
    if not isinstance(image, np.ndarray):
        raise ValueError(f"an image must be a uint8 (height, width, 3) array, not {type(image).__name__}")
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise ValueError(f"an image must be uint8 (height, width, 3), not {image.dtype} {image.shape}")


def conversation(prompt: Prompt, images: Sequence[Rgb] = ()) -> tuple[Message, ...]:
    """`images` open the last message, so that prompts about one frame start alike."""
    messages = [Message("user", prompt)] if isinstance(prompt, str) else list(prompt)
    if not all(isinstance(message, Message) for message in messages):
        raise ValueError("a conversation is a list of Message(role, content)")
    if not messages or messages[-1].role != "user":
        raise ValueError("a conversation ends with a message from the user")
    return (*messages[:-1], Message("user", [*images, *messages[-1].parts]))


def without_system_role(messages: Sequence[Message]) -> tuple[Message, ...]:
    """For models that have no such role: its text opens the user's first message."""
    system = "".join(f"{message.text}\n\n" for message in messages if message.role == "system")
    others = [message for message in messages if message.role != "system"]
    if system:
        first = next(index for index, message in enumerate(others) if message.role == "user")
        others[first] = Message("user", [system, *others[first].parts])
    return tuple(others)


def transcript(messages: Sequence[Message]) -> str:
    """For the record. A lone prompt after its images is given as it stands."""
    if len(messages) == 1 and all(
        isinstance(part, str) for part in messages[0].parts[len(messages[0].images) :]
    ):
        return messages[0].text
    numbers = iter(range(1, 1 + sum(len(message.images) for message in messages)))
    return "\n\n".join(
        f"{message.role}: "
        + "".join(part if isinstance(part, str) else f"[picture {next(numbers)}]" for part in message.parts)
        for message in messages
    )


def read_json(text: str, kind: type[Parsed]) -> Parsed:
    """The first JSON value in `text` that is a `kind`. Models like to put prose or a code fence round it."""
    fault, end = ValueError("it holds no JSON"), 0
    for start, character in enumerate(text):
        if start >= end and (character in "{[" or start == 0):
            try:
                end = json.JSONDecoder().raw_decode(text, start)[1]
                return kind.model_validate_json(text[start:end])
            except json.JSONDecodeError as error:
                # What lies inside a broken value is only a part of it.
                end = error.pos
            except ValueError as error:
                fault = error
    raise fault
