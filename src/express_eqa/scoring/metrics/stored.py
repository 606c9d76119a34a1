"""The values of added metrics, kept in `metrics.json` so that tables and reports need none of their code."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from filelock import FileLock

from express_eqa.base.components import ComponentRecord
from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically
from express_eqa.base.schema import Record
from express_eqa.runs.folder import RunFolder, read_record
from express_eqa.scoring.metrics.episode import ScoredEpisode
from express_eqa.scoring.metrics.metric import Column

_FILE = "metrics.json"
_KEPT_OF_EACH = 4
"""Enough to switch between two judges and both groundings."""


class Measurement(Record):
    key: str
    component: ComponentRecord
    column: Column
    basis: str
    """A hash of the episodes and marks that were measured. The values hold only while it is the same."""
    values: dict[str, float]
    """By question id."""


class _MeasurementFile(Record):
    format_version: Literal[1] = 1
    measurements: tuple[Measurement, ...] = ()
    """The newest last."""


def basis_of(episodes: Sequence[ScoredEpisode]) -> str:
    measured = [
        (s.id, s.ending, s.response, s.frame_hash, s.seconds, episode.correctness, episode.grounding)
        for episode in episodes
        for s in [episode.summary]
    ]
    return hashlib.sha256(repr(measured).encode(errors="backslashreplace")).hexdigest()[:16]


def read_measurements(run: RunFolder) -> tuple[Measurement, ...]:
    path = run.path / _FILE
    return read_record(path, _MeasurementFile).measurements if path.exists() else ()


def add_measurements(run: RunFolder, added: Sequence[Measurement]) -> None:
    """Values by an earlier version or other settings of the same metric are dropped."""
    # A folder that cannot be written can still be scored.
    with suppress(EqaError, OSError), FileLock(run.path / ".metrics.lock"):
        kept = list(read_measurements(run))
        for new in added:
            same = [old for old in kept if (old.key, old.component) == (new.key, new.component)]
            others = [old for old in same if old.basis != new.basis][1 - _KEPT_OF_EACH :]
            kept = [*(old for old in kept if old.key != new.key), *others, new]
        write_atomically(run.path / _FILE, _MeasurementFile(measurements=tuple(kept)).model_dump_json())
