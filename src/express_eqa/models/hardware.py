"""What this machine offers to local models."""

import importlib.util
import logging
import os
from functools import cache
from typing import Literal

from express_eqa.base.errors import EqaError, missing_extra

_log = logging.getLogger(__name__)

Precision = Literal["float32", "bfloat16", "int8"]
TESTED_TORCH = ("2.13", "2.14")
"""The releases whose private operators the tests have run. On any other, only public ones are called."""


def require_local_extra() -> None:
    """Call this before torch is imported."""
    if not all(importlib.util.find_spec(module) for module in ("torch", "transformers", "huggingface_hub")):
        raise missing_extra("local", "An hf: model")
    # OpenMP reads this as torch loads. Threads that spin while they wait starve the workers beside them.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def resolve_device(device: str) -> str:
    """A torch device that exists here, for the `device` setting."""
    require_local_extra()
    import torch

    gpus = torch.cuda.device_count() if device != "cpu" and torch.cuda.is_available() else 0
    if device == "auto":
        return "cuda" if gpus else "cpu"
    present = ["cpu", *(f"cuda:{index}" for index in range(gpus))]
    present += ["cuda"] * (gpus > 0) + ["mps"] * torch.backends.mps.is_available()
    if device not in present:
        raise EqaError(f"torch finds no device {device!r} here. Choose from: {', '.join(present)}.")
    return device


def fastest_precision(device: str) -> Precision:
    """What `precision: auto` means on `device`."""
    device = resolve_device(device)
    import torch

    if device.startswith("cuda"):
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    if _is_x86(device) and not _is_tested_torch():
        _tell_of_int8(torch.__version__)
    return "int8" if has_onednn(device) else "float32"


@cache
def _tell_of_int8(version: str) -> None:
    _log.info(
        "Local models run in float32, since int8 is untried on torch %s. On %s it takes half the time.",
        version,
        " or ".join(TESTED_TORCH),
    )


def has_onednn(device: str) -> bool:
    """Whether `device` is an x86 processor for which torch has oneDNN's kernels, which int8 needs."""
    import torch

    return _is_x86(device) and torch.backends.mkldnn.is_available() and _is_tested_torch()


def _is_x86(device: str) -> bool:
    import torch

    return device == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def arithmetic(device: str) -> str:
    """Names the features of `device` that decide how results are rounded."""
    import torch

    if device != "cpu":
        return device.partition(":")[0]
    return f"{torch.backends.cpu.get_cpu_capability()}{' BF16' * has_native_bfloat16()}"


def has_native_bfloat16() -> bool:
    import torch

    return _is_tested_torch() and bool(torch.cpu._is_avx512_bf16_supported())


def _is_tested_torch() -> bool:
    import torch

    return ".".join(torch.__version__.split(".")[:2]) in TESTED_TORCH
