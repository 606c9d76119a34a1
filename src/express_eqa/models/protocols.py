"""What the rest of the toolkit asks of a model."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from express_eqa.base.geometry import Rgb

ChatRole = Literal["ranking", "perception", "stop", "answer", "writer", "judge"]
"""`ranking` reads the question alone: which regions it concerns, and what to look for."""
CHAT_ROLES: tuple[ChatRole, ...] = get_args(ChatRole)
Role = Literal[ChatRole, "embedding", "entailment"]
ROLES: tuple[Role, ...] = get_args(Role)

Window = tuple[float, float, float, float]
"""(left, top, right, bottom) as shares of an image's width and height."""


class ModelFailure(Exception):
    """No usable reply came, retries included. It costs one episode or judgment, not the run."""


class ChatModel(Protocol):
    def generate(
        self,
        prompt: str,
        images: Sequence[Rgb] = (),
        *,
        max_tokens: int = 48,
        check: Callable[[str], object] | None = None,
    ) -> str:
        """The reply's text. `check` raises ValueError for one that is unusable, which is then retried."""

    def choose(self, prompt: str, options: Sequence[str], images: Sequence[Rgb] = ()) -> list[float]:
        """The probability that the reply is each option, such as "A" or "Yes". They sum to 1."""


class EmbeddingModel(Protocol):
    def embed_texts(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, d) unit vectors."""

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

    def chat(self, role: ChatRole) -> ChatModel: ...

    def embedding(self) -> EmbeddingModel: ...

    def entailment(self) -> EntailmentModel: ...
