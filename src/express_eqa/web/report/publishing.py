"""Putting a finished report in place of an earlier one."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from express_eqa.base.errors import EqaError

INDEX, FILES = "index.html", "report_files"
_SIGNATURE = b'<meta name="generator" content="express-eqa'
_INCOMING, _OUTGOING = f"{FILES}.unfinished", f"{FILES}.replaced"


def refuse_foreign_files(out: Path) -> None:
    index = out / INDEX
    ours = index.is_file() and _SIGNATURE in index.read_bytes()[:1000]
    for path in (index, out / FILES):
        if path.exists() and not ours:
            raise EqaError(f"{path} is not part of a report, and would be overwritten. Choose another --out.")


def publish(staged: Path, links: Mapping[str, Path], out: Path) -> None:
    """`staged` holds the report's files and its index. `links` are the run's pictures, by their addresses.

    The earlier report stays whole until the last moment. What a kill leaves is in plain sight, and goes the
    next time.
    """
    incoming = out / _INCOMING
    _remove_leftovers(out)
    try:
        shutil.move(staged, incoming)
        for address, source in links.items():
            _link(source, incoming / address)
        (incoming / INDEX).replace(out / INDEX)
        if (out / FILES).exists():
            (out / FILES).rename(out / _OUTGOING)
        incoming.rename(out / FILES)
    finally:
        _remove_leftovers(out)


def _link(source: Path, target: Path) -> None:
    try:
        # Frames are most of a report's size, and a run never changes a file in place.
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def _remove_leftovers(out: Path) -> None:
    # Release 0.2.0 wrote in a hidden folder.
    hidden = [path.parent for name in (FILES, "earlier") for path in out.glob(f".report-*/{name}")]
    for path in (out / _INCOMING, out / _OUTGOING, *hidden):
        shutil.rmtree(path, ignore_errors=True)
