"""What the rest of the toolkit asks of a model."""

from collections.abc import Sequence
from typing import Protocol, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.geometry import Rgb
from express_eqa.models.messages import Check, Parsed, Prompt

ChatRole = str
CHAT_ROLES = ("ranking", "perception", "stop", "answer", "writer", "judge")
"""Those that we use. `ranking` reads the question alone: which regions it concerns, and what to look for."""
OTHER_ROLES = ("embedding", "entailment", "sentence")
ROLES = CHAT_ROLES + OTHER_ROLES

Window = tuple[float, float, float, float]
"""(left, top, right, bottom) as shares of an image's width and height."""


class ModelFailure(Exception):
    """No usable reply came, retries included. It costs one episode or judgment, not the run."""


class ServerFailure(ModelFailure):
    """The fault was the server's own, so the same call may work later. It says nothing of the agent."""


class Sampling(TypedDict, total=False):
    max_tokens: int
    """256 unless given. A hosted model's thinking comes on top."""
    temperature: float
    """0 unless given."""
    top_p: float
    seed: int | None
    """The same call gives the same reply, so vary this to draw several."""
    stop: Sequence[str]


class ChatModel(Protocol):
    def reply(self, messages: Prompt, *, check: Check | None = None, **sampling: Unpack[Sampling]) -> str:
        """The reply's text. `check` raises ValueError for one that is unusable, which is then retried."""

    def parse(self, messages: Prompt, kind: type[Parsed], **sampling: Unpack[Sampling]) -> Parsed:
        """The reply as an instance of the pydantic model `kind`."""

    def generate(
        self, prompt: str, images: Sequence[Rgb] = (), *, max_tokens: int = 48, check: Check | None = None
    ) -> str:
        """`reply` to one message: the images, then the prompt."""

    def choose(self, prompt: Prompt, options: Sequence[str], images: Sequence[Rgb] = ()) -> list[float]:
        """The probability that the reply is each option, such as "A" or "Yes". They sum to 1."""


class SentenceModel(Protocol):
    def embed_texts(self, texts: Sequence[str], *, fixed: bool = False) -> NDArray[np.float32]:
        """(texts, d) unit vectors. `fixed` texts are the code's own, and are kept even with the cache off."""


class EmbeddingModel(SentenceModel, Protocol):
    def embed_image(
        self, image: Rgb, windows: Sequence[Window] = (), *, rounded: bool = False
    ) -> NDArray[np.float32]:
        """(1 + windows, d) unit vectors: the whole image, then each window, from one encoding.

        `rounded` keeps them to 16 bits, which halves their size in the cache.
        """


class EntailmentModel(Protocol):
    def infer(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """(pairs, 3) probabilities of contradiction, neutral and entailment, for (premise, hypothesis)."""


class Models(Protocol):
    """The configured models. Each loads when it is first called."""

    def chat(self, role: str) -> ChatModel:
        """A role may have any name. One that is given no model of its own gets the `chat` model."""

    def embedding(self) -> EmbeddingModel: ...

    def sentences(self) -> SentenceModel: ...

    def entailment(self) -> EntailmentModel: ...
