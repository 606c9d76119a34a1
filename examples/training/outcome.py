"""How far runs got, with no judge: `python outcome.py RUN...`. The ± is a 95% interval over episodes."""

import json
import sys
from pathlib import Path

import numpy as np

MEASURES = {
    "Ended on the evidence, %": lambda episode: 100 * episode["evidence_seen"],
    "Saw it at some step, %": lambda episode: 100 * episode["evidence_ever_seen"],
    "Metres to the goal at the end": lambda episode: episode["final_distance"],
    "Metres walked": lambda episode: episode["path_length"],
    "Steps": lambda episode: episode["steps"],
}

for run in sys.argv[1:]:
    episodes = [json.loads(path.read_bytes()) for path in Path(run).glob("episodes/*/summary.json")]
    print(f"{run}: {len(episodes)} episodes")
    for name, measure in MEASURES.items():
        values = np.array([measure(episode) for episode in episodes])
        print(f"  {name:<32}{values.mean():5.1f} ± {1.96 * values.std(ddof=1) / len(values) ** 0.5:.1f}")
