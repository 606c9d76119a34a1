"""However a run is spread out or interrupted, it exports the same lines."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from express_eqa.base.errors import EqaError
from express_eqa.models.hardware import fastest_precision
from express_eqa.runs.config import load_settings
from express_eqa.runs.exchange import result_lines
from express_eqa.runs.folder import RunFolder
from express_eqa.workflows.exchange import merge
from express_eqa.workflows.run import run
from tests.support import ray_cluster
from tests.support.fake_server import FakeServer
from tests.support.run_agents import CALLER, OBEDIENT, REPOSITORY, SMALL, SMALL_OPTIONS, write_dataset


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """The third question of each flat waits while the folder `gate` exists."""
    root = tmp_path_factory.mktemp("scale")
    gate, crash = root / "gate", root / "crash"
    write_dataset(root, {4: f"wait {gate}", 5: f"wait {gate}", 7: f"crash {crash}"})
    return SimpleNamespace(root=root, gate=gate, crash=crash)


@pytest.fixture(scope="module")
def expected(bench):
    lines = exported(go(bench, bench.root / "one worker").path)
    assert len({json.loads(line)["path_length"] for line in lines}) == 8
    return lines


@pytest.fixture
def held_up(bench, expected, tmp_path):
    """Start the command, and return once `waiting` processes have come to the gate."""
    started = []

    def start(waiting, *options, **environment):
        bench.gate.mkdir()
        places = [bench.root, "--scenes", bench.root, "--out", tmp_path / "run"]
        arguments = ["run", *places, "--agent", OBEDIENT, "--no-score", *SMALL_OPTIONS, *options]
        command = [sys.executable, "-m", "express_eqa", *map(str, arguments)]
        with (tmp_path / "log").open("w") as log:
            process = subprocess.Popen(
                command,
                cwd=REPOSITORY,
                env=os.environ | environment,
                stdout=log,
                stderr=log,
                # A shell starts background jobs with Ctrl-C ignored, which children would inherit.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        started.append(process)
        eventually(lambda: process.poll() is not None or len(list(bench.gate.iterdir())) == waiting)
        assert process.poll() is None, (tmp_path / "log").read_text()
        return process, [int(path.name) for path in bench.gate.iterdir()]

    yield start
    shutil.rmtree(bench.gate, ignore_errors=True)
    for process in started:
        process.kill()
        process.wait()


def go(bench, out, **options):
    settings = load_settings(overrides=SMALL)
    return run(
        bench.root, scenes=bench.root, out=out, agent=OBEDIENT, settings=settings, score=False, **options
    )


def exported(path):
    return [json.dumps(line) for line in result_lines(RunFolder(path))]


def eventually(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    """An orphan stays a zombie where nothing adopts it, as in many containers."""
    if sys.platform == "linux":
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
        except OSError:
            return True
    return subprocess.run(["ps", "-p", str(pid)], capture_output=True).returncode != 0


def test_two_workers_with_episodes_in_flight(bench, expected, tmp_path):
    assert exported(go(bench, tmp_path, workers=2, in_flight=3).path) == expected


def test_three_merged_shards(bench, expected, tmp_path):
    shards = [go(bench, tmp_path / str(index), shard=(index, 3)).path for index in (2, 0, 1)]
    assert not merge(shards, tmp_path / "all").unfinished
    assert exported(tmp_path / "all") == expected
    assert RunFolder(tmp_path / "all").floor(RunFolder(tmp_path / "all").steps("7").floor)[0].is_file()


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_leaves_no_process_and_resumes(bench, expected, held_up, tmp_path, how, workers):
    process, pids = held_up(workers, "--workers", workers)
    with pytest.raises(EqaError, match="Another command is writing"):
        go(bench, tmp_path / "run")
    process.send_signal(how)
    assert process.wait(60) == (130 if how == signal.SIGINT else -how)
    eventually(lambda: all(map(has_ended, pids)))
    assert "Traceback" not in (tmp_path / "log").read_text()
    assert len(exported(tmp_path / "run")) == 2 * workers
    shutil.rmtree(bench.gate)
    assert exported(go(bench, tmp_path / "run").path) == expected


def test_an_agent_that_takes_its_process_down_fails_alone(bench, expected, tmp_path):
    bench.crash.mkdir()
    try:
        lines = exported(go(bench, tmp_path, in_flight=2).path)
    finally:
        shutil.rmtree(bench.crash)
    assert lines[:7] == expected[:7]
    assert (
        json.loads(lines[7])["error"]
        == "It ended its worker each time that it ran: its process exited with code 3"
    )


def test_an_address_where_no_cluster_listens_is_refused(bench, tmp_path):
    pytest.importorskip("ray")
    with socket.socket() as unused, pytest.raises(EqaError, match=r"Cannot join the Ray cluster.*refused"):
        unused.bind(("127.0.0.1", 0))
        go(bench, tmp_path, ray=f"127.0.0.1:{unused.getsockname()[1]}")


@pytest.fixture
def cluster():
    pytest.importorskip("ray")
    # Not tmp_path, which is too long for the names of Ray's sockets.
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp") as folder:
        command = [sys.executable, "-m", "tests.support.ray_cluster", folder]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, cwd=REPOSITORY, text=True, **pipes) as process:
            yield process


def test_a_ray_cluster_that_loses_one_of_its_two_nodes(bench, expected, cluster, held_up, tmp_path):
    address = cluster.stdout.readline().strip()
    assert address.startswith("127.0.0.1:")
    process, pids = held_up(2, "--ray", address, **ray_cluster.ENVIRONMENT)
    print(file=cluster.stdin, flush=True)
    assert cluster.stdout.readline().strip() == "killed"
    eventually(lambda: any(map(has_ended, pids)))
    shutil.rmtree(bench.gate)
    assert process.wait(180) == 0, (tmp_path / "log").read_text()
    assert "A worker was lost" in (tmp_path / "log").read_text()
    assert exported(tmp_path / "run") == expected
    eventually(lambda: all(map(has_ended, pids)))


def test_ray_workers_share_one_cap_and_choose_the_precision(bench, cluster, eqa, tmp_path):
    address = cluster.stdout.readline().strip()
    assert address.startswith("127.0.0.1:")
    places = [bench.root, "--out", tmp_path / "run", "--ray", address, "--no-score", *SMALL_OPTIONS]
    # A call costs a dollar.
    priced = ["price.input=10000", "price.output=0", "spending_cap=5", "cache=false"]
    options = [word for each in priced for word in ("--set", f"models.{each}")]
    environment = os.environ | ray_cluster.ENVIRONMENT
    with FakeServer() as server:
        hosted = ["--agent", CALLER, "--model", "openai:fake", "--base-url", server.url]
        done = eqa("run", *places, *hosted, *options, cwd=REPOSITORY, env=environment)
    assert done.returncode == 2, done.stderr
    assert "spending cap" in done.stderr
    assert 5 <= len(server.requests) <= 7
    assert float((tmp_path / "run" / "spent.txt").read_text()) == pytest.approx(len(server.requests))
    program = f"""
from express_eqa.models.settings import ModelSettings
from express_eqa.runs.executors.cluster import joined
with joined({address!r}, None, 1, True) as cluster:
    print(cluster.pin_precision(ModelSettings(), ["answer"]).precision)
"""
    asked = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert fastest_precision("auto") in asked.stdout.split(), asked.stderr
