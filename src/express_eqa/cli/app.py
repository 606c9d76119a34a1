"""The entry point: it turns errors into exit codes. It imports little, so that Ctrl-C is handled at once."""

import errno
import io
import os
import signal
import sys
from types import FrameType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import typer

_INTERRUPTED, _REFUSED = 130, 2


def build_app() -> "typer.Typer":
    from express_eqa.cli.assembly import gather_commands

    return gather_commands()


def main() -> None:
    interrupts: list[int] = []

    def interrupt(number: int, _: FrameType | None) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        _run()
    except (KeyboardInterrupt, Exception):
        # A library that is interrupted while it loads may raise an error of its own.
        if not interrupts:
            raise
        sys.exit(_INTERRUPTED)


def _run() -> None:
    import logging

    from express_eqa.base.errors import EqaError

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that lacks a question's letters must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("express_eqa").setLevel(logging.INFO)
    try:
        try:
            build_app()(prog_name="eqa")
        finally:
            sys.stdout.flush()
    except EqaError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(_REFUSED)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EPIPE):
            raise
        # Python would try the unwritten output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno != errno.EPIPE:
            print(f"Error: Cannot write {error.filename or 'the output'}: {error.strerror}.", file=sys.stderr)
        sys.exit(1 if error.errno == errno.EPIPE else _REFUSED)
