"""The record of each model call, and their totals."""

from collections.abc import Iterable
from typing import Any

from pydantic import Field, InstanceOf

from express_eqa.base.errors import EqaError
from express_eqa.base.schema import Record


class ModelCall(Record):
    """One call, with all its retries."""

    role: str
    """A chat role, `embedding`, `sentence` or `entailment`."""
    model: str
    prompt: str = ""
    """Of a conversation, its transcript. Empty for embeddings and entailment."""
    images: int = 0
    pictures: tuple[Any, ...] = Field((), exclude=True, repr=False)
    """The RGB arrays that a chat model was sent. They are never serialised."""
    picture_files: tuple[str, ...] = ()
    """Where an episode's folder holds them."""
    reply: str = ""
    probabilities: dict[str, float] = Field(default_factory=dict)
    """Of each option, where the call was a choice."""
    error: str | None = None
    """Why no usable reply came."""
    server_fault: bool = False
    """The error was the server's own, so the call may work later."""
    stop: InstanceOf[EqaError] | None = Field(None, exclude=True, repr=False)
    """An error that must end the command, even if the agent caught it. It is never serialised."""
    cached: bool = False
    """A cached call uses no tokens and costs nothing."""
    attempts: int = 1
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    """Dollars; 0 where no price is given."""
    seconds: float = 0.0


class Usage(Record):
    """The total of some calls."""

    calls: int = 0
    """Those that reached a model."""
    cached: int = 0
    """Those that the cache answered."""
    failed: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    """Dollars."""
    seconds: float = 0.0
    models: tuple[str, ...] = ()
    """Those that were asked, each once."""

    def __add__(self, other: "Usage") -> "Usage":
        sums = {name: value + getattr(other, name) for name, value in self}
        return Usage(**sums | {"models": tuple(dict.fromkeys(sums["models"]))})


def usage_by_role(calls: Iterable[ModelCall]) -> dict[str, Usage]:
    totals: dict[str, Usage] = {}
    for call in calls:
        totals[call.role] = totals.get(call.role, Usage()) + Usage(
            calls=int(not call.cached),
            cached=int(call.cached),
            failed=int(call.error is not None),
            input_tokens=call.input_tokens,
            output_tokens=call.output_tokens,
            cost=call.cost,
            seconds=call.seconds,
            models=(call.model,),
        )
    return dict(sorted(totals.items()))
