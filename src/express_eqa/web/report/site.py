"""Writing a report's pages."""

import shutil
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from express_eqa.base.errors import EqaError
from express_eqa.runs.folder import RunFolder
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.web.pages import STATIC, render_page
from express_eqa.web.report.entries import Entry, gather_entries, named_runs
from express_eqa.web.report.listing import listing_script
from express_eqa.web.report.overview import overview_values, total_usage
from express_eqa.web.report.publishing import FILES, INDEX, publish, refuse_foreign_files
from express_eqa.web.report.replay import Replays, layer_switches

_ASSETS = (
    "base.css", "base.js", "selection.js", "overview.css", "overview.js", "episode.css", "episode.js",
    "step.js", "map.js",
)  # fmt: skip
_THREADS = 4


def write_site(folders: Sequence[RunFolder], out: Path) -> Path:
    """Write `index.html` and `report_files/` in `out`. Nothing else there is touched."""
    runs = named_runs(folders)
    try:
        refuse_foreign_files(out)
        out.mkdir(parents=True, exist_ok=True)
        # Not in `out`, where a kill would leave half a report among what people publish.
        with tempfile.TemporaryDirectory(prefix="eqa-report-") as staging:
            files = Path(staging) / FILES
            replays = [Replays(scored.run, number, files) for number, scored in enumerate(runs)]
            first_page = _write_pages(runs, replays, files)
            (files / INDEX).write_text(first_page, "utf-8", "replace")
            publish(files, {address: path for each in replays for address, path in each.links.items()}, out)
    except OSError as error:
        raise EqaError(f"Cannot write the report to {out}: {error.strerror or error}.") from error
    return out / INDEX


def _write_pages(runs: Sequence[ScoredRun], replays: Sequence[Replays], files: Path) -> str:
    """Fill `files`, and return the first page."""
    files.mkdir()
    for name in _ASSETS:
        shutil.copyfile(STATIC / name, files / name)
    entries = gather_entries(runs)
    if len(entries) == 1 and not entries[0].question.answer:
        # A lone question with no reference answer has no figures, so its replay is the whole report.
        return _episode_page(entries[0], replays, f"{FILES}/")

    def write(entry: Entry) -> None:
        (files / f"{entry.name}.html").write_text(_episode_page(entry, replays, ""), "utf-8", "replace")

    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(write, entries))
    (files / "listing.js").write_text(listing_script(runs, entries), "ascii")
    values = overview_values(runs, entries)
    return render_page("overview.html", files=f"{FILES}/", total_usage=total_usage, **values)


def _episode_page(entry: Entry, replays: Sequence[Replays], files: str) -> str:
    """`files` is the way from the page to the report's files: none, unless it is the first page."""
    published = [
        replays[each.number].publish(entry.name, entry.question, each.episode.summary)
        if each.episode
        else None
        for each in entry.attempts
    ]
    return render_page(
        "episode.html",
        files=files,
        entry=entry,
        replays=published,
        switches=layer_switches(filter(None, published)),
        total_usage=total_usage,
    )
