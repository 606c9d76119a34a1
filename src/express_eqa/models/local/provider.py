"""`hf:REPO_OR_FOLDER`: a model that runs in this process."""

import importlib.util
from collections.abc import Sequence
from typing import Any

from express_eqa.base.geometry import Rgb
from express_eqa.models.cache import CallCache
from express_eqa.models.lazy import Lazy
from express_eqa.models.local.loading import LocalModel
from express_eqa.models.local.settings import LocalSettings
from express_eqa.models.local.weights import content_revision
from express_eqa.models.messages import ChatRequest
from express_eqa.models.protocols import Window
from express_eqa.models.providers import Meter


class HuggingFace:
    """It imports torch only when it is used, and loads weights only when it is called."""

    Settings = LocalSettings
    local = True

    def __init__(self, model: str, settings: LocalSettings, task: str, cache: CallCache) -> None:
        self._name = model
        self._task = task
        self._cache = cache
        self._files = Lazy(lambda: LocalModel.find(model, settings.device, settings.precision))
        self._model: Lazy[Any] = Lazy(lambda: getattr(self._files(), task)())

    def reply(self, request: ChatRequest, meter: Meter) -> Any:
        return self._model().reply(request, meter)

    def choose(self, request: ChatRequest, options: Sequence[str], meter: Meter) -> Any:
        return self._model().choose(request, options, meter)

    def embed_texts(self, texts: Sequence[str]) -> Any:
        return self._model().embed_texts(texts)

    def embed_image(self, image: Rgb, windows: Sequence[Window]) -> Any:
        return self._model().embed_image(image, windows)

    def infer(self, pairs: Sequence[tuple[str, str]]) -> Any:
        return self._model().infer(pairs)

    def check(self, meter: Meter) -> None:
        self._files().check(self._task)

    def fingerprint(self) -> object:
        return self._files().fingerprint

    def identity(self) -> dict[str, str]:
        # A cluster's driver may lack the local extra.
        if not importlib.util.find_spec("huggingface_hub"):
            return {}
        return {"revision": content_revision(self._name, self._cache)}
