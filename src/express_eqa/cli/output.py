"""Handing a command's data to a file or to standard output."""

import os
import sys
from pathlib import Path

from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically


def deliver(content: str | bytes, out: Path | None = None) -> None:
    """A file's text is UTF-8. A full disk is an EqaError."""
    if out is not None:
        write_atomically(out, content)
        return
    try:
        if isinstance(content, str):
            sys.stdout.write(content)
        else:
            sys.stdout.buffer.write(content)
        sys.stdout.flush()
    except OSError as error:
        # Or Python would try to write what is left as it exits, and fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise EqaError(
                f"Cannot write the output: {error.strerror or error}. It is incomplete."
            ) from error
