"""How long the report of a run of EXPRESS-Bench's size takes to write, and its overview to open and filter.

    python benchmarks/report.py RUN [--episodes 2044]

The scored episodes of RUN, frames and maps included, are dealt out again and again to that number.
The overview is open once its list is filled and painted. It needs `chromium` on PATH.
"""

import argparse
import itertools
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from express_eqa.runs.folder import RunFolder
from express_eqa.scoring.judgments import add_judgments, note_scoring
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.workflows.report import write_report

FILTER = """() => new Promise(done => {
    const [began, field] = [performance.now(), document.querySelector("[name=search]")];
    field.value = "the";
    field.dispatchEvent(new Event("input", {bubbles: true}));
    requestAnimationFrame(() => setTimeout(() => done((performance.now() - began) / 1000)));
})"""
PAINTED = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def enlarge(scored, path, count):
    originals = list(itertools.islice(itertools.cycle(scored.episodes), count))
    questions = [
        each.question.model_copy(update={"id": str(n), "trajectory_id": str(n)})
        for n, each in enumerate(originals)
    ]
    large = RunFolder.create(path, scored.run.manifest, questions)
    shutil.copytree(scored.run.path / "floors", path / "floors")
    for question, original in zip(questions, originals, strict=True):
        source, copy = scored.run.episode_path(original.question.id), large.episode_path(question.id)
        shutil.copytree(source, copy, copy_function=os.link, ignore=shutil.ignore_patterns("summary.json"))
        (copy / "summary.json").write_text(
            original.summary.model_copy(update={"id": question.id}).model_dump_json()
        )
    marks = {str(n): scored.judgments.get(each.question.id) for n, each in enumerate(originals)}
    add_judgments(large, scored.scoring.judge, {name: mark for name, mark in marks.items() if mark})
    note_scoring(large, scored.scoring)


def seconds_to_open(index, repeats=5):
    """Those to open, and those to filter. Each time in a new tab with an empty cache."""
    times, filtering = [], []
    with sync_playwright() as playwright:
        options = {"executable_path": shutil.which("chromium"), "args": ["--disable-background-networking"]}
        browser = playwright.chromium.launch(**options)
        for _ in range(repeats):
            with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
                began = time.perf_counter()
                page.goto(index.as_uri())
                page.wait_for_selector("#list tbody")
                page.evaluate(PAINTED)
                times.append(time.perf_counter() - began)
                filtering.append(page.evaluate(FILTER))
    return times, filtering


def megabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--episodes", type=int, default=2044)
    options = parser.parse_args()
    scored = ScoredRun(RunFolder(options.run))
    if scored.scoring is None:
        parser.error(f"score {options.run} first")
    size = megabytes(options.run / "episodes") / len(scored.episodes)
    print(
        f"{len(scored.episodes)} stored episodes: {size:.2f} MB and {scored.scores.steps or 1:.1f} steps each"
    )
    # Beside the run, so that the copies can be links.
    with tempfile.TemporaryDirectory(dir=options.run.resolve().parent) as folder:
        enlarge(scored, Path(folder) / "run", options.episodes)
        began, processor = time.perf_counter(), time.process_time()
        index = write_report([Path(folder) / "run"], Path(folder) / "report")
        print(
            f"{options.episodes:,} episodes written in {time.perf_counter() - began:.0f} s "
            f"({time.process_time() - processor:.0f} s of CPU): {megabytes(index.parent):,.0f} MB"
        )
        times, filtering = seconds_to_open(index)
        print(
            f"The overview opens in {statistics.median(times):.2f} s "
            f"(median of {len(times)}; slowest {max(times):.2f} s), "
            f"and filters in {statistics.median(filtering):.2f} s"
        )


if __name__ == "__main__":
    main()
