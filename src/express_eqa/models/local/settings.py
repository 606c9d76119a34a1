"""The settings of `hf:` models."""

from typing import Literal

from pydantic import Field

from express_eqa.base.schema import Settings
from express_eqa.models.hardware import Precision


class LocalSettings(Settings):
    device: str = Field("auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    """`cpu`, `cuda`, `cuda:N` or `mps`. `auto` takes CUDA where there is one."""
    precision: Literal["auto"] | Precision = "auto"
    """The arithmetic of local models. `auto` takes the fastest that the workers have."""
