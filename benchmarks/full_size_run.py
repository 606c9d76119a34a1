"""A run of EXPRESS-Bench's size: its memory, resuming it, and scoring ten times as many stored episodes.

    python benchmarks/full_size_run.py [--episodes 2044] [--scenes 174] [--stored 20000]

Episodes are made cheap, since it is the bookkeeping that is measured: a scripted agent with no model takes
five steps with a 128 px camera. The stored episodes are copies, and their marks are constants.
"""

import argparse
import itertools
import json
import sys
import tempfile
import time
from pathlib import Path

from run_tools import eqa, question_set, start_eqa

from express_eqa.runs.folder import RunFolder
from express_eqa.scoring.judges.registry import ConfiguredJudge
from express_eqa.scoring.judgments import Judgment, add_judgments, fingerprint

CHEAP = ["--max-steps", 5, "--set", "protocol.camera.width=128", "--set", "protocol.camera.height=128"]


def peak_megabytes(pid):
    """The most memory that a process has held so far, or None once it has ended. Linux only."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), None)


def watch(process, out, episodes):
    """The peak memory by each tenth of the run."""
    peaks = {}
    while process.poll() is None:
        begun = len(list(out.glob("episodes/*")))
        if begun and (peak := peak_megabytes(process.pid)):
            peaks[10 * -(-10 * begun // episodes)] = peak
        time.sleep(0.5)
    return peaks


def store_copies(run, path, count):
    originals = itertools.islice(itertools.cycle(run.episodes()), count)
    copies = [[part.model_copy(update={"id": str(n)}) for part in pair] for n, pair in enumerate(originals)]
    large = RunFolder.create(path, run.manifest, [question for question, _ in copies])
    for _, summary in copies:
        large.episode_path(summary.id).mkdir(parents=True)
        (large.episode_path(summary.id) / "summary.json").write_text(summary.model_dump_json())
    marks = {q.id: Judgment(fingerprint=fingerprint(q, s), correctness=5, grounding=1) for q, s in copies}
    add_judgments(large, ConfiguredJudge(None, None).identity, marks)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("episodes", 2044), ("scenes", 174), ("houses", 4), ("stored", 20_000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root, out = Path(folder) / "scenes", Path(folder) / "run"
        dataset = question_set(root, options.houses, options.scenes, options.episodes)
        command = ["run", dataset, "--scenes", root, "--out", out, "--no-score", *CHEAP]
        command += ["--agent", "benchmarks.scripted_agent:Wanderer"]

        began, process = time.perf_counter(), start_eqa(*command)
        peaks = watch(process, out, options.episodes)
        if process.returncode:
            sys.exit("The run failed.")
        print(f"{options.episodes} episodes in {options.scenes} scenes: {time.perf_counter() - began:.0f} s")
        print("Peak memory so far:", ", ".join(f"{share}% {peak:.0f} MB" for share, peak in peaks.items()))
        print(f"Resuming the finished run: {eqa(*command)[1]:.1f} s")

        store_copies(RunFolder(out), Path(folder) / "large", options.stored)
        output, seconds = eqa("score", Path(folder) / "large", "--json")
        print(f"Scoring {json.loads(output)['episodes']} stored episodes: {seconds:.1f} s")


if __name__ == "__main__":
    main()
