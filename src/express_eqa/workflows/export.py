"""A run's results, for another code base to read."""

import logging
from pathlib import Path
from typing import Any, Literal

from express_eqa.base.errors import unknown_name
from express_eqa.runs.exchange import open_eqa_answers, result_lines
from express_eqa.runs.folder import RunFolder

_log = logging.getLogger(__name__)
_LAYOUTS = {"jsonl": result_lines, "openeqa": open_eqa_answers}


def export(run: str | Path, layout: Literal["jsonl", "openeqa"] = "jsonl") -> list[dict[str, Any]]:
    """A record for each finished episode, in our layout or in that of OpenEQA's scorer."""
    if layout not in _LAYOUTS:
        raise unknown_name("layout", layout, _LAYOUTS)
    folder = RunFolder(run)
    records = list(_LAYOUTS[layout](folder))
    if len(records) < len(folder.questions):
        _log.warning("%s is unfinished: it has %d of %d episodes.", run, len(records), len(folder.questions))
    return records
