"""The manual's walk from a plug-in to a table, run as it is written."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import express_eqa
import express_eqa.mapping
from tests.support.fake_server import FakeServer
from tests.support.run_agents import REPOSITORY, write_dataset

PAGE = (REPOSITORY / "docs" / "extending.md").read_text()
EXAMPLES = REPOSITORY / "examples"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def reply(request):
    return {"A": 2, "B": 3, "C": 1, "Yes": 1, "No": 4} if request.body.get("logprobs") else "Yes."


def test_the_page_runs(tmp_path):
    setting_up, walk = blocks("sh")
    assert setting_up.startswith("pip install ./examples\neqa houses")
    # In place of those two lines: an install that leaves this environment alone, and a quicker house.
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, EXAMPLES], check=True)
    write_dataset(tmp_path / "houses", count=1)
    with FakeServer(reply) as server:
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(tmp_path / "site"),
            "OPENAI_BASE_URL": server.url,
            "OPENAI_API_KEY": "none",
        }
        for command in (["sh", "-ec", walk], [sys.executable, "-c", *blocks("python")]):
            done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
    table = (tmp_path / "table.tex").read_text()
    assert all(text in table for text in ("tabular", "snapshots", "steps", r"\pm", "gpt-4o-mini"))
    assert len(list((tmp_path / "sweep").iterdir())) == 4
    assert re.search(r"existence +5", done.stdout)
    assert any(len(request.images) > 1 for request in server.requests)


def test_the_examples_are_short_and_import_public_names_only():
    public = {"express_eqa": express_eqa.__all__, "express_eqa.mapping": express_eqa.mapping.__all__}
    for path in (EXAMPLES / "eqa_examples").glob("*.py"):
        assert len(path.read_text().splitlines()) <= 80
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("express_eqa"):
                assert {alias.name for alias in node.names} <= set(public[node.module])
