"""Whatever an agent does, it costs at most its own episode."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from express_eqa.base.errors import EqaError
from express_eqa.runs.config import load_settings
from express_eqa.runs.folder import RunFolder
from express_eqa.workflows.run import run
from tests.support.run_agents import REPOSITORY, SMALL, SMALL_OPTIONS, write_dataset
from tests.support.unruly_agents import Unruly

UNRULY = "tests.support.unruly_agents:Unruly"


def go(data, out, overrides=None, **options):
    settings = load_settings(overrides=SMALL | (overrides or {}))
    return run(data, scenes=data.parent, out=out, agent=Unruly, settings=settings, score=False, **options)


def test_by_default_the_command_outlives_a_crash_an_exit_and_a_change_of_folder(eqa, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    write_dataset(
        tmp_path / "data", {0: f"chdir {tmp_path / 'elsewhere'}", 1: "exit", 2: "segfault"}, count=4
    )
    done = eqa(
        *("run", "data", "--scenes", "data", "--out", "run", "--agent", UNRULY, "--no-score", *SMALL_OPTIONS),
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(REPOSITORY)},
    )
    assert done.returncode == 1
    assert "Question '1' failed" in done.stderr
    assert "Question '2' failed" in done.stderr
    errors = [summary.error for _, summary in RunFolder(tmp_path / "run").episodes()]
    assert (errors[0], errors[3]) == (None, None)
    assert "exited with code 0" in errors[1]
    assert "Segmentation fault" in errors[2]
    assert not list((tmp_path / "elsewhere").iterdir())


def test_an_episode_that_hangs_fails_with_its_steps_and_the_line_it_hung_on(tmp_path):
    data = write_dataset(tmp_path, {0: "hang"}, count=2)
    result = go(data, tmp_path / "run", {"episode_timeout": 4})
    folder = RunFolder(result.path)
    assert [summary.failed for _, summary in folder.episodes()] == [True, False]
    assert folder.summary("0").error == "EpisodeTimeout: it took over episode_timeout, 4 s"
    assert len(folder.steps("0").steps) == 4
    assert "in hang" in folder.steps("0").traceback


def test_native_code_that_never_gives_the_interpreter_back_ends_the_worker():
    program = """
import re
from express_eqa.runs import watchdog
from express_eqa.runs.clock import Clock
watchdog._GRACE_SECONDS = 0.2
watchdog.watched(lambda: re.match("(a+)+$", "a" * 99 + "b"), Clock(0.1), print)
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == -signal.SIGALRM


def test_in_this_process_a_change_of_folder_ends_with_the_episode(tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    data = write_dataset(tmp_path / "data", {0: f"chdir {tmp_path / 'elsewhere'}"}, count=3)
    monkeypatch.chdir(tmp_path)
    assert go(data, "run").episodes == 3
    assert Path.cwd() == tmp_path
    assert not list((tmp_path / "elsewhere").iterdir())


def test_a_streak_of_like_failures_stops_the_run_with_its_cause(tmp_path):
    data = write_dataset(tmp_path, {n: f"fail number {n}" for n in range(8)})
    with pytest.raises(EqaError, match=r"5 episodes in a row failed alike.*KeyError: 'fail number"):
        go(data, tmp_path / "run")
    assert len(list(RunFolder(tmp_path / "run").episodes())) == 5
    assert go(data, tmp_path / "run", {"failure_streak": None}, retry_failed=True).failed == 8


def test_failures_between_successes_are_no_streak(tmp_path):
    data = write_dataset(tmp_path, {n: "fail" for n in range(8) if n != 6})
    assert go(data, tmp_path / "run").failed == 7


def test_a_class_from_a_script_runs_in_a_worker_and_resumes(tmp_path):
    data = write_dataset(tmp_path, count=2)
    program = f"""
import os, sys
import express_eqa as eqa

class Mine:
    def start(self, task, rng): pass
    def act(self, observation): return eqa.Answer(str(os.getpid()))
    answer = act

for limit, in_process in ((1, None), (2, False)):
    eqa.run({str(data)!r}, scenes={str(tmp_path)!r}, out="run", agent=Mine, limit=limit, score=False,
            settings=eqa.load_settings(overrides={SMALL!r}), in_process=in_process)
print(os.getpid())
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    pids = [json.loads(summary.response) for _, summary in RunFolder(tmp_path / "run").episodes()]
    assert pids[0] == int(done.stdout) != pids[1]
