"""Store what this release offers and writes, for later releases to be tested against.

python -m tests.compatibility.record
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import express_eqa
from tests.compatibility.runs import RUNS, run
from tests.compatibility.surface import surface
from tests.support.run_agents import write_dataset


def main():
    os.environ["OPENAI_API_KEY"] = "none"
    with tempfile.TemporaryDirectory() as folder:
        root, kept = Path(folder), Path(folder, "kept")
        dataset = write_dataset(root, count=2)
        expected = {"surface": surface()}
        for name in RUNS:
            run(name, dataset, root, kept / f"half-{name}", limit=1, score=False)
            scores = run(name, dataset, root, root / name).to_json()
            lines = subprocess.check_output([sys.executable, "-m", "express_eqa", "export", root / name])
            expected[name] = {"scores": scores, "lines": list(map(json.loads, lines.splitlines()))}
        shutil.copytree(root / "fine-eqa", kept / "finished")
        shutil.copy(dataset, kept)
        (kept / "expected.json").write_text(json.dumps(expected))
        archive = shutil.make_archive(Path(__file__).with_name(express_eqa.__version__), "xztar", kept)
    print(archive)


if __name__ == "__main__":
    main()
