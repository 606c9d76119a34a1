"""What one server accepts, and a request in that form."""

import base64
import io
from collections.abc import Callable, Mapping
from typing import Any, Literal

from PIL import Image

from express_eqa.base.geometry import Rgb
from express_eqa.base.schema import Record
from express_eqa.models.messages import ChatRequest, Message, without_system_role

_LIMITS = ("max_tokens", "max_completion_tokens")
THINKING_ROOMS = (2048, 8192, 32768)


class Dialect(Record):
    """It starts as all that OpenAI's API offers. 20 logprobs are the most there, and vLLM's default."""

    limit: Literal["max_tokens", "max_completion_tokens"] | None = "max_tokens"
    top_logprobs: int = 20
    temperature: bool = True
    top_p: bool = True
    seed: bool = True
    stop: bool = True
    response_format: Literal["json_schema", "json_object"] | None = "json_schema"
    system: bool = True

    room: int = 0
    """Tokens beyond those asked for, which the model needs before it answers."""
    thinks: bool | None = None
    """None until a whole reply has shown it."""
    talks: bool = False
    """It has been seen to go on after naming its choice, and that was no thinking."""
    served: str = ""
    """The model's name in the reply to the probe. Behind an alias it is that of a dated version."""
    probed: float = 0.0
    """When, in seconds since the epoch."""

    def but(self, **changes: Any) -> "Dialect":
        return self.model_copy(update=changes)

    def body(self, request: ChatRequest, choice: bool, own: Mapping[str, Any]) -> dict[str, Any]:
        """The JSON to send. The user's `own` fields come last, and their nulls remove ours."""
        messages = request.messages if self.system else without_system_role(request.messages)
        body: dict[str, Any] = {"messages": [_message(message) for message in messages]}
        if self.limit and all(own.get(name) is None for name in _LIMITS):
            body[self.limit] = request.max_tokens + self.room
        if self.temperature:
            body["temperature"] = request.temperature or 0
        if self.top_p and request.top_p < 1:
            body["top_p"] = request.top_p
        if self.seed and request.seed is not None:
            body["seed"] = request.seed
        # A server would also stop at these in the midst of thinking. The reply is cut here in any case.
        if self.stop and request.stop and self.thinks is False:
            body["stop"] = list(request.stop)
        if self.top_logprobs and choice and own.get("logprobs", True):
            body |= {"logprobs": True, "top_logprobs": self.top_logprobs}
        if self.response_format and request.schema:
            schema = {"json_schema": {"name": "reply", "schema": request.schema}}
            body["response_format"] = {"type": self.response_format} | (
                schema if self.response_format == "json_schema" else {}
            )
        return {name: value for name, value in {**body, **own}.items() if value is not None}

    def losses(self) -> list[str]:
        """What has been given up, in words that follow the server's name."""
        told = {
            "takes no limit on tokens": self.limit is None,
            "takes max_completion_tokens in place of max_tokens": self.limit == "max_completion_tokens",
            f"gives at most {self.top_logprobs} top_logprobs, so less likely options get no weight": (
                0 < self.top_logprobs < 20
            ),
            NO_LOGPROBS: not self.top_logprobs,
            "takes no temperature, so its replies may differ from run to run": not self.temperature,
            "takes no top_p, so it is dropped": not self.top_p,
            "takes no seed, so it is dropped": not self.seed,
            "takes no stop, so replies are cut once they have come": not self.stop,
            "takes no JSON schema as response_format, so only the prompt asks for it": (
                self.response_format != "json_schema"
            ),
            "takes no system message, so its text opens the user's": not self.system,
            "thinks before it answers, which is charged as output": bool(self.thinks),
        }
        return [words for words, holds in told.items() if holds]


NO_LOGPROBS = "gives no logprobs, so each choice puts all its weight on the option named"
_FALLBACKS: dict[str, tuple[object, ...]] = {
    "system": (True, False),
    "temperature": (True, False),
    "top_logprobs": (20, 10, 5, 3, 0),
    "top_p": (True, False),
    "seed": (True, False),
    "stop": (True, False),
    "response_format": ("json_schema", "json_object", None),
}
"""Each feature's forms, from the best to none at all."""


def negotiate(
    current: Dialect, body: Callable[[Dialect], object], accepts: Callable[[Dialect], bool]
) -> Dialect | None:
    """The most of `current` that the server accepts, or None if it refuses even the barest request.

    `accepts` sends a tiny request, whose JSON `body` gives. Features return one at a time, so the server's
    wording does not matter.
    """
    bare = current.but(**{feature: forms[-1] for feature, forms in _FALLBACKS.items()})
    rooms = dict.fromkeys([current.room, max(current.room, THINKING_ROOMS[0])])
    limits = [bare.but(limit=limit, room=room) for limit in _LIMITS for room in rooms]
    found = next(filter(accepts, [*limits, bare.but(limit=None)]), None)
    if found is None:
        return None
    for feature, forms in _FALLBACKS.items():
        for form in forms[forms.index(getattr(current, feature)) :]:
            trial = found.but(**{feature: form})
            if body(trial) == body(found) or accepts(trial):
                found = trial
                break
    return found


def _message(message: Message) -> dict[str, Any]:
    parts = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image_url", "image_url": {"url": _data_url(part)}}
        for part in message.parts
    ]
    return {"role": message.role, "content": parts if message.images else message.text}


def _data_url(image: Rgb) -> str:
    jpeg = io.BytesIO()
    Image.fromarray(image).save(jpeg, "JPEG", quality=95)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
