"""Model providers: the components that `PROVIDER:MODEL` names. The hub adds cache, records and cap."""

from dataclasses import dataclass
from typing import Protocol

from express_eqa.base.components import Kind
from express_eqa.models.messages import ChatRequest

BUILT_IN = {
    "hf": "express_eqa.models.local.provider:HuggingFace",
    "openai": "express_eqa.models.hosted.provider:OpenAi",
}
_METHODS = {
    "chat": ("reply",),
    "embedding": ("embed_texts", "embed_image"),
    "sentence": ("embed_texts",),
    "entailment": ("infer",),
}
PROVIDERS = {
    task: Kind("provider", methods, BUILT_IN, offers=("model", "task", "cache"))
    for task, methods in _METHODS.items()
}
"""By task. A provider needs only the methods of the tasks that it is given."""


@dataclass
class Meter:
    """What one call has used. The provider adds to it as the call goes, so that a failed one counts too."""

    attempts: int = 1
    input_tokens: int = 0
    output_tokens: int = 0
    """Thinking included."""
    last_text: str = ""


class Provider(Protocol):
    """One model. Its constructor may ask for `model` (the name), `settings`, `task` and `cache`.

    Threads call it at once. It may also have:

    - `choose(request, options, meter) -> list[float]`. Without it, the option that the reply names gets 1.
    - `check(meter)`, called before the first episode, to raise EqaError if the model cannot work.
    - `identity() -> dict`, of what affects its results and may be published. Without it, a digest of its
      settings stands for that. `fingerprint()` takes its place in the cache's keys.
    - `local = True`, if it computes in this process, where episodes in flight would not help.
    """

    def reply(self, request: ChatRequest, meter: Meter) -> str:
        """The reply's text. Raise ModelFailure to fail the call, or ServerFailure if a later try may work."""
