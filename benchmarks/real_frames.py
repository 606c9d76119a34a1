"""How many questions about frames of real scans the default answerer gets right, and the bare question.

    python benchmarks/real_frames.py ../shared/data/real-frames [--questions FILE]

The folder holds the frames and, unless another file is named, a `questions.json`: a list with `frame`,
`type`, `question`, `answer` and `group`, which is the home. The local judge marks the answers, and 4 or 5
is right.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from express_eqa.agents.answering import answer_from_frames, answer_plainly
from express_eqa.base.contract import Task
from express_eqa.base.geometry import Pose
from express_eqa.benchmarks.question import Question
from express_eqa.models.hub import ModelHub
from express_eqa.scoring.judges.marks import RIGHT
from express_eqa.scoring.judges.registry import LOCAL, ConfiguredJudge

TUNED_ON = (
    "hm3d-piano-house", "hm3d-00657-TSJmdttd2GV", "hm3d-stone-wall-house", "hm3d-00324-DoSbsoo4EAg",
    "mp3d-adobe-house", "hm3d-farmhouse",
)  # fmt: skip
"""The homes whose answers were looked at while the answerer was written."""


def percentages(rows):
    return {"questions": len(rows)} | {
        key: 100 * float(np.mean([row[key] for row in rows])) for key in ("right", "right_plain")
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--questions", type=Path)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    hub = ModelHub()
    judge, rows = ConfiguredJudge(LOCAL, hub.settings, None), []
    questions = options.questions or options.folder / "questions.json"
    for item in json.loads(questions.read_text(encoding="utf-8")):
        frames, task = (
            [np.array(Image.open(options.folder / item["frame"]).convert("RGB"))],
            Task(item["question"]),
        )
        fields = {key: item[key] for key in ("type", "question", "answer")}
        question = Question(id="0", scene_id="frame", trajectory_id="0", start=Pose((0, 0, 0)), **fields)
        answers = {
            "right": answer_from_frames(task, hub, frames),
            "right_plain": answer_plainly(task, hub.chat("answer"), frames),
        }
        rows.append(
            item
            | {key: judge.mark(question, text, None).correctness >= RIGHT for key, text in answers.items()}
        )
    parts = defaultdict(list)
    for row in rows:
        parts[row["type"]].append(row)
        parts["homes tuned on" if row.get("group") in TUNED_ON else "other homes"].append(row)
    result = percentages(rows) | {"parts": {name: percentages(own) for name, own in sorted(parts.items())}}
    if options.json:
        print(json.dumps(result, indent=2))
        return
    print("| | Questions | Default answerer (%) | Bare question (%) |\n|---|---|---|---|")
    for name, part in {"all": result, **result["parts"]}.items():
        print(f"| {name} | {part['questions']} | {part['right']:.0f} | {part['right_plain']:.0f} |")


if __name__ == "__main__":
    main()
