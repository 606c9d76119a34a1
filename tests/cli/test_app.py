import subprocess
import sys
from pathlib import Path

import pytest

import express_eqa


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "express_eqa", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "transformers", "numba", "ray", "scipy", "openai", "fastapi"}


def test_every_exported_name_resolves():
    assert [getattr(express_eqa, name).__name__ for name in express_eqa.__all__] == express_eqa.__all__


def test_agent_check_lists_breaches_and_exits_1(eqa, tmp_path):
    (tmp_path / "mine.py").write_text("class Mute:\n    start = act = answer = lambda *arguments: None\n")
    result = eqa("agent", "check", "mine:Mute", cwd=tmp_path)
    assert result.returncode == 1
    assert "must return a Move or an Answer, not None" in result.stdout


@pytest.mark.parametrize("error", ["KeyboardInterrupt", "ImportError"])
def test_ctrl_c_while_libraries_load_gives_no_traceback(error):
    program = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)

class Interrupter:
    def find_spec(self, name, *_):
        try:
            if name == "typer":
                signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise {error}

sys.meta_path.insert(0, Interrupter())
from express_eqa.cli.app import main
main()
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_gives_a_message():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "express_eqa", "--version"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (
        2,
        "Error: Cannot write the output: No space left on device.\n",
    )
