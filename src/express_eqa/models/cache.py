"""Replies kept on disk, a file each, so that processes and machines can share them without locks."""

import gzip
import hashlib
import json
import logging
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from express_eqa.base.errors import EqaError
from express_eqa.base.files import cache_folder, write_atomically
from express_eqa.base.geometry import Rgb
from express_eqa.models.messages import require_image

_log = logging.getLogger(__name__)

FORMAT_VERSION = 1
"""Part of every key. Raise it when the same call would now give another result."""
GIGABYTE = 10**9
_BLOCK = 4096
_LARGE = 8 * _BLOCK
"""Above this lie frames' embeddings, which are cheap to make again. A reply may have been paid for."""
_TRIM_EVERY = 0.01
_TRIM_TO = 0.9
"""Both are shares of the limit."""


def image_digest(image: Rgb) -> str:
    require_image(image)
    return f"{image.shape}{hashlib.sha256(np.ascontiguousarray(image).data).hexdigest()}"


def call_key(*parts: object) -> str:
    """A name for the call that `parts`, all JSON values, describe."""
    return hashlib.sha256(json.dumps([FORMAT_VERSION, *parts], sort_keys=True).encode()).hexdigest()


def calls_folder() -> Path:
    return cache_folder() / "calls"


class Entry(NamedTuple):
    path: Path
    size: int
    """Bytes of disk, in whole blocks."""
    used: float


class CallCache:
    """With no folder, it keeps nothing. `limit` is in bytes."""

    def __init__(self, folder: Path | None, limit: float = 5 * GIGABYTE) -> None:
        self._folder = folder and folder.absolute()
        self._limit = limit
        self._warned = False

    def get(self, key: str) -> bytes | None:
        """What was stored, or None if it is missing or damaged, which gzip's checksum reveals."""
        if self._folder is None:
            return None
        path = _path(self._folder, key)
        try:
            content = gzip.decompress(path.read_bytes())
        except (OSError, EOFError, zlib.error):
            return None
        with suppress(OSError):
            os.utime(path)
        return content or None

    def put(self, key: str, content: bytes) -> None:
        if self._folder is None:
            return
        packed = gzip.compress(content, compresslevel=0, mtime=0)
        # The key is a fair die, so all the writers together trim at the right rate without keeping count.
        due = int(key[-8:], 16) / 16**8 < _on_disk(len(packed)) / (_TRIM_EVERY * self._limit)
        if self._write(_path(self._folder, key), packed) and due:
            self._trim()

    def check(self) -> None:
        """Warn now if nothing can be written."""
        if self._folder is not None and self._write(self._folder / ".writable", b"yes"):
            (self._folder / ".writable").unlink(missing_ok=True)

    def entries(self) -> list[Entry]:
        found = []
        for path in self._folder.glob("??/*.gz") if self._folder else ():
            with suppress(OSError):  # Another process has removed it.
                status = path.stat()
                found.append(Entry(path, _on_disk(status.st_size), status.st_mtime))
        return found

    def clear(self, only_frames: bool = False) -> list[Entry]:
        """Gives what was removed."""
        entries = [entry for entry in self.entries() if entry.size > _LARGE or not only_frames]
        for entry in entries:
            try:
                entry.path.unlink(missing_ok=True)
            except OSError as error:
                raise EqaError(f"Cannot remove {entry.path}: {error.strerror or error}.") from error
        return entries

    def _write(self, path: Path, content: bytes) -> bool:
        try:
            write_atomically(path, content)
        except EqaError as error:
            if not self._warned:
                _log.warning(
                    "Warning: the call cache cannot be written. %s Going on without caching new replies. "
                    "EQA_CACHE chooses another folder.",
                    error,
                )
            self._warned = True
            return False
        return True

    def _trim(self) -> None:
        entries = self.entries()
        excess = sum(entry.size for entry in entries) - _TRIM_TO * self._limit
        for entry in sorted(entries, key=lambda entry: (entry.size <= _LARGE, entry.used)):
            if excess <= 0:
                return
            with suppress(OSError):
                entry.path.unlink()
            excess -= entry.size


def _on_disk(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK


def _path(folder: Path, key: str) -> Path:
    return folder / key[:2] / f"{key[2:]}.gz"
