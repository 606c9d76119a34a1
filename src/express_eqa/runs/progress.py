"""Showing how far a run has come, and how long the rest will take."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from express_eqa.runs.records import EpisodeSummary

_log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 10.0
_FAILURES_SHOWN = 10


@contextmanager
def episode_progress(done: int, total: int) -> Iterator[Callable[..., None]]:
    """Gives the function to call with each episode and any server's fault. A terminal gets a bar."""
    console = Console(stderr=True)
    columns = TextColumn("Episodes"), BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}")
    began = last_line = time.monotonic()
    finished = failed = 0
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("starting", total=total, completed=done)

        def advance(summary: EpisodeSummary, server_fault: str | None = None) -> None:
            nonlocal finished, failed, last_line
            cause = server_fault or summary.error
            finished, failed, now = finished + 1, failed + bool(cause), time.monotonic()
            if cause and failed <= _FAILURES_SHOWN:
                say = bar.console.out if console.is_terminal else _log.warning
                say(f"Question {summary.id!r} {'stays unfinished' if server_fault else 'failed'}: {cause}")
            left = timedelta(seconds=round((now - began) / finished * (total - done - finished)))
            status = f"{left} left" + (f", {failed} failed" if failed else "")
            bar.update(task, advance=1, description=status)
            if not console.is_terminal and (
                now - last_line > _SECONDS_BETWEEN_LINES or done + finished == total
            ):
                last_line = now
                _log.info("Episodes %d/%d, %s", done + finished, total, status)

        yield advance
