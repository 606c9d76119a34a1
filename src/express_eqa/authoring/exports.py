"""The files of accepted questions, which follow a review's decisions."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

from express_eqa.authoring.origin import Origin, origin_path
from express_eqa.base.files import write_atomically
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.writing import official_record

_log = logging.getLogger(__name__)

Digests = dict[str, tuple[str, ...]]


class Exports:
    """Rewrites a review's exports, except one that something else has changed. Hold the review's lock."""

    def __init__(self, folder: Path, main: Path, origin: Origin) -> None:
        """Names are relative to `folder`. `main` is written unasked, and the others once they were named."""
        self._folder, self._main = folder.resolve(), main
        absolute = {"scenes": origin.scenes.resolve(), "episodes": origin.episodes.resolve()}
        self._origin = origin.model_copy(update=absolute)
        self._line: Callable[[Question], str] = cache(_line)
        self._warned: set[str] = set()

    def update(
        self,
        known: Mapping[str, tuple[str, ...]],
        before: Sequence[Question],
        after: Sequence[Question],
        remember: Callable[[Digests], None],
        claim: Path | None = None,
    ) -> None:
        """Go from the questions `before` to those `after`. `claim` is overwritten, whatever it holds.

        `remember` gets the digests from before and after, ahead of any writing, so a kill loses no file.
        """
        content, main, claimed = (
            self._content(after),
            self._name(self._main),
            self._name(claim) if claim else None,
        )
        wanted, own = _digest(content), {}
        for name in dict.fromkeys(filter(None, [main, claimed, *known])):
            path = self._folder / name
            found = _digest(path.read_bytes() if path.is_file() else b"")
            ours = self._is_ours(found, known.get(name, ()), before) if found else name == main
            if ours or name == claimed:
                own[name] = found, wanted
            elif found and name not in self._warned:
                self._warned.add(name)
                _log.warning("%s is not as the review wrote it, so it is left alone until you export.", path)
        remember({name: tuple(digests) for name, digests in own.items()})
        for name, (found, _) in own.items():
            self._write(self._folder / name, content, found != wanted)

    def _is_ours(self, found: str, known: Sequence[str], before: Sequence[Question]) -> bool:
        # Release 0.2.0 kept no digests.
        return found in known or found == _digest(self._content(before))

    def _write(self, path: Path, content: bytes, changed: bool) -> None:
        if not content:
            path.unlink(missing_ok=True)
            origin_path(path).unlink(missing_ok=True)
            return
        if changed:
            write_atomically(path, content)
        origin = self._origin.model_dump_json(indent=2, exclude_none=True).encode()
        if not origin_path(path).is_file() or origin_path(path).read_bytes() != origin:
            write_atomically(origin_path(path), origin)

    def _content(self, questions: Sequence[Question]) -> bytes:
        """Empty for no questions, since no reader takes an empty set."""
        return ("[\n" + ",\n".join(map(self._line, questions)) + "\n]\n").encode() if questions else b""

    def _name(self, path: Path) -> str:
        return os.path.relpath(path.resolve(), self._folder)


def _line(question: Question) -> str:
    return json.dumps(official_record(question), ensure_ascii=False)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16] if content else ""
