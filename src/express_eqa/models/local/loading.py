"""From a model's name to the code that runs it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from express_eqa.base.errors import EqaError
from express_eqa.models.hardware import (
    TESTED_TORCH,
    Precision,
    arithmetic,
    fastest_precision,
    has_onednn,
    resolve_device,
)
from express_eqa.models.local.weights import model_folder, read_json, revision, weight_files


@dataclass(frozen=True)
class LocalModel:
    """A model's files, and where and how it will run."""

    name: str
    folder: Path
    device: str
    precision: Precision

    @classmethod
    def find(cls, name: str, device: str, precision: Literal["auto"] | Precision) -> "LocalModel":
        device = resolve_device(device)
        if precision == "int8" and not has_onednn(device):
            raise EqaError(
                f"int8 needs the device cpu, on x86 with AVX2, and torch {' or '.join(TESTED_TORCH)}. "
                "Here, choose float32 or bfloat16."
            )
        chosen = fastest_precision(device) if precision == "auto" else precision
        return cls(name, model_folder(name), device, chosen)

    @cached_property
    def config(self) -> dict[str, Any]:
        return read_json(self.folder / "config.json")

    @cached_property
    def fingerprint(self) -> tuple[str, ...]:
        return self.name, revision(self.folder), arithmetic(self.device), self.precision

    def check(self, task: str) -> None:
        """Refuse a model of the wrong kind for `task`, or one whose files are cut short."""
        from safetensors import safe_open

        with self._loading():
            for path in weight_files(self.folder):
                safe_open(path, "numpy")
        kind = self.config.get("model_type")
        if task == "embedding" and kind != "siglip":
            raise EqaError(f"hf:{self.name} is a {kind} model; embeddings need a fixed-resolution SigLIP.")
        if task == "entailment":
            self.label_order()

    def label_order(self) -> list[int]:
        """The classifier's outputs for contradiction, neutral and entailment."""
        labels = {str(label).lower(): int(index) for index, label in self.config.get("id2label", {}).items()}
        try:
            return [labels[label] for label in ("contradiction", "neutral", "entailment")]
        except KeyError:
            raise EqaError(
                f"hf:{self.name} is not an entailment model: its labels must be contradiction, neutral "
                "and entailment."
            ) from None

    def chat(self) -> Any:
        from express_eqa.models.local.chat import LocalChat
        from express_eqa.models.local.smolvlm import SmolVlm, is_smolvlm

        with self._loading():
            if is_smolvlm(self.config):
                return LocalChat(self.name, SmolVlm(self.folder, self.device, self.precision))
            from express_eqa.models.local.generic import TransformersDecoder

            decoder = TransformersDecoder(self.name, self.folder, self.device, self.precision)
            return LocalChat(self.name, decoder)

    def embedding(self) -> Any:
        from express_eqa.models.local.siglip import Siglip

        self.check("embedding")
        with self._loading():
            return Siglip(self.folder, self.device, self.precision)

    def sentence(self) -> Any:
        from express_eqa.models.local.sentences import SentenceEncoder

        with self._loading():
            return SentenceEncoder(self.folder, self.device)

    def entailment(self) -> Any:
        from express_eqa.models.local.deberta import Deberta, is_deberta_v3

        with self._loading():
            if is_deberta_v3(self.folder):
                return Deberta(self.folder, self.device, self.precision, self.label_order())
            from express_eqa.models.local.entailment import Classifier

            return Classifier(self.folder, self.device, self.precision, self.label_order())

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except EqaError:
            raise
        except Exception as error:  # Each library has its own errors for damaged files and unknown models.
            cause = " ".join(str(error).split())[:400]
            raise EqaError(f"Cannot load hf:{self.name} from {self.folder}: {cause}") from error
